package catalog

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/plugins/store"
)

// verifySecrets tries to open each secret, if the catalog has the store's key.
func (c *Catalog) verifySecrets(ctx context.Context, namespace string, found func(message string)) error {
	if _, err := c.checkedKey(ctx, false); problem.IsRefusal(err) {
		return nil
	}
	return c.store.EachWholeRecord(ctx, store.RecordQuery{Namespace: namespace, Kind: rows.KindSecret}, func(secret store.Record) error {
		if _, opened := c.unsealWithAnyKey(namespace, secret); !opened {
			found(fmt.Sprintf("the secret %q is damaged, or is sealed with another key than the store's", secret.Key))
		}
		return nil
	})
}

// Verify tells found of each secret and module that cannot be read, and each workflow type whose deployment cannot be used.
func (c *Catalog) Verify(ctx context.Context, namespace string, found func(message string)) error {
	note := func(what string, err error) error {
		if err == nil || ctx.Err() != nil || errors.Is(err, store.ErrUnavailable) {
			return err
		}
		found(fmt.Sprintf("%s: %v", what, err))
		return nil
	}
	if err := c.verifySecrets(ctx, namespace, found); err != nil {
		return err
	}
	err := c.store.EachWholeRecord(ctx, store.RecordQuery{Namespace: namespace, Kind: rows.KindModule}, func(record store.Record) error {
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
