package sandbox

import (
	"context"
	"errors"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/reprise-engine/reprise/wasm/abi"
	"github.com/reprise-engine/reprise/wasm/sandbox/internal/linear"
	"github.com/reprise-engine/reprise/wasm/sandbox/internal/rewrite"
)

// These are a module's memory for each of its bytes: once it is loaded, and at the most while it is compiled.
const (
	codeBytesPerByte = 6
	LoadBytesPerByte = 24
)

// guestBytes estimates what a guest costs besides its pages: mostly the kernel's tables of them.
const guestBytes = 32 << 10

// program is what the Modules and instances of the same bytes share.
type program struct {
	config   Config
	hash     string
	manifest abi.Manifest
	engines  *engines
	pool     pool[*guest]
	runners  pool[*runner]

	// The state in which every instance starts.
	image       *linear.Image
	globals     []uint64
	globalNames []string
	// stamp tells that state from any other, for snapshots.
	stamp func() []byte

	// declaredMaxBytes is the size beyond which the module itself does not let its memory grow.
	declaredMaxBytes uint64
	// runnerBytes estimates what wazero keeps for an instance.
	runnerBytes int64
	// codeBytes estimates what the program itself costs.
	codeBytes int64
}

func newProgram(ctx context.Context, c Config, pooled *atomic.Int64, hash string, wasm []byte) (*program, error) {
	// The guests that start the module up are part of its cost.
	ctx = WithAccount(ctx, unlimited{})
	parsed, err := rewrite.Parse(wasm)
	if err != nil {
		return nil, invalid(err)
	}
	if err := checkModule(parsed, c.MaxMemoryBytes); err != nil {
		return nil, err
	}
	metered, err := parsed.Rewrite()
	if err != nil {
		return nil, invalid(err)
	}
	p := &program{
		config: c, hash: hash, globalNames: metered.Globals,
		declaredMaxBytes: uint64(parsed.MaxMemoryPages) * pageBytes,
		runnerBytes:      32<<10 + 20*parsed.TableEntries, codeBytes: codeBytesPerByte * int64(len(wasm)),
	}
	// Runners are dearer to make, so guests leave room for them.
	p.pool.all, p.pool.mostForAll = pooled, c.PoolBytes/4*3
	p.runners.all, p.runners.mostForAll, p.runners.drained = pooled, c.PoolBytes, func() {}
	p.pool.drained, p.stamp = p.free, sync.OnceValue(p.computeStamp)
	p.engines, err = newEngines(ctx, c, metered.Wasm, func() {
		if c.OnCompile != nil {
			c.OnCompile(hash)
		}
	})
	if err != nil {
		return nil, err
	}
	// Holding the code keeps the interpreter's from being made twice.
	first, err := p.engines.best()
	if err == nil {
		err = p.initialise(ctx, first, metered.Data)
	}
	if err == nil {
		err = p.describe(ctx)
	}
	runtime.KeepAlive(first)
	if err != nil {
		p.pool.close()
		return nil, err
	}
	return p, nil
}

// initialise runs the guest's start-up once, and keeps the state that it leaves.
func (p *program) initialise(ctx context.Context, first *code, data []rewrite.Data) error {
	limit := int(p.config.MaxMemoryBytes)
	blank := linear.NewImage(nil, limit)
	defer blank.Close()
	g := newGuest(p, blank)
	defer g.free()
	// The first runner gives the memory its first size, and the globals their first values.
	g.code = first
	if err := g.attach(); err != nil {
		return invalid(err)
	}
	exports := g.runner.module.ExportedFunctionDefinitions()
	g.detach(false)
	for _, d := range data {
		copy(g.memory.Bytes()[d.Offset:], d.Bytes)
	}
	h := &loadHandler{}
	for _, name := range []string{rewrite.StartExport, abi.InitializeExport} {
		if exports[name] != nil {
			if err := g.run(ctx, name, nil, abi.Event{}, h); err != nil {
				return failedToLoad("while it initialised", err)
			}
		}
	}
	p.image = linear.NewImage(g.memory.Bytes(), limit)
	p.globals = g.globals
	return nil
}

// failedToLoad blames the module for a Fault, and for no other error.
func failedToLoad(when string, err error) error {
	fault, ok := errors.AsType[*Fault](err)
	if !ok {
		return err
	}
	return refuse("the module failed %s: %s\nFix the code that runs when it starts: init functions, globals' initial values and registration.\n\n%s",
		when, fault.Reason, fault.Stack)
}

func (p *program) newInstance(ctx context.Context) (*Instance, error) {
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	paid, err := p.newCharge(ctx, len(p.image.Bytes()))
	if err != nil {
		return nil, err
	}
	g, err := p.freshGuest()
	if err != nil {
		paid.lower(0)
		return nil, err
	}
	g.charge = paid
	return &Instance{guest: g}, nil
}

// freshGuest returns one in the first state, which nobody has paid for.
func (p *program) freshGuest() (*guest, error) {
	g, err := p.pool.take()
	if err != nil {
		return nil, err
	}
	if g == nil {
		g = newGuest(p, p.image)
	}
	g.setGlobals(p.globals)
	return g, nil
}

func (p *program) free() {
	p.runners.close()
	p.engines.close()
	if p.image != nil {
		p.image.Close()
	}
}
