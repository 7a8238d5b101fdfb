package hosting

import (
	"context"
	"crypto/rand"
	"errors"
	"net"
	"net/http"

	"github.com/reprise-engine/reprise/sdk/client"
)

// InProcess opens a host that has no port, calls use with it and a client of it,
// and closes it. Timers and activities wait unless use calls the host's Run.
func InProcess(ctx context.Context, s Settings, use func(*Host, *client.Client) error) error {
	s.RequireToken = true
	return WithClient(ctx, s, use)
}

// WithClient is InProcess for a host that use also serves to others, who need a token only if s says so.
func WithClient(ctx context.Context, s Settings, use func(*Host, *client.Client) error) error {
	pipes := newPipeListener()
	transport := &http.Transport{DialContext: pipes.dial}
	// Whoever can open the store needs none of the tokens in it.
	s.ownToken = rand.Text()
	c, err := client.New(client.Config{
		Server: "localhost", Token: s.ownToken, Namespace: s.Namespace, HTTPClient: &http.Client{Transport: transport},
		OnOutage: func(cause error) { s.Logger.Warn("waiting for the host to come back", "error", cause) },
	})
	if err != nil {
		return err
	}
	h, err := Open(ctx, s)
	if err != nil {
		return err
	}
	serving, stop := context.WithCancel(context.WithoutCancel(ctx))
	served := make(chan error)
	go func() { served <- h.Serve(serving, pipes) }()
	err = use(h, c)
	transport.CloseIdleConnections()
	stop()
	return errors.Join(err, <-served, h.Close())
}

// pipeListener accepts connections that never leave the process.
type pipeListener struct {
	conns  chan net.Conn
	closed context.Context
	close  context.CancelFunc
}

func newPipeListener() *pipeListener {
	l := &pipeListener{conns: make(chan net.Conn)}
	l.closed, l.close = context.WithCancel(context.Background())
	return l
}

func (l *pipeListener) dial(ctx context.Context, _, _ string) (net.Conn, error) {
	ours, theirs := net.Pipe()
	select {
	case l.conns <- theirs:
		return ours, nil
	case <-l.closed.Done():
		return nil, net.ErrClosed
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (l *pipeListener) Accept() (net.Conn, error) {
	select {
	case conn := <-l.conns:
		return conn, nil
	case <-l.closed.Done():
		return nil, net.ErrClosed
	}
}

func (l *pipeListener) Close() error {
	l.close()
	return nil
}

func (l *pipeListener) Addr() net.Addr { return &net.UnixAddr{Net: "pipe", Name: "pipe"} }
