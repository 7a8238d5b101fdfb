package servertest

import (
	"context"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/reprise-engine/reprise/cmd/dev/testdb"
	"github.com/reprise-engine/reprise/plugins/store"
)

// One host commits while the redo log is held, others look for that commit, and then the database is killed.
func TestNoHostSeesACommitThatIsThenLost(t *testing.T) {
	change := turn("w", 0)
	change.Runs = []store.Run{{ID: "w"}}
	change.Messages = []store.Message{{WorkflowID: "w", Seq: 1}}
	looks := map[string]func(context.Context, store.Store) bool{
		"a repeat": func(ctx context.Context, s store.Store) bool {
			results, err := s.Commit(ctx, []store.Change{change})
			return err == nil && results[0].OK()
		},
		"a conflict": func(ctx context.Context, s store.Store) bool {
			results, err := s.Commit(ctx, []store.Change{turn("w", 0)})
			return err == nil && results[0].Outcome == store.WorkflowConflict
		},
		"a read": func(ctx context.Context, s store.Store) bool {
			rows, _ := s.Workflows(ctx, store.WorkflowQuery{})
			return len(rows) > 0
		},
		"a search": func(ctx context.Context, s store.Store) bool {
			rows, _ := s.Runs(ctx, store.RunQuery{})
			return len(rows) > 0
		},
		"a count": func(ctx context.Context, s store.Store) bool {
			n, _ := s.CountMessages(ctx, store.MessageQuery{WorkflowID: "w"})
			return n > 0
		},
	}
	const waiting = `SELECT count(*) + (SELECT count(DISTINCT requesting_thread_id) FROM performance_schema.data_lock_waits)
		FROM information_schema.processlist WHERE state = 'User lock'`
	// With a binary log, a commit stops before it can be seen.
	for kind, held := range map[testdb.Kind]string{
		testdb.MySQL:          "SELECT count(*) FROM reprise_workflows",
		testdb.MySQLBinaryLog: "SELECT count(*) FROM information_schema.processlist WHERE state = 'waiting for handler commit'",
	} {
		t.Run(string(kind), func(t *testing.T) {
			t.Parallel()
			server := testdb.Start(t, kind, testdb.NameThreads)
			url := server.NewDatabase(t)
			writer, db, hosts := open(t, url), raw(t, url), map[string]store.Store{}
			for name := range looks {
				hosts[name] = open(t, url)
			}

			server.HoldRedo()
			defer server.Kill()
			var calls sync.WaitGroup
			calls.Go(func() { _, _ = writer.Commit(t.Context(), []store.Change{change}) })
			for number(t, db, held) == 0 {
				continue
			}
			var answered atomic.Int64
			seen := make(chan string, len(looks))
			for name, look := range looks {
				calls.Go(func() {
					if look(t.Context(), hosts[name]) {
						seen <- name
					}
					answered.Add(1)
				})
			}
			for int(answered.Load())+number(t, db, waiting) < len(looks) {
				continue
			}
			server.Kill()
			calls.Wait()
			close(seen)

			server.Restart()
			if len(readData(t, writer.Workflows, store.WorkflowQuery{})) > 0 {
				t.Fatal("the commit outlived the kill, so its redo was not held")
			}
			for name := range seen {
				t.Errorf("%s showed the commit, which is now lost", name)
			}
		})
	}
}
