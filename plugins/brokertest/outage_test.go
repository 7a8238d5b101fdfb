package brokertest_test

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/reprise-engine/reprise/cmd/dev/testdb"
	"github.com/reprise-engine/reprise/plugins/broker"
	"github.com/reprise-engine/reprise/plugins/internal/relay"
)

// patient bounds a test only so that a failure does not hang.
func patient(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	t.Cleanup(cancel)
	return ctx
}

// listening proves that b carries a notice, and returns a wait for the end of that Listen.
func listening(ctx context.Context, t *testing.T, b broker.Broker) (end func() error) {
	t.Helper()
	heard, ended := make(chan broker.Notice, 16), make(chan error, 1)
	sent := broker.Notice{From: t.Name(), Topics: []string{"topic"}}
	go func() {
		ended <- b.Listen(ctx, func(n broker.Notice) {
			if n.From == "" || n.From == sent.From {
				heard <- n
			}
		})
	}()
	next := func() (n broker.Notice) {
		t.Helper()
		select {
		case n = <-heard:
		case err := <-ended:
			t.Fatalf("Listen ended: %v", err)
		}
		return n
	}
	next()
	must(t, b.Announce(ctx, sent))
	if got := next(); !slices.Equal(got.Topics, sent.Topics) {
		t.Fatalf("heard %q, want %q", got, sent)
	}
	return func() error { return <-ended }
}

func remember(ctx context.Context, b broker.Broker) error {
	_, _, err := b.Remember(ctx, broker.Record{Key: "key", Version: 1, ExpiresAt: 2}, broker.Absent, 1)
	return err
}

func recovers(ctx context.Context, t *testing.T, b broker.Broker) {
	t.Helper()
	for {
		err := errors.Join(b.Ping(ctx), b.Announce(ctx, broker.Notice{From: "another"}), remember(ctx, b))
		if err == nil {
			break
		}
		if ctx.Err() != nil {
			t.Fatalf("the broker did not recover: %v", err)
		}
		time.Sleep(20 * time.Millisecond)
	}
	listening(ctx, t, b)
}

// allUnavailable makes every call at once, and expects ErrUnavailable from each.
func allUnavailable(ctx context.Context, t *testing.T, url string, b broker.Broker, listened func() error) {
	t.Helper()
	var wg sync.WaitGroup
	for name, call := range map[string]func() error{
		"the running Listen": listened,
		"Listen":             func() error { return b.Listen(ctx, func(broker.Notice) { t.Error("Listen said that it listens") }) },
		"Ping":               func() error { return b.Ping(ctx) },
		"Announce":           func() error { return b.Announce(ctx, broker.Notice{From: "another"}) },
		"Remember":           func() error { return remember(ctx, b) },
		"Recall":             func() error { _, err := b.Recall(ctx, "key", 1); return err },
		"Open":               func() error { _, err := openDirectly(ctx, url); return err },
	} {
		wg.Go(func() {
			if err := call(); !errors.Is(err, broker.ErrUnavailable) {
				t.Errorf("%s returned %v, want ErrUnavailable", name, err)
			} else {
				keepsSecret(t, url, err.Error())
			}
		})
	}
	wg.Wait()
}

func TestServerRestarts(t *testing.T) {
	onEach(t, programs, func(t *testing.T, kind testdb.Kind) {
		server := testdb.Start(t, kind)
		url, ctx := server.NewDatabase(t), patient(t)
		var log strings.Builder // The handler locks it, and it is read after Close.
		b, err := openPlugin(ctx, url, slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug})))
		must(t, err)
		defer func() { _ = b.Close() }()

		end := listening(ctx, t, b)
		server.Kill()
		allUnavailable(ctx, t, url, b, end)
		server.Restart()
		recovers(ctx, t, b)

		must(t, b.Close())
		keepsSecret(t, url, log.String())
		if strings.Contains(log.String(), "restarted") {
			t.Errorf("the plugin did not outlive its server:\n%s", log.String())
		}
	})
}

func TestNetworkGoesSilent(t *testing.T) {
	onEach(t, programs, func(t *testing.T, kind testdb.Kind) {
		url, ctx := testdb.NewDatabase(t, kind), patient(t)
		network := newProxy(t, url)
		b, err := openDirectly(ctx, network.url)
		must(t, err)
		defer func() { _ = b.Close() }()

		// Beside it, a listener on a sound network must take the same quiet for what it is.
		sound, err := openDirectly(ctx, url)
		must(t, err)
		defer func() { _ = sound.Close() }()
		quiet, cancel := context.WithTimeout(ctx, 2*relay.Heartbeat+relay.Timeout)
		defer cancel()
		ended := make(chan error, 1)
		go func() { ended <- sound.Listen(quiet, func(broker.Notice) {}) }()

		end := listening(ctx, t, b)
		network.cut.Store(true)
		allUnavailable(ctx, t, network.url, b, end)
		network.cut.Store(false)
		recovers(ctx, t, b)
		if err := <-ended; !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("a quiet Listen ended with %v", err)
		}
	})
}
