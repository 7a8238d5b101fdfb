package servertest

import (
	"errors"
	"testing"

	"github.com/reprise-engine/reprise/cmd/dev/testdb"
	"github.com/reprise-engine/reprise/plugins/store"
)

// warm returns a store behind a proxy, whose workflow "w" has version 2. From
// then on, a turn is one request to lock and read, and one to write and commit.
func warm(t *testing.T, url string) (store.Store, *proxy) {
	p := newProxy(t, url)
	s := open(t, p.url)
	t.Cleanup(p.resume)
	commit(t, s, store.Applied, turn("w", 0))
	commit(t, s, store.Applied, turn("w", 1))
	return s, p
}

func TestATurnTakesTwoRoundTrips(t *testing.T) {
	each(t, func(t *testing.T, url string) {
		s, p := warm(t, url)
		// A slow call is probed, which adds requests, so the best turn counts.
		fewest := 1000
		for version := range int64(5) {
			p.arm(0, cut)
			commit(t, s, store.Applied, turn("w", 2+version))
			fewest = min(fewest, len(p.sent()))
		}
		if fewest != 2 {
			t.Errorf("a turn took %d round trips", fewest)
		}
	})
}

func TestLostConnectionsAreRetried(t *testing.T) {
	each(t, func(t *testing.T, url string) {
		s, p := warm(t, url)
		struck := p.arm(1, cut)
		commit(t, s, store.Applied, turn("w", 2))
		<-struck
		must(t, s.Ping(t.Context()))
		struck = p.arm(1, cut)
		if events, err := s.Events(t.Context(), store.EventQuery{RunID: "w"}); err != nil || len(events) != 3 {
			t.Errorf("read %v and error %v, want 3 events", events, err)
		}
		<-struck
	})
}

func TestLostCommitIsResolvedByItsReceipt(t *testing.T) {
	each(t, func(t *testing.T, url string) {
		s, p := warm(t, url)
		p.arm(2, cut)
		results, err := s.Commit(t.Context(), []store.Change{turn("w", 2)})
		// MySQL answers statement by statement, and may see the break before COMMIT.
		if err != nil || !results[0].OK() || isPostgres(url) && results[0].Outcome != store.AlreadyApplied {
			t.Fatalf("got %v and error %v", results, err)
		}
		commit(t, s, store.Applied, turn("w", 3))
	})
}

func TestStalledWriterLosesItsLocks(t *testing.T) {
	each(t, func(t *testing.T, url string) {
		stalled, p := warm(t, url)
		other := open(t, url)
		struck, done := p.arm(1, stall), make(chan []store.Result, 1)
		go func() {
			results, _ := stalled.Commit(t.Context(), []store.Change{turn("w", 2)})
			done <- results
		}()
		<-struck
		// MySQL's first answer comes before the lock is taken.
		for db := raw(t, url); number(t, db, "SELECT count(*) FROM (SELECT 1 FROM reprise_workflows FOR UPDATE SKIP LOCKED) AS free") > 0; {
			if len(done) > 0 {
				t.Fatal("the writer did not stall")
			}
		}
		commit(t, other, store.Applied, turn("w", 2))
		p.resume()
		if results := <-done; len(results) != 1 || results[0].Outcome != store.WorkflowConflict {
			t.Errorf("the stalled writer got %v, want a conflict", results)
		}
	})
}

func requireUnavailable(t *testing.T, s store.Store, c store.Change) {
	t.Helper()
	_, commitErr := s.Commit(t.Context(), []store.Change{c})
	_, readErr := s.Workflows(t.Context(), store.WorkflowQuery{})
	for call, err := range map[string]error{"Commit": commitErr, "Workflows": readErr, "Ping": s.Ping(t.Context())} {
		if !errors.Is(err, store.ErrUnavailable) {
			t.Errorf("%s gave %v, want ErrUnavailable", call, err)
		}
	}
}

func TestSilentServerIsUnavailable(t *testing.T) {
	each(t, func(t *testing.T, url string) {
		s, p := warm(t, url)
		c := turn("w", 2)
		p.silent.Store(true)
		requireUnavailable(t, s, c)
		p.silent.Store(false)
		commit(t, s, store.Applied, c)
	})
}

func TestStoreOutlivesARestart(t *testing.T) {
	for _, kind := range []testdb.Kind{testdb.Postgres, testdb.MySQL} {
		t.Run(string(kind), func(t *testing.T) {
			t.Parallel()
			testdb.NewDatabase(t, kind) // skips unless servers are wanted
			server := testdb.Start(t, kind)
			url := server.NewDatabase(t)
			if isPostgres(url) {
				url += "&options=-c%20synchronous_commit%3Doff%20-c%20default_transaction_isolation%3Dserializable"
				raw(t, url, "ALTER SYSTEM SET wal_writer_delay = '10s'", "SELECT pg_reload_conf()")
			}
			s := open(t, url)
			first, second := turn("w", 0), turn("w", 1)
			commit(t, s, store.Applied, first)
			server.Kill()
			requireUnavailable(t, s, second)
			server.Restart()
			must(t, s.Ping(t.Context()))
			commit(t, s, store.AlreadyApplied, first)
			commit(t, s, store.Applied, second)
		})
	}
}
