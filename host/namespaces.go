package host

import (
	"context"

	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/plugins/store"
)

// Namespaces lists those that hosts have made in a store, the default one first.
func Namespaces(ctx context.Context, s store.Store) ([]string, error) {
	return rows.Store{Store: s}.Namespaces(ctx)
}
