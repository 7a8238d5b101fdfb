package catalog

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/klauspost/compress/gzip"

	"github.com/reprise-engine/reprise/host/internal/budget"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/plugins/store"
	"github.com/reprise-engine/reprise/wasm/abi"
	"github.com/reprise-engine/reprise/wasm/sandbox"
)

// A module is stored in parts, since databases bound the size of a statement.
const modulePartBytes = 1 << 20

// StoredModule is the record that is written after a module's parts, and so proves them whole.
type StoredModule struct {
	Hash     string `json:"-"`
	Bytes    int    `json:"bytes"`
	StoredAt int64  `json:"stored_at,omitempty"`
	// UnusedSince is when retention first found that nothing uses it, or zero.
	UnusedSince int64 `json:"unused_since,omitempty"`
	abi.Manifest
	// DeployedFor is set by Modules, to the workflow types whose new runs use it.
	DeployedFor []string `json:"-"`

	version int64
}

// Store checks and keeps a module, which no run uses until it is deployed or upgraded to.
func (c *Catalog) Store(ctx context.Context, namespace string, wasm []byte, now int64) (StoredModule, error) {
	m, err := c.Check(ctx, wasm)
	if err != nil {
		return m, err
	}
	m.StoredAt = now
	if err := c.write(ctx, namespace, wasm, m); err != nil {
		return m, fmt.Errorf("store module %s: %w", m.Hash, err)
	}
	return m, nil
}

// Check loads the module, so that one which cannot run is never stored.
func (c *Catalog) Check(ctx context.Context, wasm []byte) (StoredModule, error) {
	if size := int64(len(wasm)); size > c.limits.ModuleBytes {
		return StoredModule{}, c.limits.Over(&c.limits.ModuleBytes, problem.TooLarge, "the module is %d bytes", size)
	}
	if err := reserveLoad(ctx, len(wasm)); err != nil {
		return StoredModule{}, err
	}
	defer budget.Of(ctx).Settle()
	module, err := c.runtime.Load(ctx, wasm)
	if refused, ok := errors.AsType[*sandbox.LoadError](err); ok {
		return StoredModule{}, problem.New(problem.InvalidModule, "%s", refused.Error())
	} else if err != nil {
		return StoredModule{}, err
	}
	m := StoredModule{Hash: module.Hash(), Bytes: len(wasm), Manifest: module.Manifest()}
	c.keep(module).countUsers(-1)
	if len(m.Workflows) == 0 {
		return m, problem.New(problem.InvalidModule, "the module has no workflow: register one while it initialises (in Go, in init and not in main)")
	}
	for _, name := range slices.Concat(m.Workflows, m.Activities, m.NativeActivities) {
		if err := c.limits.CheckName("a name in the module", name); err != nil {
			return m, err
		}
	}
	return m, nil
}

func (c *Catalog) write(ctx context.Context, namespace string, wasm []byte, m StoredModule) error {
	// This comes before the parts are checked, so that retention cannot take them afterwards.
	expect := store.Absent
	if err := c.keepStored(ctx, namespace, m.Hash); rows.DamageIn(err) != nil {
		expect = store.Any
	} else if err != nil && !problem.IsRefusal(err) {
		return err
	}
	if _, err := c.ModuleBytes(ctx, namespace, m.Hash); err != nil {
		index := 0
		for part := range slices.Chunk(wasm, modulePartBytes) {
			key := store.RecordKey{Kind: rows.KindModulePart, Key: fmt.Sprintf("%s/%06d", m.Hash, index)}
			if _, err := c.store.Write(ctx, namespace, rows.Put(key, store.Any, part)); err != nil {
				return err
			}
			index++
		}
	}
	_, err := c.store.Write(ctx, namespace, rows.PutJSON(moduleKey(m.Hash), expect, m))
	return err
}

// ModuleBytes reads a stored module.
func (c *Catalog) ModuleBytes(ctx context.Context, namespace, hash string) ([]byte, error) {
	var wasm []byte
	// Small pages spare the store's plugin, which holds each several times over.
	query := store.RecordQuery{Namespace: namespace, Kind: rows.KindModulePart, KeyPrefix: hash + "/", Limit: 2}
	// The hash finds a part that is left out.
	err := c.store.EachWholeRecord(ctx, query, func(part store.Record) error {
		wasm = append(wasm, part.Data...)
		return nil
	})
	if err != nil {
		return nil, err
	}
	if sandbox.Hash(wasm) != hash {
		return nil, errors.New("the store's copy is missing or damaged: deploy the same module again")
	}
	return wasm, nil
}

// ModuleForExport returns a module as exports hold it, compressed. The request first pays for it.
func (c *Catalog) ModuleForExport(ctx context.Context, namespace, hash string) ([]byte, error) {
	// If the module's record cannot be read, ModuleBytes tells whether that matters.
	m, _ := c.stored(ctx, namespace, hash)
	if err := budget.Of(ctx).Take(ctx, budget.Copies*int64(m.Bytes)); err != nil {
		return nil, err
	}
	return c.packed.Get(namespace+"/"+hash, func() ([]byte, error) {
		wasm, err := c.ModuleBytes(ctx, namespace, hash)
		var packed bytes.Buffer
		packer := gzip.NewWriter(&packed)
		_, _ = packer.Write(wasm) // A buffer takes all.
		_ = packer.Close()
		return packed.Bytes(), err
	})
}

func (c *Catalog) stored(ctx context.Context, namespace, hash string) (StoredModule, error) {
	var record store.Record
	var err error
	if len(hash) <= store.MaxShortKeyBytes {
		record, err = c.store.Record(ctx, namespace, store.RecordKey{Kind: rows.KindModule, Key: hash})
	}
	if err == nil && record.Version == store.Absent {
		err = noModule(hash)
	}
	if err != nil {
		return StoredModule{}, err
	}
	return storedModuleOf(record)
}

func noModule(hash string) error {
	return problem.New(problem.ModuleNotFound, "the server has no module with the hash %.100q", hash)
}

func storedModuleOf(record store.Record) (StoredModule, error) {
	m, err := rows.Decode[StoredModule](record)
	m.Hash, m.version = record.Key, record.Version
	return m, err
}

// Modules lists a namespace's modules, the newest first.
func (c *Catalog) Modules(ctx context.Context, namespace string) (modules []StoredModule, err error) {
	routes, err := c.ReadRoutes(ctx, namespace)
	if err != nil {
		return nil, err
	}
	deployedFor := map[string][]string{}
	for _, workflowType := range slices.Sorted(maps.Keys(routes.Types)) {
		hash := routes.Types[workflowType].Module
		deployedFor[hash] = append(deployedFor[hash], workflowType)
	}
	err = c.store.EachWholeRecord(ctx, store.RecordQuery{Namespace: namespace, Kind: rows.KindModule}, func(record store.Record) error {
		m, err := storedModuleOf(record)
		m.DeployedFor = deployedFor[m.Hash]
		modules = append(modules, m)
		return err
	})
	slices.SortStableFunc(modules, func(a, b StoredModule) int { return cmp.Compare(b.StoredAt, a.StoredAt) })
	return modules, err
}
