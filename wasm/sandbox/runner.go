package sandbox

import (
	"context"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"

	"github.com/reprise-engine/reprise/wasm/abi"
	"github.com/reprise-engine/reprise/wasm/sandbox/internal/rewrite"
)

// runner is an instance of wazero's, which takes on a guest's memory and globals for one call.
// Its table of functions takes a millisecond to make and is large, so a guest that waits has none.
type runner struct {
	code    *code
	module  api.Module
	globals []api.MutableGlobal
	fuel    api.MutableGlobal
	event   api.Function    // owns the native stack; nil until it is needed
	self    context.Context // leads host functions to the runner

	guest *guest // nil between calls
	// showing is the memory that wazero is to adopt, in place of growing the one that it has.
	showing []byte
}

type runnerKey struct{}

func guestOf(ctx context.Context) *guest { return ctx.Value(runnerKey{}).(*runner).guest }

var anonymous = wazero.NewModuleConfig().WithName("").WithStartFunctions().WithRandSource(noRandom{})

// noRandom spares each instance the seeding of a generator that only wazero's
// own WASI would read.
type noRandom struct{}

func (noRandom) Read(p []byte) (int, error) { return len(p), nil }

// newRunner returns one that has the guest's memory, and the globals that the module declares.
func newRunner(g *guest) (*runner, error) {
	r := &runner{code: g.code, guest: g}
	r.self = context.WithValue(context.Background(), runnerKey{}, r)
	err := contain(func() (err error) {
		r.module, err = r.code.runtime.InstantiateModule(experimental.WithMemoryAllocator(r.self, r), r.code.module, anonymous)
		return err
	})
	if err != nil {
		return nil, err
	}
	r.fuel = r.module.ExportedGlobal(rewrite.FuelExport).(api.MutableGlobal)
	for _, name := range g.program.globalNames {
		r.globals = append(r.globals, r.module.ExportedGlobal(name).(api.MutableGlobal))
	}
	return r, nil
}

func (r *runner) free() {
	_ = r.module.Close(context.Background()) // fails only for files, and it has none
}

// attach gives the guest a runner of its code, which it must detach.
func (g *guest) attach() error {
	runners := &g.program.runners
	r, err := runners.take()
	if err != nil {
		return err
	}
	if r != nil && r.code != g.code {
		r.free()
		r = nil
	}
	if r != nil {
		r.guest = g
		r.show(g.memory.Bytes())
	} else if r, err = newRunner(g); err != nil {
		runners.give(nil, 0)
		return err
	}
	for i, value := range g.globals {
		r.globals[i].Set(value)
	}
	g.runner = r
	return nil
}

// detach leaves the guest's globals as they were if its call failed.
func (g *guest) detach(failed bool) {
	r, p := g.runner, g.program
	if g.runner, r.guest = nil, nil; failed {
		r.free()
		p.runners.give(nil, 0)
		return
	}
	g.globals = g.globals[:0]
	for _, global := range r.globals {
		g.globals = append(g.globals, global.Get())
	}
	r.show(nil)
	p.runners.give(r, p.runnerBytes)
}

// show uses the fact that on any growth wazero adopts the slice that it is given.
// The rewrite has removed the memory's maximum, so there is always room to ask.
func (r *runner) show(memory []byte) {
	if r.showing = memory; memory == nil {
		r.showing = []byte{}
	}
	r.module.Memory().Grow(1)
	r.showing = nil
}

func (r *runner) function(export string) api.Function {
	if export != abi.EventExport {
		return r.module.ExportedFunction(export)
	}
	if r.event == nil {
		r.event = r.module.ExportedFunction(export)
	}
	return r.event
}

// Allocate implements experimental.MemoryAllocator.
func (r *runner) Allocate(_, _ uint64) experimental.LinearMemory { return lent{r} }

// lent is a memory that wazero can grow but not free.
type lent struct{ *runner }

func (lent) Free() {}

func (r lent) Reallocate(size uint64) []byte {
	if r.showing != nil {
		return r.showing
	}
	return r.guest.grow(size)
}
