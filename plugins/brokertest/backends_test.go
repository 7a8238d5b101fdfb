package brokertest_test

import (
	"context"
	"log/slog"
	"net/url"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/reprise-engine/reprise/cmd/dev/testdb"
	"github.com/reprise-engine/reprise/plugins/broker"
	"github.com/reprise-engine/reprise/plugins/brokertest"
	"github.com/reprise-engine/reprise/plugins/redis"
	"github.com/reprise-engine/reprise/plugins/rpc"
	"github.com/reprise-engine/reprise/plugins/sqlbroker"
)

// TestMain lets the test binary play the plugin.
func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == "plugin" {
		rpc.ServeBroker(openDirectly)
	}
	os.Exit(m.Run())
}

func openDirectly(ctx context.Context, url string) (broker.Broker, error) {
	if strings.HasPrefix(url, "redis") {
		return redis.Open(ctx, url)
	}
	return sqlbroker.Open(ctx, url)
}

func openPlugin(ctx context.Context, url string, logger *slog.Logger) (broker.Broker, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	return rpc.LaunchBroker(ctx, rpc.Plugin{Path: self, Args: []string{"plugin"}, URL: url, Logger: logger})
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func parse(t *testing.T, address string) *url.URL {
	t.Helper()
	u, err := url.Parse(address)
	must(t, err)
	return u
}

// onEach runs a test for each kind of server, all at once: they mostly wait, and
// t.Parallel would allow only as many as there are cores.
func onEach(t *testing.T, kinds []testdb.Kind, test func(*testing.T, testdb.Kind)) {
	t.Parallel()
	var wg sync.WaitGroup
	for _, kind := range kinds {
		wg.Go(func() { t.Run(string(kind), func(t *testing.T) { test(t, kind) }) })
	}
	wg.Wait()
}

var (
	allKinds = append([]testdb.Kind{testdb.Redis}, testdb.Databases...)
	// programs leaves out the kind that differs only in how it reads SQL.
	programs = []testdb.Kind{testdb.Redis, testdb.Postgres, testdb.MySQL}
)

func TestContract(t *testing.T) {
	ways := map[string]func(context.Context, string) (broker.Broker, error){
		"direct": openDirectly,
		"plugin": func(ctx context.Context, url string) (broker.Broker, error) {
			return openPlugin(ctx, url, slog.New(slog.DiscardHandler))
		},
	}
	onEach(t, allKinds, func(t *testing.T, kind testdb.Kind) {
		url := testdb.NewDatabase(t, kind)
		if kind == testdb.Redis { // Other tests' records would be counted, and their clocks would retire these.
			url = testdb.Start(t, kind).NewDatabase(t)
		}
		for name, way := range ways {
			t.Run(name, func(t *testing.T) {
				open := func(t *testing.T) broker.Broker {
					b, err := way(t.Context(), url)
					must(t, err)
					return b
				}
				brokertest.Run(t, open)
				brokertest.RunShared(t, open)
			})
		}
	})
}
