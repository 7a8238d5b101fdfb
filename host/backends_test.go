package host_test

import (
	"flag"
	"path/filepath"
	"testing"

	"github.com/reprise-engine/reprise/cmd/dev/harness"
	"github.com/reprise-engine/reprise/cmd/dev/testdb"
	"github.com/reprise-engine/reprise/host/internal/memstore"
	"github.com/reprise-engine/reprise/plugins/broker"
	"github.com/reprise-engine/reprise/plugins/memory"
	"github.com/reprise-engine/reprise/plugins/mysql"
	"github.com/reprise-engine/reprise/plugins/postgres"
	"github.com/reprise-engine/reprise/plugins/redis"
	"github.com/reprise-engine/reprise/plugins/rpc"
	"github.com/reprise-engine/reprise/plugins/sqlbroker"
	"github.com/reprise-engine/reprise/plugins/sqlite"
	"github.com/reprise-engine/reprise/plugins/store"
)

var storeName = flag.String("store", "memory",
	"the suite's store: memory, sqlite, bolt, postgres, mysql or mysql-no-backslash")

// onMainStore reports whether the suite has the cases too that do not depend on the store.
func onMainStore() bool { return *storeName == "memory" || *storeName == "sqlite" }

// openBackends returns an empty store, a broker, and the store's URL if it is on
// a server. Between them the stores try every broker.
func openBackends(t *testing.T) (s store.Store, _ broker.Broker, storeURL string) {
	ctx := store.AllowUnsynced(t.Context())
	var err error
	openBroker, brokerURL := memory.Open, "memory"
	switch kind := testdb.Kind(*storeName); kind {
	case "memory":
		s = memstore.New()
	case "sqlite":
		s, err = sqlite.Open(ctx, "sqlite:"+filepath.Join(t.TempDir(), "reprise.db"))
	case "bolt":
		var path string
		if path, err = boltPlugin(); err == nil {
			s, err = rpc.LaunchStore(ctx, rpc.Plugin{Path: path, URL: "bolt:" + filepath.Join(t.TempDir(), "reprise.bolt")})
		}
	case testdb.Postgres:
		storeURL = testdb.NewDatabase(t, kind)
		openBroker, brokerURL = sqlbroker.Open, storeURL
		s, err = postgres.Open(ctx, storeURL)
	case testdb.MySQL:
		storeURL = testdb.NewDatabase(t, kind)
		openBroker, brokerURL = sqlbroker.Open, storeURL
		s, err = mysql.Open(ctx, storeURL)
	case testdb.MySQLNoBackslashEscapes:
		openBroker, brokerURL = redis.Open, testdb.NewDatabase(t, testdb.Redis)
		storeURL = testdb.NewDatabase(t, kind)
		s, err = mysql.Open(ctx, storeURL)
	default:
		t.Fatalf("there is no store %q", kind)
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.Close() })
	b, err := openBroker(ctx, brokerURL)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = b.Close() })
	return s, b, storeURL
}

var boltPlugin = harness.Program("examples/boltstore")
