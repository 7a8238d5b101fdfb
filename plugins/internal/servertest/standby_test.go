package servertest

import (
	"errors"
	"testing"

	"github.com/reprise-engine/reprise/cmd/dev/testdb"
	"github.com/reprise-engine/reprise/plugins/store"
)

// When its wait for a standby is cancelled, PostgreSQL shows a commit that a promotion would lose.
func TestCommitThatNoStandbyHasIsNotAcknowledged(t *testing.T) {
	t.Parallel()
	primary, standby := testdb.StartWithStandby(t, testdb.Postgres)
	// The server's only hint is a warning, which these settings would hide.
	url := primary.NewDatabase(t) + "&options=-c%20client_min_messages%3Derror"
	s, other, admin, change := open(t, url), open(t, url), raw(t, url), turn("w", 0)
	standby.Kill()

	// cancelled runs a call, and cancels each of its waits.
	cancelled := func(what string, call func() error) {
		done := make(chan error, 1)
		go func() { done <- call() }()
		eventually(t, what+" ends", func() bool {
			exec(t, admin, "SELECT pg_cancel_backend(pid) FROM pg_stat_activity WHERE wait_event = 'SyncRep'")
			return len(done) > 0
		})
		if err := <-done; !errors.Is(err, store.ErrUnavailable) {
			t.Errorf("%s gave %v, want ErrUnavailable", what, err)
		}
	}
	send := func(s store.Store, c store.Change) func() error {
		return func() error {
			_, err := s.Commit(t.Context(), []store.Change{c})
			return err
		}
	}
	cancelled("the commit", send(s, change))
	if number(t, admin, "SELECT count(*) FROM reprise_workflows") != 1 {
		t.Fatal("the commit is not visible")
	}
	cancelled("its repeat", send(other, change))
	cancelled("a conflict with it", send(other, turn("w", 0)))
	cancelled("a read", func() error {
		_, err := other.Workflows(t.Context(), store.WorkflowQuery{})
		return err
	})
	cancelled("a count", func() error {
		_, err := other.CountTasks(t.Context(), store.TaskQuery{})
		return err
	})

	standby.Restart()
	commit(t, other, store.AlreadyApplied, change)
}
