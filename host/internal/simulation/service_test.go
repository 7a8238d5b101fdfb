package simulation

import (
	"bufio"
	"context"
	"io"
	"net"
	"net/http"
	"strings"
)

const service, serviceCalled = "service.test", "requests of activities"

// dialService leads to what activities call. A request has the activity's key as its path.
func (n *node) dialService(context.Context, string, string) (net.Conn, error) {
	w := n.world
	near, far := net.Pipe()
	w.running.Go(func() {
		defer func() { _ = far.Close() }()
		request, err := http.ReadRequest(bufio.NewReader(far))
		if err != nil || n.alive.Err() != nil {
			return
		}
		if w.counts[serviceCalled]++; !w.scheduled[strings.TrimPrefix(request.URL.Path, "/")] {
			w.failf("the request for %s was sent before its activity was committed", request.URL.Path)
		}
		_, _ = io.WriteString(far, "HTTP/1.1 204 No Content\r\nConnection: close\r\n\r\n") // The attempt may have ended.
	})
	return near, nil
}
