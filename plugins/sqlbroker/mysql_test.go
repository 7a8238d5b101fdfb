package sqlbroker

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/reprise-engine/reprise/cmd/dev/testdb"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func onMySQL(t *testing.T, test func(t *testing.T, url string)) {
	for _, kind := range []testdb.Kind{testdb.MySQL, testdb.MySQLNoBackslashEscapes} {
		t.Run(string(kind), func(t *testing.T) {
			t.Parallel()
			test(t, testdb.NewDatabase(t, kind))
		})
	}
}

func connect(t *testing.T, url string) *mySQL {
	link, err := newMySQL(url)
	must(t, err)
	t.Cleanup(func() { _ = link.Close() })
	return link.(*mySQL)
}

const missed = "(missed)"

// follow starts a poller, and returns a function that polls once and checks what it heard.
func follow(t *testing.T, m *mySQL) (expect func(...string)) {
	var heard []string
	p := &poller{noticeTable: m.noticeTable, hear: func(payload []byte) {
		if payload == nil {
			payload = []byte(missed)
		}
		heard = append(heard, string(payload))
	}}
	expect = func(want ...string) {
		t.Helper()
		heard = nil
		_, err := p.poll(t.Context())
		must(t, err)
		if !slices.Equal(heard, want) {
			t.Fatalf("heard %q, want %q", heard, want)
		}
	}
	expect(missed)
	return expect
}

func TestHostsStartAtOnce(t *testing.T) {
	onMySQL(t, func(t *testing.T, url string) {
		var wg sync.WaitGroup
		for range 12 {
			m := connect(t, url)
			wg.Go(func() {
				if err := m.Ping(t.Context()); err != nil {
					t.Error(err)
				}
			})
		}
		wg.Wait()
		m := connect(t, url)
		expect := follow(t, m)
		must(t, m.Send(t.Context(), []byte("a")))
		expect("a")
	})
}

func TestNoticeDoesNotOvertakeOneThatIsCommitting(t *testing.T) {
	onMySQL(t, func(t *testing.T, url string) {
		m := connect(t, url)
		expect := follow(t, m)
		slow, err := m.db.BeginTx(t.Context(), nil)
		must(t, err)
		_, err = slow.Exec(fmt.Sprintf(insertNotice, "slow"))
		must(t, err)

		// It has to wait for the slow one, and so gives up. The server may still carry it out.
		impatient, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
		defer cancel()
		if _, err := m.insert(impatient, []byte("quick")); err == nil {
			t.Fatal("a later ID committed first")
		}
		expect()
		must(t, slow.Commit())
	})
}

func TestTableIsBoundedAndLaggardsAreTold(t *testing.T) {
	onMySQL(t, func(t *testing.T, url string) {
		m := connect(t, url)
		expect := follow(t, m)
		for range keptNotices + 3*pruneEvery {
			must(t, m.Send(t.Context(), []byte("a")))
		}
		var rows int
		must(t, m.db.QueryRow("SELECT COUNT(*) FROM reprise_notices").Scan(&rows))
		if rows < keptNotices || rows > keptNotices+pruneEvery {
			t.Errorf("the table has %d rows", rows)
		}
		expect(missed)
		must(t, m.Send(t.Context(), []byte("b")))
		expect("b")
	})
}

func TestTableMayBeEmptiedOrDropped(t *testing.T) {
	onMySQL(t, func(t *testing.T, url string) {
		m := connect(t, url)
		expect := follow(t, m)
		for _, statement := range []string{"TRUNCATE TABLE", "DROP TABLE", "DELETE FROM"} {
			for _, topic := range []string{"a", "b"} {
				must(t, m.Send(t.Context(), []byte(topic)))
				expect(topic)
			}
			_, err := m.db.Exec(statement + " reprise_notices")
			must(t, err)
			must(t, m.Send(t.Context(), []byte("unheard")))
			expect(missed)
		}
	})
}
