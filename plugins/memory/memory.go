// Package memory is the broker for a single host. Its notices and records do
// not leave the process that opened it.
package memory

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/reprise-engine/reprise/plugins/broker"
)

// maxBacklog is how many notices a listener may fall behind before they are
// replaced by the empty one.
const maxBacklog = 4096

var errClosed = errors.New("the broker is closed")

type hub struct {
	closing sync.Once
	closed  chan struct{}
	records table

	mu        sync.Mutex // guards listeners, and sending to them
	listeners map[chan broker.Notice]struct{}
}

// Open returns a new broker. It has no settings, so the URL is not read.
func Open(_ context.Context, _ string) (broker.Broker, error) {
	return &hub{
		closed:    make(chan struct{}),
		records:   table{byKey: map[string]*entry{}},
		listeners: map[chan broker.Notice]struct{}{},
	}, nil
}

func (h *hub) Announce(ctx context.Context, n broker.Notice) error {
	if err := h.Ping(ctx); err != nil {
		return err
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	for backlog := range h.listeners {
		if len(backlog) == maxBacklog {
			drain(backlog)
			backlog <- broker.Notice{}
		}
		backlog <- broker.Notice{From: n.From, Topics: slices.Clone(n.Topics)}
	}
	return nil
}

func drain(backlog chan broker.Notice) {
	for {
		select {
		case <-backlog:
		default:
			return
		}
	}
}

func (h *hub) Listen(ctx context.Context, onNotice func(broker.Notice)) error {
	backlog := make(chan broker.Notice, maxBacklog)
	backlog <- broker.Notice{}
	h.mu.Lock()
	h.listeners[backlog] = struct{}{}
	h.mu.Unlock()
	defer func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		delete(h.listeners, backlog)
	}()

	for {
		if err := h.Ping(ctx); err != nil {
			return err
		}
		select {
		case n := <-backlog:
			onNotice(n)
		case <-ctx.Done():
		case <-h.closed:
		}
	}
}

func (h *hub) Ping(ctx context.Context) error {
	select {
	case <-h.closed:
		return errClosed
	default:
		return ctx.Err()
	}
}

func (h *hub) Close() error {
	h.closing.Do(func() { close(h.closed) })
	return nil
}
