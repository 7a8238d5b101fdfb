// Package sqlbroker is the broker that needs only the store's database: LISTEN and NOTIFY on
// PostgreSQL, and a small table that is polled on MySQL and behind a pooler.
// Records have a table of their own on each.
package sqlbroker

import (
	"context"
	"errors"
	"strings"

	"github.com/reprise-engine/reprise/plugins/broker"
	"github.com/reprise-engine/reprise/plugins/internal/relay"
)

// Open connects to the database at a store's URL. If the server is down, the error wraps
// broker.ErrUnavailable.
func Open(ctx context.Context, url string) (broker.Broker, error) {
	var link relay.Link
	var err error
	switch scheme, _, _ := strings.Cut(strings.TrimSpace(url), ":"); strings.ToLower(scheme) {
	case "postgres", "postgresql":
		link, err = newPostgres(url)
	case "mysql", "mariadb":
		link, err = newMySQL(url)
	case "sqlite":
		err = errors.New("the sql broker does not work with SQLite: use the memory or the redis broker")
	default:
		err = errors.New("the sql broker needs a store whose URL starts with postgres://, postgresql://, mysql:// or mariadb://: " +
			"with any other, use the memory or the redis broker")
	}
	if err != nil {
		return nil, err
	}
	return relay.Open(ctx, link)
}
