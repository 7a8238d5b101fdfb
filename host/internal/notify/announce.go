package notify

import (
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/google/uuid"

	"github.com/reprise-engine/reprise/plugins/broker"
)

const (
	// announcePause lets changes gather, so that a busy host sends few notices.
	announcePause = 5 * time.Millisecond
	// A host that has heard no other for aloneAfter pauses for alonePause instead.
	aloneAfter, alonePause = time.Minute, 100 * time.Millisecond
	// helloTopic has no watchers. A host with nothing to announce sends it, so that the others know of a second host.
	helloTopic = "present"
	// maxUnannounced bounds what is kept for a broker that is slow or down.
	maxUnannounced = 1 << 16
)

// announcer gathers topics for the broker.
type announcer struct {
	hostID  string
	pending Wakeup
	// heardAt and helloAt are when another host was last heard, and answered, in Unix nanoseconds.
	heardAt, helloAt atomic.Int64

	mu          sync.Mutex // guards unannounced
	unannounced map[string]struct{}
}

func newAnnouncer() *announcer {
	return &announcer{hostID: uuid.NewString(), pending: NewWakeup(), unannounced: map[string]struct{}{}}
}

// Announce tells the other hosts of a topic, soon.
func (a *announcer) Announce(topic string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if len(a.unannounced) < maxUnannounced {
		a.unannounced[topic] = struct{}{}
	}
	a.pending.Send()
}

func (a *announcer) takeUnannounced() []string {
	a.mu.Lock()
	defer a.mu.Unlock()
	topics := slices.Collect(maps.Keys(a.unannounced))
	clear(a.unannounced)
	return topics
}

// Run exchanges notices with other hosts until ctx ends. It tells failed of the broker's errors, and goes on.
func (h *Hub) Run(ctx context.Context, b broker.Broker, failed func(ctx context.Context, action string, err error, attrs ...any)) {
	var listening sync.WaitGroup
	defer listening.Wait()
	listening.Go(func() {
		for ctx.Err() == nil {
			failed(ctx, "hear from other hosts", b.Listen(ctx, h.hear))
			Sleep(ctx, Recheck)
		}
	})
	for {
		select {
		case <-h.pending:
		case <-ctx.Done():
			return
		}
		pause := announcePause
		if time.Since(time.Unix(0, h.heardAt.Load())) > aloneAfter {
			pause = alonePause
		}
		if topics := h.takeUnannounced(); len(topics) > 0 {
			if err := b.Announce(ctx, broker.Notice{From: h.hostID, Topics: topics}); err != nil {
				failed(ctx, "tell other hosts of changes", err)
				pause = Recheck
			}
		}
		Sleep(ctx, pause)
	}
}

func (h *Hub) hear(notice broker.Notice) {
	if notice.From == h.hostID {
		return
	}
	if now := time.Now().UnixNano(); notice.From != "" {
		h.heardAt.Store(now)
		if time.Duration(now-h.helloAt.Load()) > aloneAfter/3 {
			h.helloAt.Store(now)
			h.Announce(helloTopic)
		}
	}
	for _, topic := range notice.Topics {
		for _, listener := range h.listeners {
			listener(topic)
		}
		h.Wake(topic)
	}
}
