package testdb

import (
	"context"
	"database/sql"
	"fmt"
	"os"
	"os/exec"
	"testing"
)

// StartWithStandby starts a server and another that follows it. On PostgreSQL the standby is synchronous.
// On MySQL it is a read-only replica.
func StartWithStandby(t testing.TB, kind Kind) (primary, standby *Server) {
	t.Helper()
	primary = Start(t, kind)
	primary.Kill()
	from := primary.instance
	in := &Instance{kind: kind, programs: from.programs, durable: true, dir: from.dir + "-standby", password: from.password, owner: from.owner}
	standby = &Server{t: t, instance: in}
	t.Cleanup(func() { _ = in.Close() })
	if out, err := exec.Command("cp", "-a", from.dir, in.dir).CombinedOutput(); err != nil {
		t.Fatalf("copying the primary: %v: %s", err, out)
	}

	var err error
	if kind == Postgres {
		from.addArguments("-c", "synchronous_standby_names=*")
		in.addArguments("-c", fmt.Sprintf("primary_conninfo=host=127.0.0.1 port=%d user=%s password='%s'", from.port, userName, from.password))
		err = os.WriteFile(in.path("data/standby.signal"), nil, 0o644)
	} else {
		from.addArguments("--log-bin=binlog", "--server-id=1")
		in.addArguments("--server-id=2", "--read-only")
		err = os.Remove(in.path("data/auto.cnf")) // It holds the server's UUID.
	}
	primary.Restart()
	if err == nil {
		err = in.serveOnFreePort()
	}
	if err != nil {
		t.Fatalf("starting the standby: %v", err)
	}
	if kind != Postgres {
		standby.Exec(fmt.Sprintf("CHANGE REPLICATION SOURCE TO SOURCE_HOST = '127.0.0.1', SOURCE_PORT = %d, "+
			"SOURCE_USER = '%s', SOURCE_PASSWORD = '%s', GET_SOURCE_PUBLIC_KEY = 1", from.port, userName, from.password), "START REPLICA")
	}
	return primary, standby
}

func (in *Instance) addArguments(more ...string) {
	in.arguments = func() []string { return append(in.serverArguments(), more...) }
}

// Promote makes a standby take writes. On MySQL it first catches up with its primary, which must still run.
func (s *Server) Promote(primary *Server) {
	s.t.Helper()
	if s.instance.kind == Postgres {
		s.Exec("SELECT pg_promote()")
		return
	}
	var file, position, unused string
	err := administer(MySQL, primary.instance.URL(), func(ctx context.Context, db *sql.DB) error {
		return db.QueryRowContext(ctx, "SHOW BINARY LOG STATUS").Scan(&file, &position, &unused, &unused, &unused)
	})
	if err != nil {
		s.t.Fatal(err)
	}
	s.Exec(fmt.Sprintf("DO SOURCE_POS_WAIT('%s', %s)", file, position), "STOP REPLICA", "SET GLOBAL read_only = OFF")
}

// Address is the server's host and port.
func (s *Server) Address() string { return s.instance.address() }

// Exec runs statements as the server's administrator.
func (s *Server) Exec(statements ...string) {
	s.t.Helper()
	err := administer(s.instance.kind, s.instance.URL(), func(ctx context.Context, db *sql.DB) error {
		for _, statement := range statements {
			if _, err := db.ExecContext(ctx, statement); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		s.t.Fatal(err)
	}
}

// RestartWith is Restart with further arguments for the server.
func (s *Server) RestartWith(arguments ...string) {
	s.t.Helper()
	s.instance.addArguments(arguments...)
	s.Restart()
}
