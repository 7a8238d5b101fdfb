package sqlbroker

import (
	"context"
	"database/sql"
	"database/sql/driver"

	"github.com/reprise-engine/reprise/plugins/internal/primary"
	"github.com/reprise-engine/reprise/plugins/internal/relay"
)

const (
	// noticeConnections leaves one each for a host's announcing, listening and health checks.
	noticeConnections = 3
	// recordConnections are a pool apart, so that no notice queues behind the workers' polls.
	recordConnections = 4
)

func newPool(connector *primary.Connector, size int) *sql.DB {
	return connector.Pool(boundedConnector{connector}, size)
}

// A pool connects in the background with no deadline, and MySQL's driver limits only the
// dialling. Without this, one handshake that is never answered would block the pool for good.
type boundedConnector struct{ driver.Connector }

func (c boundedConnector) Connect(ctx context.Context) (driver.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, relay.Timeout)
	defer cancel()
	return c.Connector.Connect(ctx)
}
