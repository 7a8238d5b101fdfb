package host

import (
	"context"

	"github.com/reprise-engine/reprise/host/internal/catalog"
	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/plugins/store"
)

// Namespaces lists those that hosts have made in a store, the default one first.
func Namespaces(ctx context.Context, s store.Store) ([]string, error) {
	names := []string{catalog.DefaultNamespace}
	query := store.RecordQuery{Namespace: names[0], Kind: rows.KindNamespace, OmitData: true}
	err := store.Each(ctx, s.Records, query, func(record store.Record) error {
		if record.Key != names[0] {
			names = append(names, record.Key)
		}
		return nil
	})
	return names, err
}
