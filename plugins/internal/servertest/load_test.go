package servertest

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/reprise-engine/reprise/plugins/store"
)

// eventually waits for what takes a moment. Its limit only ends a test that has failed.
func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	for limit := time.Now().Add(time.Minute + time.Duration(*loadWrites)*20*time.Millisecond); !done(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(limit) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// A load starts workflows through one store, and reads the latest through another, which never writes.
// Either may be unavailable, but no read may miss what was acknowledged before it.
type load struct {
	t              *testing.T
	writer, reader store.Store
	stop           func()
	reads          atomic.Int64

	mu           sync.Mutex
	acknowledged []string
}

func startLoad(t *testing.T, url string) *load {
	l := &load{t: t, writer: open(t, url), reader: open(t, url)}
	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	l.stop = func() {
		cancel()
		running.Wait()
	}
	t.Cleanup(l.stop)
	for i := range 4 {
		running.Go(func() { l.write(ctx, i) })
		running.Go(func() { l.read(ctx) })
	}
	return l
}

func (l *load) write(ctx context.Context, writer int) {
	for n := 0; ctx.Err() == nil; n++ {
		change := turn(fmt.Sprint(writer, "-", n), 0)
		results, err := l.writer.Commit(ctx, []store.Change{change})
		for l.mayRetry(ctx, err) {
			results, err = l.writer.Commit(ctx, []store.Change{change})
		}
		if err != nil {
			return
		}
		if !results[0].OK() {
			l.t.Errorf("%s: got %+v", change.Workflow.ID, results[0])
			return
		}
		l.mu.Lock()
		l.acknowledged = append(l.acknowledged, change.Workflow.ID)
		l.mu.Unlock()
	}
}

func (l *load) read(ctx context.Context) {
	for ; ctx.Err() == nil; time.Sleep(time.Millisecond) {
		ids := l.written()
		if len(ids) == 0 {
			continue
		}
		id := ids[len(ids)-1]
		events, err := l.reader.Events(ctx, store.EventQuery{RunID: id})
		switch {
		case l.mayRetry(ctx, err):
		case err != nil:
			return
		case len(events) != 1:
			l.t.Errorf("%s was acknowledged, and a later read missed it", id)
			return
		default:
			l.reads.Add(1)
		}
	}
}

// mayRetry pauses after an outage, and fails the test for any other error.
func (l *load) mayRetry(ctx context.Context, err error) bool {
	if err == nil || ctx.Err() != nil {
		return false
	}
	if !errors.Is(err, store.ErrUnavailable) {
		l.t.Errorf("got %v, want only ErrUnavailable", err)
		return false
	}
	time.Sleep(20 * time.Millisecond)
	return true
}

func (l *load) written() []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.acknowledged
}

// advance waits for n more writes, and then for n more reads.
func (l *load) advance(n int) {
	l.t.Helper()
	writes := len(l.written()) + n
	eventually(l.t, "writes go on", func() bool { return l.t.Failed() || len(l.written()) >= writes })
	reads := l.reads.Load() + int64(n)
	eventually(l.t, "reads go on", func() bool { return l.t.Failed() || l.reads.Load() >= reads })
}

// finish stops the load, and looks for every acknowledged write through both stores.
func (l *load) finish() {
	l.t.Helper()
	l.stop()
	for _, s := range []store.Store{l.writer, l.reader} {
		rows, err := s.Workflows(l.t.Context(), store.WorkflowQuery{Limit: 2 * len(l.written())})
		must(l.t, err)
		found := map[string]bool{}
		for _, row := range rows {
			found[row.ID] = true
		}
		for _, id := range l.written() {
			if !found[id] {
				l.t.Fatalf("%s was acknowledged, and is gone", id)
			}
		}
	}
	l.t.Logf("%d writes and %d reads", len(l.written()), l.reads.Load())
}
