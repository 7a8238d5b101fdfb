package host_test

import (
	"flag"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"github.com/reprise-engine/reprise/plugins/broker"
	"github.com/reprise-engine/reprise/plugins/memory"
	"github.com/reprise-engine/reprise/plugins/mysql"
	"github.com/reprise-engine/reprise/plugins/postgres"
	"github.com/reprise-engine/reprise/plugins/redis"
	"github.com/reprise-engine/reprise/plugins/rpc"
	"github.com/reprise-engine/reprise/plugins/sqlbroker"
	"github.com/reprise-engine/reprise/plugins/sqlite"
	"github.com/reprise-engine/reprise/plugins/store"
	"github.com/reprise-engine/reprise/plugins/testdb"
)

var storeName = flag.String("store", "sqlite", "the suite's store: sqlite, bolt, postgres, mysql, mysql-no-backslash or mariadb")

// openBackends returns an empty store, and a broker. Between them the stores try every broker.
func openBackends(t *testing.T) (store.Store, broker.Broker) {
	ctx := t.Context()
	var s store.Store
	var err error
	openBroker, brokerURL := memory.Open, "memory"
	switch kind := testdb.Kind(*storeName); kind {
	case "sqlite":
		s, err = sqlite.Open(ctx, "sqlite:"+filepath.Join(t.TempDir(), "reprise.db"))
	case "bolt":
		var path string
		if path, err = boltPlugin(); err == nil {
			s, err = rpc.LaunchStore(ctx, rpc.Plugin{Path: path, URL: "bolt:" + filepath.Join(t.TempDir(), "reprise.bolt")})
		}
	case testdb.Postgres:
		openBroker, brokerURL = sqlbroker.Open, testdb.NewDatabase(t, kind)
		s, err = postgres.Open(ctx, brokerURL)
	case testdb.MySQL, testdb.MySQLNoBackslashEscapes:
		openBroker, brokerURL = sqlbroker.Open, testdb.NewDatabase(t, kind)
		s, err = mysql.Open(ctx, brokerURL)
	case testdb.MariaDB:
		openBroker, brokerURL = redis.Open, testdb.NewDatabase(t, testdb.Redis)
		s, err = mysql.Open(ctx, testdb.NewDatabase(t, kind))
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
	return s, b
}

var boltPlugin = sync.OnceValues(func() (string, error) {
	path := filepath.Join(compileCache, "reprise-store-bolt")
	return path, exec.Command("go", "build", "-C", "../examples/boltstore", "-o", path).Run()
})
