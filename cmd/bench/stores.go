package main

import (
	"context"

	"github.com/reprise-engine/reprise/plugins/mysql"
	"github.com/reprise-engine/reprise/plugins/postgres"
	"github.com/reprise-engine/reprise/plugins/sqlite"
	"github.com/reprise-engine/reprise/plugins/store"
	"github.com/reprise-engine/reprise/plugins/testdb"
)

// stores are the values of -store.
var stores = map[string]struct {
	// server is empty for a store that needs none.
	server testdb.Kind
	open   func(ctx context.Context, url string) (store.Store, error)
}{
	"sqlite":   {"", sqlite.Open},
	"postgres": {testdb.Postgres, postgres.Open},
	"mysql":    {testdb.MySQL, mysql.Open},
	"mariadb":  {testdb.MariaDB, mysql.Open},
}

// A storeWorkload sets up hosts of its own, on the store that -store names.
type storeWorkload struct {
	name, defaultStore string
	// onRequest is set for one that is too slow to run unless -only names it.
	onRequest bool
	measure   func(context.Context, *site) (result, error)
}

var storeWorkloads = []storeWorkload{
	{name: "hosts", defaultStore: "postgres", measure: measureHosts},
	{name: "delivery", defaultStore: "sqlite", measure: measureDelivery},
	{name: "wake", defaultStore: "sqlite", measure: measureWake},
	{name: "replay", defaultStore: "sqlite", measure: measureReplay},
	{name: "full-store", defaultStore: "sqlite", onRequest: true, measure: measureFullStore},
	{name: "filters", defaultStore: "sqlite", onRequest: true, measure: measureFilters},
}
