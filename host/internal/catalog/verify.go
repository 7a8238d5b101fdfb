package catalog

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/plugins/store"
)

// Verify tells found of each module that is damaged, and each workflow type whose deployment cannot be used.
func (c *Catalog) Verify(ctx context.Context, namespace string, found func(message string)) error {
	note := func(what string, err error) error {
		if err == nil || ctx.Err() != nil || errors.Is(err, store.ErrUnavailable) {
			return err
		}
		found(fmt.Sprintf("%s: %v", what, err))
		return nil
	}
	err := c.store.EachRecord(ctx, store.RecordQuery{Namespace: namespace, Kind: rows.KindModule}, func(record store.Record) error {
		_, err := storedModuleOf(record)
		if err == nil {
			_, err = c.ModuleBytes(ctx, namespace, record.Key)
		}
		if err != nil {
			// Retention may have taken it since it was listed.
			if current, readErr := c.store.Record(ctx, namespace, record.RecordKey); readErr != nil || current.Version == store.Absent {
				return readErr
			}
		}
		return note("module "+record.Key, err)
	})
	if err != nil {
		return err
	}
	routes, err := c.readRoutes(ctx, namespace)
	if err != nil {
		return note("the deployments", err)
	}
	for _, workflowType := range slices.Sorted(maps.Keys(routes.Types)) {
		d, err := c.Deployment(ctx, namespace, routes.Types[workflowType].Deployment)
		if err == nil {
			_, err = c.stored(ctx, namespace, d.Module)
		}
		if err := note(fmt.Sprintf("the workflow type %q", workflowType), err); err != nil {
			return err
		}
	}
	return nil
}
