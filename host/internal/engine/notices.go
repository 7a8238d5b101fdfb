package engine

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/reprise-engine/reprise/host/internal/storage"
	"github.com/reprise-engine/reprise/plugins/broker"
)

const (
	// announcePause lets changes gather, so that a busy host sends few notices.
	announcePause = 5 * time.Millisecond
	// A host that has heard no other for aloneAfter sends them even less often.
	aloneAfter, lonePause = time.Minute, 100 * time.Millisecond
	// presentTopic is nobody's. A host with nothing to tell answers with it, so that it is not thought absent.
	presentTopic = "present"
	// maxUnannounced bounds what is kept for a broker that is slow or down.
	maxUnannounced = 1 << 16
)

// notices tells waiting requests, and other hosts, that a topic has changed.
type notices struct {
	hostID  string
	pending chan struct{}
	// heardAt and answeredAt are when another host was last heard, and answered, in Unix nanoseconds.
	heardAt, answeredAt atomic.Int64

	mu          sync.Mutex // guards the rest
	watchers    map[string]map[chan struct{}]struct{}
	unannounced map[string]struct{}
}

func newNotices() *notices {
	return &notices{
		hostID: storage.NewID().String(), pending: make(chan struct{}, 1),
		watchers: map[string]map[chan struct{}]struct{}{}, unannounced: map[string]struct{}{},
	}
}

// signal wakes the reader of a channel with room for one, unless it is due to wake anyway.
func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// watch returns a channel that receives after the topic changes, until stop is called.
func (n *notices) watch(topic string) (changed <-chan struct{}, stop func()) {
	watcher := make(chan struct{}, 1)
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.watchers[topic] == nil {
		n.watchers[topic] = map[chan struct{}]struct{}{}
	}
	n.watchers[topic][watcher] = struct{}{}
	return watcher, func() {
		n.mu.Lock()
		defer n.mu.Unlock()
		if delete(n.watchers[topic], watcher); len(n.watchers[topic]) == 0 {
			delete(n.watchers, topic)
		}
	}
}

func (n *notices) changed(topic string) {
	n.wake(topic)
	n.tellOthers(topic)
}

func (n *notices) wake(topic string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	for watcher := range n.watchers[topic] {
		signal(watcher)
	}
}

func (n *notices) tellOthers(topic string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if len(n.unannounced) < maxUnannounced {
		n.unannounced[topic] = struct{}{}
	}
	signal(n.pending)
}

func (n *notices) noteCompany() {
	now := time.Now().UnixNano()
	if n.heardAt.Store(now); time.Duration(now-n.answeredAt.Load()) > aloneAfter/3 {
		n.answeredAt.Store(now)
		n.tellOthers(presentTopic)
	}
}

func (n *notices) takeUnannounced() []string {
	n.mu.Lock()
	defer n.mu.Unlock()
	topics := slices.Collect(maps.Keys(n.unannounced))
	clear(n.unannounced)
	return topics
}

func (e *Engine) announce(ctx context.Context) {
	n := e.notices
	for {
		select {
		case <-n.pending:
		case <-ctx.Done():
			return
		}
		pause := announcePause
		if time.Since(time.Unix(0, n.heardAt.Load())) > aloneAfter {
			pause = lonePause
		}
		if topics := n.takeUnannounced(); len(topics) > 0 {
			if err := e.Broker.Announce(ctx, broker.Notice{From: n.hostID, Topics: topics}); err != nil {
				e.logFailure(ctx, "tell other hosts of changes", err)
				pause = sweepEvery
			}
		}
		sleep(ctx, pause)
	}
}

func (e *Engine) listen(ctx context.Context) {
	for ctx.Err() == nil {
		e.logFailure(ctx, "hear from other hosts", e.Broker.Listen(ctx, e.hear))
		sleep(ctx, sweepEvery)
	}
}

func (e *Engine) hear(notice broker.Notice) {
	if notice.From == e.notices.hostID {
		return
	}
	if notice.From != "" {
		e.notices.noteCompany()
	}
	for _, topic := range notice.Topics {
		if pool := e.pools[topic]; pool != nil {
			pool.nudge(0)
			continue
		}
		if strings.HasPrefix(topic, workerQueuePrefix) {
			e.stir(topic)
			continue
		}
		if wanted, isPlea := strings.CutPrefix(topic, pleaPrefix); isPlea {
			if a := e.actors.find(wanted); a != nil {
				a.rivalry.pleaded.Store(true)
			}
			continue
		}
		if a := e.actors.find(topic); a != nil {
			a.stale.Store(true)
		}
		e.notices.wake(topic)
	}
}

// sleep pauses in real time, and reports whether ctx is still alive.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}
