package rpc_test

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/reprise-engine/reprise/plugins/broker"
	"github.com/reprise-engine/reprise/plugins/brokertest"
	"github.com/reprise-engine/reprise/plugins/rpc"
	"github.com/reprise-engine/reprise/plugins/store"
	"github.com/reprise-engine/reprise/plugins/storetest"
)

func TestStoreContract(t *testing.T) {
	url := sqliteURL(t)
	storetest.Run(t, func(t *testing.T) store.Store { return launch(t, self("sqlite", url)) })
}

func TestBrokerContract(t *testing.T) {
	brokertest.Run(t, func(t *testing.T) broker.Broker {
		b, err := rpc.LaunchBroker(t.Context(), self("memory", "memory:"))
		must(t, err)
		return b
	})
}

// A journal is a log that tests can read while it is written.
type journal struct {
	mu   sync.Mutex
	text strings.Builder
}

func (j *journal) Write(p []byte) (int, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.text.Write(p)
}

func (j *journal) String() string {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.text.String()
}

func (j *journal) await(t *testing.T, text string) {
	t.Helper()
	eventually(t, text+" in the log", func() bool { return strings.Contains(j.String(), text) })
}

func logged(p rpc.Plugin) (rpc.Plugin, *journal) {
	j := &journal{}
	p.Logger = slog.New(slog.NewTextHandler(j, nil))
	return p, j
}

func TestFailedStartIsExplained(t *testing.T) {
	missing := self("", "")
	missing.Path = filepath.Join(t.TempDir(), "missing")
	for want, p := range map[string]rpc.Plugin{
		"a SQLite store's URL is sqlite:PATH":            self("sqlite", "nonsense"),
		"the plugin is a broker, not a store":            self("memory", ""),
		"exit status 2, after printing: unknown command": self("impostor", ""),
		"start the store plugin " + missing.Path:         missing,
	} {
		if _, err := rpc.LaunchStore(t.Context(), p); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestURLIsNotInArgumentsOrEnvironment(t *testing.T) {
	if started := string(report(t, launch(t, self("probe", "db://me:hunter2@db"))).Data); strings.Contains(started, "hunter2") {
		t.Error("the plugin was started with the password")
	}
}

func TestPluginOutlivesTheLaunchContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	s, err := rpc.LaunchStore(ctx, self("probe", ""))
	must(t, err)
	cancel()
	must(t, s.Ping(t.Context()))
	must(t, s.Close())
}

func TestErrorsKeepTheirTextAndIdentity(t *testing.T) {
	s := launch(t, self("probe", ""))
	for _, order := range []string{"unavailable", "fail"} {
		want := obey(t.Context(), order)
		_, readErr := s.Workflows(t.Context(), store.WorkflowQuery{ID: order})
		_, commitErr := s.Commit(t.Context(), []store.Change{{Namespace: order}})
		for _, err := range []error{readErr, commitErr} {
			if err == nil || err.Error() != want.Error() || errors.Is(err, store.ErrUnavailable) != errors.Is(want, store.ErrUnavailable) {
				t.Errorf("got %#v, want %v", err, want)
			}
		}
	}
}

func TestCallsEndWithTheirContext(t *testing.T) {
	for _, call := range []func(context.Context, store.Store) error{
		func(ctx context.Context, s store.Store) error {
			_, err := s.Workflows(ctx, store.WorkflowQuery{ID: "hang"})
			return err
		},
		func(ctx context.Context, s store.Store) error {
			_, err := s.Commit(ctx, []store.Change{{Namespace: "hang"}})
			return err
		},
	} {
		p, log := logged(self("probe", ""))
		s := launch(t, p)
		ctx, cancel := context.WithCancel(t.Context())
		ended := make(chan error)
		go func() { ended <- call(ctx, s) }()
		log.await(t, "hanging")
		cancel()
		if err := <-ended; !errors.Is(err, context.Canceled) {
			t.Errorf("got %v, want context.Canceled", err)
		}
		must(t, processOf(t, report(t, s).ID).Kill()) // or Close would wait for the commit
	}
}

func TestConcurrentCommitsShareMessages(t *testing.T) {
	const callers = 200
	s := launch(t, self("probe", ""))
	var wg sync.WaitGroup
	for i := range byte(callers) {
		wg.Go(func() {
			results, err := s.Commit(t.Context(), []store.Change{{ID: [16]byte{i}, Namespace: "slow"}})
			if err != nil || len(results) != 1 || results[0].Reason != string([]byte{i}) {
				t.Errorf("caller %d got %v and error %v", i, results, err)
			}
		})
	}
	wg.Wait()
	if messages := report(t, s).Version; messages > callers/2 {
		t.Errorf("%d calls took %d messages", callers, messages)
	}
}

func TestNormalLifeLogsNothing(t *testing.T) {
	p, log := logged(self("sqlite", sqliteURL(t)))
	must(t, launch(t, p).Close())
	if log.String() != "" {
		t.Errorf("logged:\n%s", log)
	}
}

func TestPluginOutputReachesTheLogger(t *testing.T) {
	p, log := logged(self("probe", ""))
	s := launch(t, p)
	_, err := s.Workflows(t.Context(), store.WorkflowQuery{ID: "log"})
	must(t, err)
	log.await(t, "level=ERROR msg=logged plugin=store count=3")
	log.await(t, "msg=printed")
	if _, err := s.Workflows(t.Context(), store.WorkflowQuery{ID: "panic"}); !errors.Is(err, store.ErrUnavailable) {
		t.Errorf("got %v, want ErrUnavailable", err)
	}
	log.await(t, "panic: out of order")
}

func TestDeadPluginIsRestarted(t *testing.T) {
	obstacle := filepath.Join(t.TempDir(), "obstacle")
	p, log := logged(self("probe", obstacle))
	s := launch(t, p)
	first := report(t, s).ID
	must(t, os.WriteFile(obstacle, []byte("the database is down"), 0o600))

	inFlight := make(chan error)
	go func() {
		_, err := s.Commit(t.Context(), []store.Change{{Namespace: "hang"}})
		inFlight <- err
	}()
	log.await(t, "hanging")
	must(t, processOf(t, first).Kill())
	if err := <-inFlight; !errors.Is(err, store.ErrUnavailable) {
		t.Errorf("the commit in flight got %v, want ErrUnavailable", err)
	}

	log.await(t, "retry_in=200ms")
	_, commitErr := s.Commit(t.Context(), []store.Change{{}})
	for _, err := range []error{commitErr, s.Ping(t.Context())} {
		if !errors.Is(err, store.ErrUnavailable) || !strings.Contains(err.Error(), "the database is down") {
			t.Errorf("got %v, want ErrUnavailable and why", err)
		}
	}

	must(t, os.Remove(obstacle))
	log.await(t, "was restarted")
	_, err := s.Commit(t.Context(), []store.Change{{}})
	must(t, err)
	if report(t, s).ID == first {
		t.Error("the killed process answered")
	}
}
