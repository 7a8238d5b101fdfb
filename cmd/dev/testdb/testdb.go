// Package testdb gives tests real PostgreSQL, MySQL, MariaDB and Redis servers.
package testdb

import (
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/reprise-engine/reprise/cmd/dev/testtools"
)

// Kind is a server program in one configuration.
type Kind string

// The kinds of server.
const (
	Postgres                Kind = "postgres"
	MySQL                   Kind = "mysql"
	MySQLNoBackslashEscapes Kind = "mysql-no-backslash"
	MySQLBinaryLog          Kind = "mysql-binlog"
	MariaDB                 Kind = "mariadb"
	Redis                   Kind = "redis"
)

// Databases are the kinds of shared server that a host runs on. MariaDB is only read.
var Databases = []Kind{Postgres, MySQL, MySQLNoBackslashEscapes}

// Variable names the environment variable that holds the URL of the kind's shared server.
func (k Kind) Variable() string {
	return "REPRISE_TEST_" + strings.ToUpper(strings.ReplaceAll(string(k), "-", "_"))
}

// NewDatabase returns the URL of an empty database on the shared server that the
// environment names, and drops it after the test. For Redis it returns the server's URL.
// Without such a server it skips the test.
func NewDatabase(t testing.TB, kind Kind) string {
	t.Helper()
	testtools.Long(t, "database servers")
	server := os.Getenv(kind.Variable())
	if server == "" {
		t.Skipf("%s is not set: run `make test-all`", kind.Variable())
	}
	if kind == Redis {
		return server
	}
	name, url, err := createDatabase(kind, server)
	if err != nil {
		t.Fatalf("creating a database on %s: %v", kind, err)
	}
	t.Cleanup(func() {
		if err := dropDatabase(kind, server, name); err != nil {
			t.Errorf("dropping %s on %s: %v", name, kind, err)
		}
	})
	return url
}

// Server is a server that belongs to one test, which may therefore kill it.
// Kill and Restart may be called from any goroutine; they report trouble with t.Errorf.
type Server struct {
	t        testing.TB
	instance *Instance
}

// Start starts a server with ordinary durability, and removes it after the test.
// It skips the test if the program is not installed, or does not start. The server gets args after its usual arguments.
func Start(t testing.TB, kind Kind, args ...string) *Server {
	t.Helper()
	return StartIn(t, kind, "", args...)
}

// StartIn is Start with the server's files below a folder, which every user must be able to enter.
func StartIn(t testing.TB, kind Kind, dir string, args ...string) *Server {
	t.Helper()
	testtools.Long(t, "database servers")
	instance, err := launch(kind, true, dir, args...)
	if errors.Is(err, ErrNotInstalled) {
		t.Skip(err)
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := instance.Close(); err != nil {
			t.Error(err)
		}
	})
	return &Server{t: t, instance: instance}
}

// NewDatabase returns the URL of an empty database, which lasts as long as the server.
// For Redis it returns the server's URL.
func (s *Server) NewDatabase(t testing.TB) string {
	t.Helper()
	url, err := s.instance.NewDatabase()
	if err != nil {
		t.Fatalf("creating a database on %s: %v", s.instance.kind, err)
	}
	return url
}

// Kill ends all the server's processes with SIGKILL.
func (s *Server) Kill() { s.instance.kill() }

// Restart starts the server again with the same port and data, and returns when it
// serves. A server that still runs is killed first.
func (s *Server) Restart() {
	s.t.Helper()
	if err := s.instance.restart(); err != nil {
		s.t.Errorf("restarting: %v", err)
	}
}
