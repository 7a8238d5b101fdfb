package brokertest

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/reprise-engine/reprise/plugins/broker"
)

// A listener holds up its Listen until the case takes each notice.
type listener struct {
	*fixture
	notices chan broker.Notice
	stop    context.CancelFunc
	ended   chan error
}

func isEmpty(n broker.Notice) bool { return n.From == "" && len(n.Topics) == 0 }

func ignore(broker.Notice) {}

// listen starts a listener and takes its first notice, which must be empty.
func (f *fixture) listen() *listener {
	f.Helper()
	return f.listenOn(f.Broker, ignore)
}

// listenOn is listen on any host. It calls observe at the start of each delivery.
func (f *fixture) listenOn(b broker.Broker, observe func(broker.Notice)) *listener {
	f.Helper()
	l := f.start(b, observe)
	if n := l.next(); !isEmpty(n) {
		f.Fatalf("the first notice is %q, want an empty one", n)
	}
	return l
}

// start calls Listen, and does not wait for it.
func (f *fixture) start(b broker.Broker, observe func(broker.Notice)) *listener {
	ctx, stop := context.WithCancel(f.ctx)
	l := &listener{fixture: f, notices: make(chan broker.Notice), stop: stop, ended: make(chan error, 1)}
	var delivering atomic.Int32
	f.background.Go(func() {
		l.ended <- b.Listen(ctx, func(n broker.Notice) {
			if delivering.Add(1) > 1 {
				f.Errorf("two notices were delivered at once")
			}
			defer delivering.Add(-1)
			observe(n)
			select {
			case l.notices <- n:
			case <-ctx.Done():
			}
		})
	})
	return l
}

func (l *listener) next() (n broker.Notice) {
	l.Helper()
	select {
	case n = <-l.notices:
	case err := <-l.ended:
		l.Fatalf("Listen ended before the next notice: %v", err)
	case <-l.ctx.Done():
		l.Fatalf("the next notice never came")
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

// skipTo takes notices, of any kind, until one of the fixture's names the topic.
func (l *listener) skipTo(topic string) {
	l.Helper()
	for {
		if n := l.next(); n.From == l.from && slices.Contains(n.Topics, topic) {
			return
		}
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
		case <-l.ctx.Done():
			l.Fatalf("Listen did not end")
		}
	}
}
