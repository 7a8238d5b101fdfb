package brokertest_test

import (
	"context"
	"io"
	"net"
	"sync/atomic"
	"testing"
)

// A proxy stands between a broker and its server, and can lose all that either says, as a
// broken network does, without closing a connection.
type proxy struct {
	url string
	cut atomic.Bool
}

func newProxy(t *testing.T, server string) *proxy {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	u := parse(t, server)
	target := u.Host
	u.Host = listener.Addr().String()
	p := &proxy{url: u.String()}
	go func() {
		for {
			near, err := listener.Accept()
			if err != nil {
				return
			}
			far, err := net.Dial("tcp", target)
			if err != nil {
				_ = near.Close()
				continue
			}
			go p.pass(t.Context(), near, far)
			go p.pass(t.Context(), far, near)
		}
	}()
	return p
}

func (p *proxy) pass(ctx context.Context, from, to net.Conn) {
	defer func() { _ = to.Close() }()
	for buffer := make([]byte, 32<<10); ; {
		n, err := from.Read(buffer)
		if p.cut.Load() {
			_, _ = io.Copy(io.Discard, from)
			<-ctx.Done()
			return
		}
		if _, writeErr := to.Write(buffer[:n]); err != nil || writeErr != nil {
			return
		}
	}
}
