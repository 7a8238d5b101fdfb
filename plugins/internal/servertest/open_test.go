package servertest

import (
	"errors"
	"fmt"
	neturl "net/url"
	"strings"
	"sync"
	"testing"

	"github.com/reprise-engine/reprise/cmd/dev/testdb"
	"github.com/reprise-engine/reprise/plugins/store"
	"github.com/reprise-engine/reprise/schema"
)

func TestFailuresToOpenSayWhatToDo(t *testing.T) {
	each(t, func(t *testing.T, url string) {
		p := newProxy(t, url)
		p.down.Store(true)
		for want, bad := range map[string]string{
			"CREATE DATABASE":             edit(t, url, func(u *neturl.URL) { u.Path += "_missing" }),
			"check the user and password": edit(t, url, func(u *neturl.URL) { u.User = neturl.UserPassword(u.User.Username(), "wrong/Secret") }),
			"the server is running":       p.url,
		} {
			u, err := neturl.Parse(bad)
			must(t, err)
			password, _ := u.User.Password()
			_, err = openURL(t.Context(), bad)
			if err == nil || !strings.Contains(err.Error(), want) || errors.Is(err, store.ErrUnavailable) != (bad == p.url) {
				t.Errorf("got %v, want %q", err, want)
			}
			// The end of a password reads the same whether or not it is escaped.
			if strings.Contains(fmt.Sprintf("%+v", err), password[len(password)-6:]) {
				t.Errorf("the password is in %v", err)
			}
		}
	})
}

// MySQL makes itself a certificate, which no known authority has signed.
func TestMySQLOverTLS(t *testing.T) {
	url := testdb.NewDatabase(t, testdb.MySQL)
	with := func(query string) string { return edit(t, url, func(u *neturl.URL) { u.RawQuery = query }) }
	for query, encrypted := range map[string]bool{"": true, "ssl-mode=REQUIRED": true, "ssl-mode=DISABLED": false} {
		var name, cipher string
		must(t, raw(t, with(query)).QueryRow("SHOW STATUS LIKE 'Ssl_cipher'").Scan(&name, &cipher))
		if (cipher != "") != encrypted {
			t.Errorf("%q: the cipher is %q", query, cipher)
		}
	}
	for _, query := range []string{"ssl-mode=VERIFY_CA", "tls=true"} {
		if _, err := openURL(t.Context(), with(query)); err == nil || !strings.Contains(err.Error(), "not trusted") {
			t.Errorf("%s: got %v", query, err)
		}
	}
}

func requireWholeSchema(t *testing.T, url string) {
	t.Helper()
	indexes := "SELECT count(DISTINCT table_name, index_name) FROM information_schema.statistics WHERE table_schema = database()"
	if isPostgres(url) {
		indexes = "SELECT count(*) FROM pg_indexes WHERE schemaname = current_schema()"
	}
	db := raw(t, url)
	if n, versions := number(t, db, indexes), number(t, db, "SELECT count(*) FROM reprise_migrations"); n != 10+11 || versions != 2 {
		t.Errorf("there are %d keys and indexes, and %d versions", n, versions)
	}
}

func TestManyMigrateAtOnce(t *testing.T) {
	each(t, func(t *testing.T, url string) {
		var wg sync.WaitGroup
		for range 6 {
			wg.Go(func() {
				s, err := openURL(t.Context(), url)
				if err == nil {
					err = s.Close()
				}
				if err != nil {
					t.Error(err)
				}
			})
		}
		wg.Wait()
		requireWholeSchema(t, url)

		raw(t, url, "INSERT INTO reprise_migrations VALUES (999)")
		if _, err := openURL(t.Context(), url); !errors.As(err, new(*schema.NewerError)) {
			t.Errorf("got %v, want a NewerError", err)
		}
	})
}

// Each host gets one request further than the last, and starts from what the
// last left behind.
func TestMigrationSurvivesAKillAtEveryStatement(t *testing.T) {
	each(t, func(t *testing.T, url string) {
		for n := 1; ; n++ {
			p := newProxy(t, url)
			p.arm(n, kill)
			s, err := openURL(t.Context(), p.url)
			if err == nil {
				must(t, s.Close())
				if n < 10+11 {
					t.Errorf("only %d hosts were killed", n-1)
				}
				break
			}
			if !p.down.Load() {
				t.Fatalf("after a kill at request %d: %v", n-1, err)
			}
		}
		requireWholeSchema(t, url)
		commit(t, open(t, url), store.Applied, turn("w", 0))
	})
}

func TestPingSaysWhyALiveServerCannotServe(t *testing.T) {
	wantPing := func(t *testing.T, s store.Store, want string) {
		t.Helper()
		if err := s.Ping(t.Context()); !errors.Is(err, store.ErrUnavailable) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	each(t, func(t *testing.T, url string) {
		s := open(t, url)
		must(t, s.Ping(t.Context()))
		if isPostgres(url) {
			readOnly := edit(t, url, func(u *neturl.URL) { u.RawQuery += "&options=-c%20default_transaction_read_only%3Don" })
			reader, err := openURL(schema.WithMode(t.Context(), schema.AsIs), readOnly)
			must(t, err)
			defer func() { _ = reader.Close() }()
			wantPing(t, reader, "read-only")
		}
		raw(t, url, "DROP TABLE reprise_migrations", "DROP TABLE reprise_runs")
		wantPing(t, s, "tables are gone")
		if _, err := s.Runs(t.Context(), store.RunQuery{Namespace: "default"}); !errors.Is(err, store.ErrUnavailable) {
			t.Errorf("a read gave %v", err)
		}
	})
}
