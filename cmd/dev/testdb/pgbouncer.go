package testdb

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"testing"
)

// All else is left at its default. Debian's file sets auth_type so too.
const pgBouncerSettings = `[databases]
* = host=%s port=%s
[pgbouncer]
pool_mode = transaction
listen_addr = 127.0.0.1
listen_port = %d
unix_socket_dir =
auth_type = md5
auth_file = users
`

// BehindPgBouncer starts PgBouncer in transaction mode for one test, and returns the URL at which it
// serves a PostgreSQL database. It skips the test if the program is not installed.
func BehindPgBouncer(t testing.TB, database string) string {
	t.Helper()
	found := candidates("pgbouncer")
	if len(found) == 0 {
		t.Skipf("pgbouncer is %v: install it from Debian", ErrNotInstalled)
	}
	u, err := url.Parse(database)
	if err != nil {
		t.Fatal("the database's URL does not parse")
	}
	in := &Instance{kind: Postgres, programs: programs{server: found[0]}}
	in.password, _ = u.User.Password()
	if in.dir, err = os.MkdirTemp("", "reprise-pgbouncer-"); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = in.Close() })
	in.arguments = func() []string {
		// If this fails, PgBouncer says that it has no settings.
		_ = os.WriteFile(in.path("pgbouncer.ini"), fmt.Appendf(nil, pgBouncerSettings, u.Hostname(), u.Port(), in.port), 0o644)
		return []string{"pgbouncer.ini"}
	}
	err = os.WriteFile(in.path("users"), fmt.Appendf(nil, "%q %q\n", u.User.Username(), in.password), 0o600)
	if err == nil && os.Geteuid() == 0 { // It refuses to run as root.
		in.owner, err = giveToNobody(in.dir, in.path("users"))
	}
	if err = errors.Join(err, in.serveOnFreePort()); err != nil {
		t.Fatalf("starting PgBouncer: %v", err)
	}
	u.Host = in.address()
	return u.String()
}
