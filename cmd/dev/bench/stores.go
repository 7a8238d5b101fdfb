package main

import (
	"context"

	"github.com/reprise-engine/reprise/cmd/dev/testdb"
	"github.com/reprise-engine/reprise/plugins/mysql"
	"github.com/reprise-engine/reprise/plugins/postgres"
	"github.com/reprise-engine/reprise/plugins/sqlite"
	"github.com/reprise-engine/reprise/plugins/store"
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
