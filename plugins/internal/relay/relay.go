// Package relay stretches the memory broker over a server that carries bytes between hosts.
// It holds what the sql and redis brokers have in common, and its API is not promised to stay.
package relay

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/reprise-engine/reprise/plugins/broker"
	"github.com/reprise-engine/reprise/plugins/memory"
)

const (
	// Timeout is how long a server may take over anything before it counts as down.
	Timeout = 5 * time.Second
	// Heartbeat is how often a quiet listener asks whether its server is still there.
	Heartbeat = 2 * time.Second
)

// Link is a client of one server. It connects again by itself when it is next used.
type Link interface {
	Records
	// MaxPayload is the most that Send takes.
	MaxPayload() int
	// Send passes a payload to every Receive on the server.
	Send(ctx context.Context, payload []byte) error
	// Receive calls hear, which does not block, for each payload until ctx ends or the server
	// is lost. It passes nil once it is listening, and again whenever it may have missed some.
	Receive(ctx context.Context, hear func(payload []byte)) error
	Ping(ctx context.Context) error
	// Explain returns an error's text, fit to be logged, and whether it is a refusal that
	// waiting will not cure, such as of a wrong password.
	Explain(err error) (text string, refused bool)
	Close() error
}

var errClosed = errors.New("the broker is closed")

type relay struct {
	link  Link
	life  context.Context // ends with Close
	close func() error
}

// Open makes a broker of a link whose server answers, and otherwise closes the link.
func Open(ctx context.Context, link Link) (broker.Broker, error) {
	life, end := context.WithCancel(context.Background())
	r := &relay{link: link, life: life, close: sync.OnceValue(func() error {
		end()
		return link.Close()
	})}
	if err := r.Ping(ctx); err != nil {
		_ = r.Close() // The first error says more.
		return nil, err
	}
	return r, nil
}

func (r *relay) Announce(ctx context.Context, n broker.Notice) error {
	payloads, err := encode(n, r.link.MaxPayload())
	if err != nil {
		return err
	}
	for _, payload := range payloads {
		if err := r.briefly(ctx, func(ctx context.Context) error { return r.link.Send(ctx, payload) }); err != nil {
			return err
		}
	}
	return nil
}

func (r *relay) Listen(ctx context.Context, onNotice func(broker.Notice)) error {
	return r.call(ctx, func(ctx context.Context) error { return r.listen(ctx, onNotice) })
}

// listen puts a memory broker between the server and onNotice. A slow listener then loses
// notices here, and is told so, instead of making the server keep them.
func (r *relay) listen(ctx context.Context, onNotice func(broker.Notice)) error {
	backlog, err := memory.Open(ctx, "")
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancelCause(ctx)
	var receiving sync.WaitGroup
	defer receiving.Wait()
	defer stop(nil)

	started := false
	_ = backlog.Listen(ctx, func(n broker.Notice) { // It ends only with ctx.
		if started {
			onNotice(n)
			return
		}
		// The backlog's first notice is dropped: the link's says that the server is listening.
		started = true
		receiving.Go(func() {
			stop(r.link.Receive(ctx, func(payload []byte) { _ = backlog.Announce(ctx, decode(payload)) }))
		})
	})
	return context.Cause(ctx)
}

func (r *relay) Ping(ctx context.Context) error { return r.briefly(ctx, r.link.Ping) }

func (r *relay) Close() error { return r.close() }

func (r *relay) briefly(ctx context.Context, f func(context.Context) error) error {
	return r.call(ctx, func(ctx context.Context) error {
		ctx, cancel := context.WithTimeout(ctx, Timeout)
		defer cancel()
		return f(ctx)
	})
}

// call runs f until ctx ends or the broker is closed, and puts its error in the contract's terms.
func (r *relay) call(ctx context.Context, f func(context.Context) error) error {
	if r.life.Err() != nil {
		return errClosed
	}
	bounded, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(r.life, cancel)()
	err := f(bounded)
	if err == nil {
		return nil
	}
	if deadline, ok := ctx.Deadline(); ok && !time.Now().Before(deadline) {
		<-ctx.Done() // A socket's copy of the deadline can pass first.
	}
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case r.life.Err() != nil:
		return errClosed
	}
	// Only the text goes on: a driver's error can hold its settings, password and all.
	text, refused := r.link.Explain(err)
	if refused {
		return fmt.Errorf("the broker's server refused: %s", text)
	}
	return fmt.Errorf("%w: %s", broker.ErrUnavailable, text)
}
