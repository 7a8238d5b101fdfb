package sqlbroker

import (
	"context"
	"database/sql"
	"database/sql/driver"

	"github.com/reprise-engine/reprise/plugins/internal/relay"
)

// poolSize leaves a connection each for a host's announcing, listening and health checks.
const poolSize = 3

func newPool(connector driver.Connector) *sql.DB {
	db := sql.OpenDB(boundedConnector{connector})
	db.SetMaxOpenConns(poolSize)
	db.SetMaxIdleConns(poolSize)
	return db
}

// A pool connects in the background with no deadline, and MySQL's driver limits only the
// dialling. Without this, one handshake that is never answered would block the pool for good.
type boundedConnector struct{ driver.Connector }

func (c boundedConnector) Connect(ctx context.Context) (driver.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, relay.Timeout)
	defer cancel()
	return c.Connector.Connect(ctx)
}
