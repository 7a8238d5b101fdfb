package brokertest

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/reprise-engine/reprise/plugins/broker"
)

// A fixture is a case's broker, and the name that it announces under.
type fixture struct {
	T
	broker.Broker
	ctx       context.Context
	from      string
	close     func() error
	listeners sync.WaitGroup
}

func (f *fixture) ok(err error) {
	f.Helper()
	if err != nil {
		f.Fatalf("unexpected error: %v", err)
	}
}

func (f *fixture) announce(topics ...string) {
	f.Helper()
	f.ok(f.Announce(f.ctx, broker.Notice{From: f.from, Topics: topics}))
}

// A listener holds up its Listen until the case takes each notice.
type listener struct {
	*fixture
	notices chan broker.Notice
	stop    context.CancelFunc
	ended   chan error
}

func isEmpty(n broker.Notice) bool { return n.From == "" && len(n.Topics) == 0 }

// listen starts a listener and takes its first notice, which must be empty.
func (f *fixture) listen() *listener {
	f.Helper()
	ctx, stop := context.WithCancel(f.ctx)
	l := &listener{fixture: f, notices: make(chan broker.Notice), stop: stop, ended: make(chan error, 1)}
	var delivering atomic.Int32
	f.listeners.Go(func() {
		l.ended <- f.Listen(ctx, func(n broker.Notice) {
			if delivering.Add(1) > 1 {
				f.Errorf("two notices were delivered at once")
			}
			defer delivering.Add(-1)
			select {
			case l.notices <- n:
			case <-ctx.Done():
			}
		})
	})
	if first := l.next(); !isEmpty(first) {
		f.Fatalf("the first notice is %q, want an empty one", first)
	}
	return l
}

func (l *listener) next() (n broker.Notice) {
	l.Helper()
	select {
	case n = <-l.notices:
	case err := <-l.ended:
		l.Fatalf("Listen ended before the next notice: %v", err)
	}
	return n
}

// hear takes notices until the fixture's have named all the topics, and reports
// true, or until one says that some were missed.
func (l *listener) hear(topics ...string) bool {
	l.Helper()
	heard := map[string]bool{}
	for _, topic := range topics {
		heard[topic] = false
	}
	for left := len(heard); left > 0; {
		n := l.next()
		if isEmpty(n) {
			return false
		}
		if n.From != l.from {
			continue
		}
		for _, topic := range n.Topics {
			if before, announced := heard[topic]; !announced {
				l.Fatalf("heard %q, which was not announced", topic)
			} else if !before {
				heard[topic], left = true, left-1
			}
		}
	}
	return true
}

func (l *listener) mustHear(topics ...string) {
	l.Helper()
	if !l.hear(topics...) {
		l.Fatalf("the broker dropped some of %d topics", len(topics))
	}
}

// end returns Listen's error, once it has returned by itself.
func (l *listener) end() error {
	l.Helper()
	for {
		select {
		case <-l.notices:
		case err := <-l.ended:
			if l.ctx.Err() != nil {
				l.Fatalf("Listen did not end")
			}
			return err
		}
	}
}
