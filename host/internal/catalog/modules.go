package catalog

import (
	"context"
	"fmt"
	"sync/atomic"

	"github.com/reprise-engine/reprise/host/internal/budget"
	"github.com/reprise-engine/reprise/wasm/sandbox"
)

// loadedModule is the budget.Holder of a module. It is idle while it has no instance.
type loadedModule struct {
	*sandbox.Module
	catalog *Catalog
	// account is nil for a module that has been lent.
	account *budget.Account
	// users counts its instances, and the calls that are making one. It belongs to catalog.mu.
	users int
}

// NewInstance returns a fresh instance of a stored module. The account of ctx pays for it, and for loading the module.
func (c *Catalog) NewInstance(ctx context.Context, namespace, hash string) (*sandbox.Instance, error) {
	module, err := c.borrow(ctx, namespace, hash)
	if err != nil {
		return nil, err
	}
	instance, err := module.NewInstance(ctx)
	if err != nil {
		module.countUsers(-1)
		return nil, err
	}
	instance.CountWith(module.countUsers)
	return instance, nil
}

// load is shared by all who need a module that is not loaded. The first to have the memory does it.
// So nobody waits for a load that is itself waiting for memory, which might be theirs.
type load struct {
	begun context.Context
	begin func()
	taken atomic.Bool
	// done is closed once err is set.
	done chan struct{}
	err  error
}

// borrow counts one more user.
func (c *Catalog) borrow(ctx context.Context, namespace, hash string) (module *loadedModule, _ error) {
	for module == nil {
		var l *load
		if module, l = c.borrowIfLoaded(hash); module != nil {
			break
		}
		if err := c.awaitMemory(ctx, l, namespace, hash); err != nil {
			return nil, err
		}
		if !l.taken.Swap(true) {
			l.begin()
			// Others may be waiting for this load, so one caller's end must not stop it.
			module, l.err = c.loadStored(context.WithoutCancel(ctx), namespace, hash)
			c.mu.Lock()
			delete(c.loads, hash)
			c.mu.Unlock()
			close(l.done)
		}
		budget.Of(ctx).Settle()
		<-l.done
		if l.err != nil {
			return nil, fmt.Errorf("load module %s: %w", hash, l.err)
		}
	}
	return module, nil
}

// awaitMemory returns nil once the caller has what the load takes, or another has begun it.
func (c *Catalog) awaitMemory(ctx context.Context, l *load, namespace, hash string) error {
	budget.Of(ctx).Pause()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	defer context.AfterFunc(l.begun, stop)()
	stored, _ := c.stored(ctx, namespace, hash) // Without its size the module can still be loaded.
	if l.begun.Err() != nil {
		return nil
	}
	if err := reserveLoad(ctx, stored.Bytes); l.begun.Err() == nil {
		return err
	}
	return nil
}

func reserveLoad(ctx context.Context, moduleBytes int) error {
	return budget.Of(ctx).Reserve(ctx, int64(moduleBytes)*sandbox.LoadBytesPerByte)
}

func (c *Catalog) borrowIfLoaded(hash string) (*loadedModule, *load) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if module := c.modules[hash]; module != nil {
		module.addUsers(1)
		return module, nil
	}
	if c.loads[hash] == nil {
		l := &load{done: make(chan struct{})}
		l.begun, l.begin = context.WithCancel(context.Background())
		c.loads[hash] = l
	}
	return nil, c.loads[hash]
}

func (m *loadedModule) countUsers(delta int) {
	m.catalog.mu.Lock()
	defer m.catalog.mu.Unlock()
	m.addUsers(delta)
}

func (m *loadedModule) addUsers(delta int) {
	m.users += delta
	switch {
	case m.account == nil:
	case m.users == 0:
		m.account.Idle()
	case m.users == delta:
		m.account.Wake()
	}
}

// Shrink has nothing to give up.
func (*loadedModule) Shrink() {}

func (m *loadedModule) Evict() {
	c := m.catalog
	c.mu.Lock()
	evicts := m.users == 0 && c.modules[m.Hash()] == m
	if evicts {
		delete(c.modules, m.Hash())
	}
	c.mu.Unlock()
	if evicts {
		m.Close()
		m.account.Close()
	}
}

// keep takes over a module, and counts one user of it.
func (c *Catalog) keep(module *sandbox.Module) *loadedModule {
	c.mu.Lock()
	defer c.mu.Unlock()
	kept := c.modules[module.Hash()]
	if kept == nil {
		kept = &loadedModule{Module: module, catalog: c, account: c.Budget.Open(budget.Modules, "")}
		kept.account.Holder, c.modules[module.Hash()] = kept, kept
		kept.account.Add(module.Bytes())
	} else {
		module.Close()
	}
	kept.addUsers(1)
	return kept
}

// Lend has the catalog use a module that stays its caller's, to pay for and to close.
func (c *Catalog) Lend(module *sandbox.Module) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.modules[module.Hash()] = &loadedModule{Module: module, catalog: c}
}

func (c *Catalog) loadStored(ctx context.Context, namespace, hash string) (*loadedModule, error) {
	wasm, err := c.ModuleBytes(ctx, namespace, hash)
	if err != nil {
		return nil, err
	}
	module, err := c.runtime.Load(ctx, wasm)
	if err != nil {
		return nil, err
	}
	return c.keep(module), nil
}

// PooledBytes is the memory of the sandbox's unused instances.
func (c *Catalog) PooledBytes() int64 {
	if c.runtime == nil {
		return 0
	}
	return c.runtime.PooledBytes()
}
