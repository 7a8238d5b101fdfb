// Package notify tells waiting requests, on this host and on others, that something has changed.
//
// A notice is only a hint and may be lost. So whoever waits also looks in the store once in every Recheck.
package notify

import (
	"context"
	"sync"
	"time"
)

// Recheck is the longest that a change goes unseen if its notice is lost.
const Recheck = time.Second

// Wakeup wakes one goroutine. Wake-ups that come before it has looked count as one.
type Wakeup chan struct{}

// NewWakeup returns one that has not been sent.
func NewWakeup() Wakeup { return make(Wakeup, 1) }

// Send never waits.
func (w Wakeup) Send() {
	select {
	case w <- struct{}{}:
	default:
	}
}

// Sleep pauses in real time, and reports whether ctx is still alive.
func Sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}

// Hub passes notices on. A topic is any short text. It is safe for concurrent use.
type Hub struct {
	*announcer
	// listeners are given each topic that another host announces.
	listeners []func(topic string)

	mu       sync.Mutex // guards watchers
	watchers map[string]map[Wakeup]struct{}
}

// NewHub returns a hub that reaches no other host until Run is called.
func NewHub() *Hub {
	return &Hub{announcer: newAnnouncer(), watchers: map[string]map[Wakeup]struct{}{}}
}

// Listen has each topic from another host given to a function, before the topic's watchers wake. Call it before Run.
func (h *Hub) Listen(listener func(topic string)) { h.listeners = append(h.listeners, listener) }

// Watch returns a channel that receives after the topic changes, until stop is called.
func (h *Hub) Watch(topic string) (changed <-chan struct{}, stop func()) {
	watcher := NewWakeup()
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.watchers[topic] == nil {
		h.watchers[topic] = map[Wakeup]struct{}{}
	}
	h.watchers[topic][watcher] = struct{}{}
	return watcher, func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		delete(h.watchers[topic], watcher)
		if len(h.watchers[topic]) == 0 {
			delete(h.watchers, topic)
		}
	}
}

// Changed wakes the topic's watchers on every host.
func (h *Hub) Changed(topic string) {
	h.Wake(topic)
	h.Announce(topic)
}

// Wake wakes the topic's watchers on this host.
func (h *Hub) Wake(topic string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for watcher := range h.watchers[topic] {
		watcher.Send()
	}
}
