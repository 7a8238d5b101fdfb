package catalog

import (
	"context"

	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/plugins/store"
)

// ShareModules returns a view of s in which every namespace reads the default
// one's modules, so that a test's namespace needs no copy of them.
func ShareModules(s store.Store) store.Store { return sharedModules{s} }

type sharedModules struct{ store.Store }

func (s sharedModules) Records(ctx context.Context, query store.RecordQuery) ([]store.Record, error) {
	if query.Kind == rows.KindModule || query.Kind == rows.KindModulePart {
		query.Namespace = DefaultNamespace
	}
	return s.Store.Records(ctx, query)
}

// DeployStored is Deploy for a module that is in the store.
func (c *Catalog) DeployStored(ctx context.Context, namespace, hash string, settings Settings) error {
	if err := c.checkSettings(ctx, namespace, settings); err != nil {
		return err
	}
	module, err := c.stored(ctx, namespace, hash)
	if err != nil {
		return err
	}
	return c.route(ctx, namespace, func(*Routes) (*Deployment, error) { return newDeployment(module, settings), nil })
}
