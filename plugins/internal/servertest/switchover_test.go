package servertest

import (
	"context"
	"crypto/rand"
	"errors"
	"flag"
	neturl "net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/reprise-engine/reprise/cmd/dev/testdb"
	"github.com/reprise-engine/reprise/plugins/broker"
	"github.com/reprise-engine/reprise/plugins/sqlbroker"
	"github.com/reprise-engine/reprise/plugins/store"
)

var loadWrites = flag.Int("writes", 100, "how many writes a load makes before a switchover, and after it")

func TestSwitchoverUnderLoad(t *testing.T) {
	t.Parallel()
	// What is left running keeps its connections, and the data that it had.
	leaveRunning := func(*testdb.Server) {}
	for name, c := range map[string]struct {
		kind   testdb.Kind
		demote func(*testdb.Server)
		pooled bool
	}{
		"postgres is killed":               {kind: testdb.Postgres, demote: (*testdb.Server).Kill},
		"postgres is left running":         {kind: testdb.Postgres, demote: leaveRunning},
		"postgres is killed behind a pool": {kind: testdb.Postgres, demote: (*testdb.Server).Kill, pooled: true},
		"mysql is made read-only":          {kind: testdb.MySQL, demote: func(s *testdb.Server) { s.Exec("SET GLOBAL read_only = ON") }},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			primary, standby := testdb.StartWithStandby(t, c.kind)
			direct := primary.NewDatabase(t)
			if c.kind == testdb.MySQL { // The administrator could write to a read-only server.
				primary.Exec("CREATE USER app IDENTIFIED BY 'secret'", "GRANT SELECT, INSERT, UPDATE, DELETE, CREATE, INDEX ON *.* TO app")
				direct = edit(t, direct, func(u *neturl.URL) { u.User = neturl.UserPassword("app", "secret") })
			}
			url, move := movable(t, direct)
			if c.pooled {
				url = testdb.BehindPgBouncer(t, url)
			}
			l, before := startLoad(t, url), listen(t, url)
			l.advance(*loadWrites)

			c.demote(primary)
			standby.Promote(primary)
			move(standby.Address())
			// A host that starts now writes to the new primary at once.
			var late store.Store
			eventually(t, "a store opens", func() bool {
				var err error
				late, err = openURL(t.Context(), url)
				return err == nil
			})
			defer func() { _ = late.Close() }()
			commit(t, late, store.Applied, turn("late", 0))
			l.mu.Lock()
			l.acknowledged = append(l.acknowledged, "late")
			l.mu.Unlock()

			l.advance(*loadWrites)
			l.finish()
			after := listen(t, url)
			after.requireHears(t, before)
			before.requireHears(t, after)
		})
	}
}

// The user is the administrator, whom MySQL lets write to a read-only server.
func TestReadOnlyServerGivesNoAnswers(t *testing.T) {
	t.Parallel()
	for _, kind := range []testdb.Kind{testdb.Postgres, testdb.MySQL} {
		t.Run(string(kind), func(t *testing.T) {
			t.Parallel()
			server := testdb.Start(t, kind)
			url := server.NewDatabase(t)
			s, first := open(t, url), turn("w", 0)
			commit(t, s, store.Applied, first)

			set(t, url, "default_transaction_read_only", "read_only", "on")
			_, err := s.Workflows(t.Context(), store.WorkflowQuery{})
			if !errors.Is(err, store.ErrUnavailable) || !strings.Contains(err.Error(), "read-only") {
				t.Errorf("a read gave %v", err)
			}
			requireUnavailable(t, s, first)

			set(t, url, "default_transaction_read_only", "read_only", "off")
			commit(t, s, store.AlreadyApplied, first)
		})
	}
}

// set changes a setting of the whole server, and returns when sessions have it.
func set(t *testing.T, url, onPostgres, onMySQL, value string) {
	t.Helper()
	db := raw(t, url)
	defer func() { _ = db.Close() }()
	if !isPostgres(url) {
		exec(t, db, "SET GLOBAL "+onMySQL+" = "+value)
		return
	}
	exec(t, db, "ALTER SYSTEM SET "+onPostgres+" = '"+value+"'", "SELECT pg_reload_conf()")
	// The server takes a new connection only once it has signalled the sessions that it has.
	db.SetMaxIdleConns(0)
	eventually(t, "the setting holds", func() bool {
		return number(t, db, "SELECT (current_setting('"+onPostgres+"') = '"+value+"')::int") == 1
	})
}

// A listener is a broker that keeps listening, as a host's does.
type listener struct {
	broker.Broker
	last atomic.Value // the sender of a notice
}

func listen(t *testing.T, url string) *listener {
	b, err := sqlbroker.Open(t.Context(), url)
	must(t, err)
	l := &listener{Broker: b}
	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() {
		for ctx.Err() == nil {
			_ = b.Listen(ctx, func(n broker.Notice) { l.last.Store(n.From) })
			time.Sleep(20 * time.Millisecond)
		}
	})
	t.Cleanup(func() {
		cancel()
		running.Wait()
		_ = b.Close()
	})
	return l
}

func (l *listener) requireHears(t *testing.T, other *listener) {
	t.Helper()
	sender, failure := rand.Text(), ""
	eventually(t, "a notice crosses", func() bool {
		if err := other.Announce(t.Context(), broker.Notice{From: sender, Topics: []string{"topic"}}); err != nil && err.Error() != failure {
			failure = err.Error()
			t.Log(failure)
		}
		return l.last.Load() == sender
	})
}
