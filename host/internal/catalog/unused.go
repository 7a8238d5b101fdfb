package catalog

import (
	"context"
	"time"

	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/plugins/store"
)

// leastUnused outlasts any start, upgrade or attempt that had chosen a module just before it was found unused.
const leastUnused = time.Hour

func moduleKey(hash string) store.RecordKey { return store.RecordKey{Kind: rows.KindModule, Key: hash} }

// RemoveUnusedModules deletes those that no run has been on, and that have not been deployed, for so long.
// attempted gives the IDs of the deployments that pending attempts name, and is asked only before a removal.
func (c *Catalog) RemoveUnusedModules(ctx context.Context, namespace string, now int64, retention time.Duration, attempted func() (map[string]bool, error)) error {
	modules, err := c.Modules(ctx, namespace)
	for i := 0; i < len(modules) && err == nil; i++ {
		m := &modules[i]
		var runs []store.Run
		if len(m.DeployedFor) == 0 {
			runs, err = c.store.Runs(ctx, store.RunQuery{Namespace: namespace, Module: m.Hash, Limit: 1})
		}
		switch used := len(m.DeployedFor)+len(runs) > 0; {
		case err != nil:
		case used:
			err = c.markUsed(ctx, namespace, m)
		case m.UnusedSince == 0:
			m.UnusedSince = now
			_, err = c.store.Write(ctx, namespace, rows.PutJSON(moduleKey(m.Hash), m.version, m))
		case now-m.UnusedSince >= max(retention, leastUnused).Microseconds():
			err = c.remove(ctx, namespace, m, attempted)
		}
	}
	return err
}

// keepStored makes sure that retention will not delete a module soon.
func (c *Catalog) keepStored(ctx context.Context, namespace, hash string) error {
	m, err := c.stored(ctx, namespace, hash)
	if err != nil {
		return err
	}
	return c.markUsed(ctx, namespace, &m)
}

// markUsed changes the module's record, which stops a removal that is under way.
func (c *Catalog) markUsed(ctx context.Context, namespace string, m *StoredModule) error {
	if m.UnusedSince == 0 {
		return nil
	}
	_, err := rows.Edit(ctx, c.store, namespace, moduleKey(m.Hash), func(stored *StoredModule, exists bool) error {
		if stored.UnusedSince = 0; !exists {
			return noModule(m.Hash)
		}
		return nil
	})
	return err
}

func (c *Catalog) remove(ctx context.Context, namespace string, m *StoredModule, attempted func() (map[string]bool, error)) error {
	needed, err := attempted()
	if err != nil {
		return err
	}
	writes := []store.RecordWrite{{Record: store.Record{RecordKey: moduleKey(m.Hash)}, Expect: m.version, Delete: true}}
	err = c.store.EachRecord(ctx, store.RecordQuery{Namespace: namespace, Kind: rows.KindModulePart, KeyPrefix: m.Hash + "/", OmitData: true}, func(part store.Record) error {
		writes = append(writes, rows.Delete(part.RecordKey))
		return nil
	})
	if err != nil {
		return err
	}
	used := false
	err = c.store.EachWholeRecord(ctx, store.RecordQuery{Namespace: namespace, Kind: rows.KindDeployment}, func(record store.Record) error {
		d, err := rows.Decode[Deployment](record)
		if d.Module == m.Hash {
			writes, used = append(writes, rows.Delete(record.RecordKey)), used || needed[record.Key]
		}
		return err
	})
	switch {
	case err != nil:
	case used:
		err = c.markUsed(ctx, namespace, m)
	default:
		_, err = c.store.Write(ctx, namespace, writes...)
	}
	return err
}
