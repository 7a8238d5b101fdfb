package servertest

import (
	"io"
	"net"
	"net/url"
	"sync/atomic"
	"testing"
)

// movable returns a URL that is like a name in DNS: move sends new connections
// to another server, and leaves those that are open where they are.
func movable(t *testing.T, address string) (_ string, move func(to string)) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	var target atomic.Value
	address = edit(t, address, func(u *url.URL) {
		target.Store(u.Host)
		u.Host = listener.Addr().String()
	})
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			server, err := net.Dial("tcp", target.Load().(string))
			if err != nil {
				_ = client.Close()
				continue
			}
			go forward(client, server)
			go forward(server, client)
		}
	}()
	return address, func(to string) { target.Store(to) }
}

func forward(from, to net.Conn) {
	_, _ = io.Copy(to, from)
	_, _ = from.Close(), to.Close()
}
