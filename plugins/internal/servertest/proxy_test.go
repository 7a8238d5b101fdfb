package servertest

import (
	"bytes"
	"net"
	"net/url"
	"sync"
	"sync/atomic"
	"testing"
)

// A mishap befalls the reply to one request, which the server has carried out.
type mishap int

const (
	cut   mishap = iota // the connection breaks
	kill                // it breaks, and no other can be made
	stall               // it stays open, and the reply waits for resume
)

// A proxy stands between a store and its server, without TLS.
type proxy struct {
	url          string
	down, silent atomic.Bool
	received     atomic.Int64 // bytes from the server

	mu       sync.Mutex
	requests [][]byte // since arm
	at       int
	mishap   mishap
	struck   chan struct{}
	resumed  chan struct{}
	resume   func()
}

func newProxy(t *testing.T, address string) *proxy {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	p := &proxy{resumed: make(chan struct{})}
	p.resume = sync.OnceFunc(func() { close(p.resumed) })
	t.Cleanup(func() { _ = listener.Close() })
	var target string
	p.url = edit(t, address, func(u *url.URL) { target, u.Host, u.RawQuery = u.Host, listener.Addr().String(), "sslmode=disable" })
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go p.serve(client, target)
		}
	}()
	return p
}

// arm sets a mishap for the nth request from now, or none if n is zero. The
// channel is closed when it strikes.
func (p *proxy) arm(n int, m mishap) <-chan struct{} {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.requests, p.at, p.mishap, p.struck = nil, n, m, make(chan struct{})
	return p.struck
}

func (p *proxy) sent() [][]byte {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.requests
}

func (p *proxy) serve(client net.Conn, target string) {
	defer func() { _ = client.Close() }()
	if p.down.Load() {
		return
	}
	server, err := net.Dial("tcp", target)
	if err != nil {
		return
	}
	var strike atomic.Pointer[func()]
	go p.pump(client, server, func(request []byte) bool {
		p.mu.Lock()
		defer p.mu.Unlock()
		if p.requests = append(p.requests, bytes.Clone(request)); len(p.requests) == p.at {
			m, struck := p.mishap, p.struck
			strike.Store(new(func() {
				p.down.Store(m == kill)
				close(struck)
				if m == stall {
					<-p.resumed
				}
			}))
		}
		return true
	})
	p.pump(server, client, func(reply []byte) bool {
		p.received.Add(int64(len(reply)))
		if f := strike.Load(); f != nil {
			(*f)()
			return false
		}
		return true
	})
}

func (p *proxy) pump(from, to net.Conn, pass func([]byte) bool) {
	defer func() { _, _ = from.Close(), to.Close() }()
	for buffer := make([]byte, 256<<10); ; {
		n, err := from.Read(buffer)
		if err != nil || !pass(buffer[:n]) {
			return
		}
		if p.silent.Load() {
			continue
		}
		if _, err := to.Write(buffer[:n]); err != nil {
			return
		}
	}
}
