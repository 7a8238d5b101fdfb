// Package servertest tests the PostgreSQL and MySQL stores, which keep the same
// promises, against real servers.
package servertest

import (
	"context"
	"log/slog"
	"os"
	"strings"
	"testing"

	"github.com/reprise-engine/reprise/cmd/dev/testdb"
	"github.com/reprise-engine/reprise/plugins/mysql"
	"github.com/reprise-engine/reprise/plugins/postgres"
	"github.com/reprise-engine/reprise/plugins/rpc"
	"github.com/reprise-engine/reprise/plugins/store"
	"github.com/reprise-engine/reprise/plugins/storetest"
)

// TestMain lets the test binary play a plugin.
func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == "plugin" {
		rpc.ServeStore(openURL)
	}
	slog.SetDefault(slog.New(slog.DiscardHandler))
	os.Exit(m.Run())
}

func isPostgres(url string) bool { return strings.HasPrefix(url, "postgres") }

// openURL allows for the shared servers, which do not sync.
func openURL(ctx context.Context, url string) (store.Store, error) {
	return openStrictly(store.AllowUnsynced(ctx), url)
}

func openStrictly(ctx context.Context, url string) (store.Store, error) {
	if isPostgres(url) {
		return postgres.Open(ctx, url)
	}
	return mysql.Open(ctx, url)
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t testing.TB, url string) store.Store {
	t.Helper()
	s, err := openURL(t.Context(), url)
	must(t, err)
	t.Cleanup(func() { _ = s.Close() })
	return s
}

// each runs a test on an empty database of every kind.
func each(t *testing.T, test func(t *testing.T, url string)) {
	for _, kind := range testdb.Databases {
		t.Run(string(kind), func(t *testing.T) {
			t.Parallel()
			test(t, testdb.NewDatabase(t, kind))
		})
	}
}

func TestContract(t *testing.T) {
	each(t, func(t *testing.T, url string) {
		storetest.Run(t, func(t *testing.T) store.Store { return open(t, url) })
	})
}

func TestContractThroughAPlugin(t *testing.T) {
	self, err := os.Executable()
	must(t, err)
	each(t, func(t *testing.T, url string) {
		storetest.Run(t, func(t *testing.T) store.Store {
			s, err := rpc.LaunchStore(t.Context(), rpc.Plugin{Path: self, Args: []string{"plugin"}, URL: url})
			must(t, err)
			return s
		})
	})
}
