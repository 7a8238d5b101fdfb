package catalog

import (
	"context"
	"fmt"

	"github.com/reprise-engine/reprise/wasm/sandbox"
)

// maxLoadedModules bounds the compiled code that is kept without being in use.
const maxLoadedModules = 16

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

// Keep takes over a module, and closes the one used least recently if there are too many.
func (c *Catalog) Keep(module *sandbox.Module) {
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
	wasm, err := c.ModuleBytes(ctx, namespace, hash)
	if err != nil {
		return err
	}
	module, err := c.runtime.Load(ctx, wasm)
	if err == nil {
		c.Keep(module)
	}
	return err
}
