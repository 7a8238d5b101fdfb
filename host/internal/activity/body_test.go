package activity

import (
	"context"
	"io"
	"net"
	"net/http"
	"testing"

	"github.com/reprise-engine/reprise/host/internal/catalog"
	"github.com/reprise-engine/reprise/host/internal/expect"
	"github.com/reprise-engine/reprise/wasm/abi"
)

// respond sends a request, whose server writes first at once, and rest when the head has reached the guest.
// It returns the head, and each later chunk or failure.
func (n *fakeNetwork) respond(first, rest string) (head abi.HTTPResponse, later []string) {
	t := n.t
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	headSeen := make(chan struct{})
	n.runner.transports.named.DialContext = func(context.Context, string, string) (net.Conn, error) {
		client, server := net.Pipe()
		go func() {
			defer func() { _ = server.Close() }()
			_, _ = server.Read(make([]byte, 1000))
			_, _ = io.WriteString(server, "HTTP/1.1 200 OK\r\n"+first)
			<-headSeen
			_, _ = io.WriteString(server, rest)
		}()
		return client, nil
	}
	a := &attempt{runner: n.runner, deployment: &catalog.Deployment{Settings: catalog.Settings{AllowHTTP: []string{"a.test"}}}, guest: &guest{}, ctx: ctx}
	step := func(fn abi.Func, head []byte) abi.Event {
		expect.Must(a.Call(fn, head, nil))(t)
		event, _ := a.finishStep(<-a.exchanges.done)
		return event
	}
	request := abi.HTTPRequest{Method: http.MethodGet, URL: "http://a.test/"}
	head = expect.Must(abi.ParseHTTPResponse(step(abi.FuncHTTPSend, request.AppendLines(nil)).Body))(t)
	close(headSeen)
	if head.Whole {
		expect.Equal(t, "the open exchanges and sockets", len(a.exchanges.open)+a.exchanges.user.count, 0)
	}
	for more := !head.Whole; more; {
		event := step(abi.FuncHTTPRead, []byte(`{"step":1}`))
		later = append(later, string(event.Body))
		more = event.Kind == abi.KindStepDone && len(event.Body) > 0
	}
	return head, later
}

func TestHeadBringsWhatHasComeOfTheBody(t *testing.T) {
	const sized, chunked = "Content-Length: 4\r\n\r\n", "Transfer-Encoding: chunked\r\n\r\n"
	const cutShort = `{"type":"http","message":"unexpected EOF"}`
	for name, c := range map[string]struct {
		first, rest, early string
		later              []string
	}{
		"small":          {sized + "abcd", "", "abcd", nil},
		"empty":          {"Content-Length: 0\r\n\r\n", "", "", nil},
		"small, chunked": {chunked + "2\r\nab\r\n0\r\n\r\n", "", "ab", nil},
		"late":           {sized, "abcd", "", []string{"abcd", ""}},
		"half late":      {sized + "ab", "cd", "ab", []string{"cd", ""}},
		"streamed":       {chunked + "2\r\nab\r\n", "1\r\nc\r\n0\r\n\r\n", "ab", []string{"c", ""}},
		"cut short":      {sized + "ab", "", "ab", []string{cutShort}},
		"malformed":      {chunked + "x\r\n", "", "", []string{`{"type":"http","message":"invalid byte in chunk length"}`}},
	} {
		onFakeNetwork(t, func(t *testing.T, n *fakeNetwork) {
			head, later := n.respond(c.first, c.rest)
			expect.Equal(t, name+": what came with the head", string(head.Body), c.early)
			expect.Equal(t, name+": what came later", later, c.later)
		})
	}
}
