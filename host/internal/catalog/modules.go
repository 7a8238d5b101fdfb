package catalog

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/reprise-engine/reprise/plugins/store"
	"github.com/reprise-engine/reprise/wasm/abi"
	"github.com/reprise-engine/reprise/wasm/sandbox"
)

const (
	// A module is stored in parts, since databases bound the size of a statement.
	modulePartBytes = 1 << 20
	// maxLoadedModules bounds the compiled code that is kept without being in use.
	maxLoadedModules = 16
)

// moduleRecord is written after the module's parts, so it proves them whole.
type moduleRecord struct {
	Bytes int `json:"bytes"`
	abi.Manifest
}

type loadedModule struct {
	*sandbox.Module
	lastUse int64
	// users counts the calls that are making an instance of it right now.
	users int
}

// NewInstance returns a fresh instance of a stored module.
func (c *Catalog) NewInstance(ctx context.Context, namespace, hash string) (*sandbox.Instance, error) {
	for {
		if module := c.borrow(hash); module != nil {
			defer c.giveBack(module)
			return module.NewInstance(ctx)
		}
		_, err, _ := c.loading.Do(hash, func() (any, error) {
			// Others may be waiting for this load, so one caller's end must not stop it.
			return nil, c.loadStored(context.WithoutCancel(ctx), namespace, hash)
		})
		if err != nil {
			return nil, fmt.Errorf("load module %s: %w", hash, err)
		}
	}
}

func (c *Catalog) borrow(hash string) *loadedModule {
	c.mu.Lock()
	defer c.mu.Unlock()
	module := c.modules[hash]
	if module != nil {
		c.uses++
		module.lastUse = c.uses
		module.users++
	}
	return module
}

func (c *Catalog) giveBack(module *loadedModule) {
	c.mu.Lock()
	defer c.mu.Unlock()
	module.users--
}

// keep takes over a module, and closes the one used least recently if there are too many.
func (c *Catalog) keep(module *sandbox.Module) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.modules[module.Hash()] != nil {
		module.Close()
		return
	}
	var oldest *loadedModule
	for _, other := range c.modules {
		if other.users == 0 && (oldest == nil || other.lastUse < oldest.lastUse) {
			oldest = other
		}
	}
	if oldest != nil && len(c.modules) >= maxLoadedModules {
		delete(c.modules, oldest.Hash())
		oldest.Close()
	}
	c.uses++
	c.modules[module.Hash()] = &loadedModule{Module: module, lastUse: c.uses}
}

func (c *Catalog) loadStored(ctx context.Context, namespace, hash string) error {
	wasm, err := c.moduleBytes(ctx, namespace, hash)
	if err != nil {
		return err
	}
	module, err := c.runtime.Load(ctx, wasm)
	if err == nil {
		c.keep(module)
	}
	return err
}

func (c *Catalog) moduleBytes(ctx context.Context, namespace, hash string) ([]byte, error) {
	var wasm []byte
	query := store.RecordQuery{Namespace: namespace, Kind: kindModulePart, KeyPrefix: hash + "/"}
	err := c.storage.EachRecord(ctx, query, func(part store.Record) error {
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

func (c *Catalog) storeModule(ctx context.Context, namespace string, wasm []byte, manifest abi.Manifest) error {
	hash := sandbox.Hash(wasm)
	if _, err := c.moduleBytes(ctx, namespace, hash); err != nil {
		index := 0
		for part := range slices.Chunk(wasm, modulePartBytes) {
			key := store.RecordKey{Kind: kindModulePart, Key: fmt.Sprintf("%s/%06d", hash, index)}
			if _, err := c.storage.PutRecord(ctx, namespace, key, store.Any, part); err != nil {
				return err
			}
			index++
		}
	}
	data, err := json.Marshal(moduleRecord{Bytes: len(wasm), Manifest: manifest})
	if err != nil {
		return err
	}
	_, err = c.storage.PutRecord(ctx, namespace, store.RecordKey{Kind: kindModule, Key: hash}, store.Absent, data)
	return err
}
