package brokertest

import (
	"context"
	"sync"

	"github.com/reprise-engine/reprise/plugins/broker"
)

// A fixture is a case's broker, and the name that it announces under.
type fixture struct {
	T
	broker.Broker
	// sender is what announces and remembers: the same broker, or another host's.
	sender     broker.Broker
	ctx        context.Context
	from       string
	open       func() broker.Broker
	opened     []broker.Broker
	background sync.WaitGroup
}

// closingOnce lets a case close a broker that the fixture will close too.
type closingOnce struct {
	broker.Broker
	close func() error
}

func (b closingOnce) Close() error { return b.close() }

func (f *fixture) connect() broker.Broker {
	b := f.open()
	b = closingOnce{b, sync.OnceValue(b.Close)}
	f.opened = append(f.opened, b)
	return b
}

func (f *fixture) closeAll() {
	for _, b := range f.opened {
		if err := b.Close(); err != nil {
			f.Errorf("close: %v", err)
		}
	}
}

func (f *fixture) ok(err error) {
	f.Helper()
	if err != nil {
		f.Fatalf("unexpected error: %v", err)
	}
}

func (f *fixture) announce(topics ...string) {
	f.Helper()
	f.ok(f.sender.Announce(f.ctx, broker.Notice{From: f.from, Topics: topics}))
}

// announceEach sends each topic by itself. Any goroutine may call it.
func (f *fixture) announceEach(b broker.Broker, from string, topics ...string) {
	for _, topic := range topics {
		if err := b.Announce(f.ctx, broker.Notice{From: from, Topics: []string{topic}}); err != nil {
			f.Errorf("announce: %v", err)
			return
		}
	}
}
