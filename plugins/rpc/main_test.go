package rpc_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/reprise-engine/reprise/plugins/memory"
	"github.com/reprise-engine/reprise/plugins/rpc"
	"github.com/reprise-engine/reprise/plugins/sqlite"
	"github.com/reprise-engine/reprise/plugins/store"
)

// TestMain lets the test binary play a plugin, or a host, by its argument.
func TestMain(m *testing.M) {
	if len(os.Args) > 1 {
		switch os.Args[1] {
		case "sqlite":
			rpc.ServeStore(sqlite.Open)
		case "memory":
			rpc.ServeBroker(memory.Open)
		case "probe":
			rpc.ServeStore(openProbe)
		case "host":
			playHost()
		case "version":
			fmt.Printf("1|%s|unix|none|grpc\n", os.Args[2])
			_, _ = fmt.Scanln()
			os.Exit(0)
		case "impostor":
			fmt.Fprintln(os.Stderr, "unknown command")
			os.Exit(2)
		}
	}
	os.Exit(m.Run())
}

func self(role, url string) rpc.Plugin {
	path, err := os.Executable()
	if err != nil {
		panic(err)
	}
	return rpc.Plugin{Path: path, Args: []string{role}, URL: url, Logger: slog.New(slog.DiscardHandler)}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func launch(t testing.TB, p rpc.Plugin) store.Store {
	t.Helper()
	s, err := rpc.LaunchStore(t.Context(), p)
	must(t, err)
	t.Cleanup(func() { _ = s.Close() })
	return s
}

func sqliteURL(t testing.TB) string { return "sqlite:" + filepath.Join(t.TempDir(), "store.db") }

// eventually waits for what another process does. Its deadline only keeps a
// failure from hanging.
func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// A probe is a store that does what a workflow ID or a namespace tells it to,
// and reports on its process.
type probe struct {
	store.Store
	commits atomic.Int64
	url     string
	// pings is the order that Ping obeys.
	pings atomic.Value
}

// openProbe fails with the text of the file at url, while there is one.
func openProbe(_ context.Context, url string) (store.Store, error) {
	if text, err := os.ReadFile(url); err == nil {
		return nil, errors.New(string(text))
	}
	return &probe{url: url}, nil
}

func obey(ctx context.Context, order string) error {
	switch order {
	case "unavailable":
		return fmt.Errorf("%w: disk full", store.ErrUnavailable)
	case "fail":
		return errors.New("no such table")
	case "slow":
		time.Sleep(10 * time.Millisecond)
	case "hang":
		slog.Info("hanging")
		<-ctx.Done()
	case "deadlock":
		select {}
	case "panic":
		panic("out of order")
	case "log":
		slog.Error("logged", "count", 3)
		fmt.Println("printed")
	}
	return nil
}

func (p *probe) Commit(ctx context.Context, changes []store.Change) ([]store.Result, error) {
	if p.commits.Add(1); changes[0].Namespace == "blab" {
		return nil, p.blab()
	}
	results := make([]store.Result, len(changes))
	for i, c := range changes {
		results[i] = store.Result{Outcome: store.Rejected, Reason: string(c.ID[:1])}
	}
	return results, obey(ctx, changes[0].Namespace)
}

func (p *probe) Workflows(ctx context.Context, q store.WorkflowQuery) ([]store.Workflow, error) {
	if order, ok := strings.CutPrefix(q.ID, "pings "); ok {
		p.pings.Store(order)
	}
	if q.ID == "blab" {
		return nil, p.blab()
	}
	started := strings.Join(append(os.Args, os.Environ()...), "\n")
	return []store.Workflow{{ID: strconv.Itoa(os.Getpid()), Version: p.commits.Load(), Data: []byte(started)}}, obey(ctx, q.ID)
}

func (p *probe) Ping(ctx context.Context) error {
	order, _ := p.pings.Load().(string)
	return obey(ctx, order)
}

func (*probe) Close() error { return nil }

// blab gives the URL away by every route that there is.
func (p *probe) blab() error {
	slog.Info("logged "+p.url, "url", p.url, slog.Group("nested", "url", p.url))
	fmt.Println("printed", p.url)
	return errors.New("cannot reach " + p.url)
}

func report(t *testing.T, s store.Store) store.Workflow {
	t.Helper()
	rows, err := s.Workflows(t.Context(), store.WorkflowQuery{})
	must(t, err)
	return rows[0]
}

func processOf(t *testing.T, pid string) *os.Process {
	t.Helper()
	n, err := strconv.Atoi(pid)
	must(t, err)
	p, err := os.FindProcess(n)
	must(t, err)
	return p
}

const hostPatience = 2 * time.Second

// playHost launches a probe, and prints its process ID for each line of input.
func playHost() {
	signal.Notify(make(chan os.Signal, 1), os.Interrupt, syscall.SIGTERM)
	p := self("probe", "")
	p.Patience = hostPatience
	s, err := rpc.LaunchStore(context.Background(), p)
	for err == nil {
		var rows []store.Workflow
		if rows, err = s.Workflows(context.Background(), store.WorkflowQuery{}); err == nil {
			fmt.Println(rows[0].ID)
			_, err = fmt.Scanln()
		}
	}
	fmt.Println(err)
	os.Exit(1)
}
