package hosting

import (
	"context"
	"fmt"
	"maps"
	"os"
	"runtime/debug"
	"slices"

	"github.com/reprise-engine/reprise/plugins/broker"
	"github.com/reprise-engine/reprise/plugins/memory"
	"github.com/reprise-engine/reprise/plugins/mysql"
	"github.com/reprise-engine/reprise/plugins/postgres"
	"github.com/reprise-engine/reprise/plugins/redis"
	"github.com/reprise-engine/reprise/plugins/rpc"
	"github.com/reprise-engine/reprise/plugins/sqlbroker"
	"github.com/reprise-engine/reprise/plugins/sqlite"
	"github.com/reprise-engine/reprise/plugins/store"
	"github.com/reprise-engine/reprise/schema"
)

// The built-in backends, by the scheme of their URLs. No name is in both tables.
var (
	stores = map[string]func(context.Context, string) (store.Store, error){
		"sqlite":   sqlite.Open,
		"postgres": postgres.Open, "postgresql": postgres.Open,
		"mysql": mysql.Open, "mariadb": mysql.Open,
	}
	brokers = map[string]func(context.Context, string) (broker.Broker, error){
		"memory":  memory.Open,
		sqlBroker: sqlbroker.Open,
		"redis":   redis.Open, "rediss": redis.Open,
	}
)

// ServePlugin is what `reprise plugin serve NAME` does. It returns only if there is no such backend.
func ServePlugin(name string, mode schema.Mode, allowUnsynced bool) error {
	if open, ok := stores[name]; ok {
		// A store keeps next to nothing, but large rows leave much garbage. The limit is soft.
		if os.Getenv("GOMEMLIMIT") == "" {
			debug.SetMemoryLimit(128 << 20)
		}
		// By default so small a heap is collected every few commits.
		if os.Getenv("GOGC") == "" {
			debug.SetGCPercent(400)
		}
		rpc.ServeStore(func(ctx context.Context, url string) (store.Store, error) {
			if allowUnsynced {
				ctx = store.AllowUnsynced(ctx)
			}
			return open(schema.WithMode(ctx, mode), url)
		})
	}
	if open, ok := brokers[name]; ok {
		rpc.ServeBroker(open)
	}
	return fmt.Errorf("there is no built-in plugin %q", name)
}

// builtIn returns the schemes of one kind of backend, in order.
func builtIn(kind string) []string {
	if kind == storeKind {
		return slices.Sorted(maps.Keys(stores))
	}
	return slices.Sorted(maps.Keys(brokers))
}

// sqlBroker is the broker that works through the store's own database.
const sqlBroker = "sql"

// defaultBroker is for a store that the user gave no broker with.
func defaultBroker(storeURL string) string {
	if slices.Contains([]string{"postgres", "postgresql", "mysql", "mariadb"}, schemeOf(storeURL)) {
		return sqlBroker
	}
	return "memory"
}

// InMode tells a built-in store what it may migrate. The protocol cannot tell another.
func InMode(plugin rpc.Plugin, mode schema.Mode) rpc.Plugin {
	if stores[schemeOf(plugin.URL)] != nil {
		plugin.Args = append(slices.Clone(plugin.Args), "--schema="+string(mode))
	}
	return plugin
}
