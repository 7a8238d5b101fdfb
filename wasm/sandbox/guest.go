package sandbox

import (
	"context"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"

	"github.com/reprise-engine/reprise/wasm/abi"
	"github.com/reprise-engine/reprise/wasm/sandbox/internal/linear"
	"github.com/reprise-engine/reprise/wasm/sandbox/internal/rewrite"
)

// deepCallFuel is the work after which wazero's stack may have grown large. It
// never shrinks, so it is then dropped.
const deepCallFuel = 50_000

// guest is an instance of wazero's, which serves one Instance after another.
type guest struct {
	program *program
	module  api.Module
	memory  memory
	globals []api.MutableGlobal
	fuel    api.MutableGlobal
	event   api.Function    // owns the native stack; nil until it is needed
	self    context.Context // leads host functions to the guest
	args    [4]uint64

	unmetered bool
	call      call

	// cost is the memory's when it was last measured, or zero.
	cost int64
	// fuelSinceCost bounds how much the guest can have written since.
	fuelSinceCost int64
}

// call is the state of the export that is running. None of it outlasts that.
type call struct {
	ctx     context.Context
	handler Handler
	// What waits for the read import.
	name string
	body []byte

	reserve    int64 // fuel that has not been handed out
	outOfSpace bool  // the memory was refused room
	abort      error // why a host function stopped the guest
	stderr     lastWords
}

type guestKey struct{}

var anonymous = wazero.NewModuleConfig().WithName("").WithStartFunctions().WithRandSource(noRandom{})

// noRandom spares each instance the seeding of a generator that only wazero's
// own WASI would read.
type noRandom struct{}

func (noRandom) Read(p []byte) (int, error) { return len(p), nil }

func newGuest(p *program, image *linear.Image) (*guest, error) {
	g := &guest{program: p}
	g.self = context.WithValue(context.Background(), guestKey{}, g)
	g.memory = memory{Memory: image.New(), limit: uint64(p.config.MaxMemoryBytes), refused: g.refuseMemory}
	err := contain(func() (err error) {
		g.module, err = p.code.runtime.InstantiateModule(experimental.WithMemoryAllocator(g.self, &g.memory), p.code.module, anonymous)
		return err
	})
	if err != nil {
		g.memory.Free()
		return nil, err
	}
	if g.memory.seen = g.module.Memory(); !g.memory.syncSize() {
		g.free()
		return nil, errMemorySize
	}
	g.fuel = g.module.ExportedGlobal(rewrite.FuelExport).(api.MutableGlobal)
	g.globals = make([]api.MutableGlobal, len(p.globalNames))
	for i, name := range p.globalNames {
		g.globals[i] = g.module.ExportedGlobal(name).(api.MutableGlobal)
	}
	return g, nil
}

func (g *guest) free() {
	_ = g.module.Close(context.Background()) // fails only for files, and it has none
	g.memory.Free()
}

func (g *guest) handle(ctx context.Context, e abi.Event, h Handler) (wakeAt int64, err error) {
	g.unmetered = g.unmetered || e.Kind == abi.KindActivity
	if g.event == nil {
		g.event = g.module.ExportedFunction(abi.EventExport)
	}
	g.args = [...]uint64{api.EncodeI32(int32(e.Kind)), uint64(e.Step), uint64(len(e.Name)), uint64(len(e.Body))}
	if err := g.run(ctx, g.event, g.args[:], e, h); err != nil {
		return 0, err
	}
	return int64(g.args[0]), nil
}

// run calls an export, with e's name and body waiting to be read.
func (g *guest) run(ctx context.Context, fn api.Function, args []uint64, e abi.Event, h Handler) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	g.call = call{ctx: ctx, handler: h, name: e.Name, body: e.Body, reserve: g.budget()}
	g.handOutFuel()
	err := fn.CallWithStack(g.self, args)
	if err != nil || g.call.outOfSpace {
		err = g.explain(err)
	}
	g.fuelSinceCost += g.fuelUsed()
	if g.fuelUsed() > deepCallFuel {
		g.event = nil
	}
	g.call = call{}
	return err
}

// stop ends the guest from inside a host function. wazero catches the panic.
func (g *guest) stop(reason error) {
	g.call.abort = reason
	panic(errStopped)
}
