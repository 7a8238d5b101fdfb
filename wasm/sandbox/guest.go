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
	code    *code
	module  api.Module
	image   *linear.Image // that of its memory
	memory  memory
	globals []api.MutableGlobal
	fuel    api.MutableGlobal
	event   api.Function    // owns the native stack; nil until it is needed
	self    context.Context // leads host functions to the guest
	args    [4]uint64

	unmetered bool
	call      call
	charge    charge
	// uncountedFuel has been used since the account last heard.
	uncountedFuel int64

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
	best, err := p.engines.best()
	if err != nil {
		return nil, err
	}
	g := &guest{program: p, image: image, charge: charge{account: unlimited{}}}
	g.self = context.WithValue(context.Background(), guestKey{}, g)
	g.memory = memory{Memory: image.New(), limit: uint64(p.config.MaxMemoryBytes), refused: g.refuseMemory, growing: g.payForGrowth}
	if err := g.instantiate(best); err != nil {
		g.free()
		return nil, err
	}
	return g, nil
}

// instantiate gives the guest a new instance of wazero's. That leaves its memory as it is, but not its globals.
func (g *guest) instantiate(c *code) error {
	var module api.Module
	err := contain(func() (err error) {
		module, err = c.runtime.InstantiateModule(experimental.WithMemoryAllocator(g.self, &g.memory), c.module, anonymous)
		return err
	})
	if err != nil {
		return err
	}
	g.closeModule()
	g.code, g.module, g.event = c, module, nil
	if g.memory.seen = module.Memory(); !g.memory.syncSize() {
		return errMemorySize
	}
	g.fuel = module.ExportedGlobal(rewrite.FuelExport).(api.MutableGlobal)
	g.globals = make([]api.MutableGlobal, len(g.program.globalNames))
	for i, name := range g.program.globalNames {
		g.globals[i] = module.ExportedGlobal(name).(api.MutableGlobal)
	}
	return nil
}

func (g *guest) readGlobals() []uint64 {
	values := make([]uint64, len(g.globals))
	for i, global := range g.globals {
		values[i] = global.Get()
	}
	return values
}

func (g *guest) setGlobals(values []uint64) {
	for i, global := range g.globals {
		global.Set(values[i])
	}
}

func (g *guest) closeModule() {
	if g.module != nil {
		_ = g.module.Close(context.Background()) // fails only for files, and it has none
	}
}

func (g *guest) free() {
	g.closeModule()
	g.memory.Free()
}

func (g *guest) handle(ctx context.Context, e abi.Event, h Handler) (wakeAt int64, err error) {
	if err := g.charge.raise(ctx, g.program.mostBytes(len(g.memory.Bytes()))); err != nil {
		return 0, err
	}
	if err := g.countFuel(ctx, 0); err != nil {
		return 0, err
	}
	g.unmetered = g.unmetered || e.Kind == abi.KindActivity
	g.args = [...]uint64{api.EncodeI32(int32(e.Kind)), uint64(e.Step), uint64(len(e.Name)), uint64(len(e.Body))}
	if err := g.run(ctx, abi.EventExport, g.args[:], e, h); err != nil {
		return 0, err
	}
	return int64(g.args[0]), nil
}

// run calls an export, with e's name and body waiting to be read.
func (g *guest) run(ctx context.Context, export string, args []uint64, e abi.Event, h Handler) error {
	if g.code.interpreted {
		return g.interpret(ctx, export, args, e, h)
	}
	return g.runOnce(ctx, export, args, e, h)
}

func (g *guest) function(export string) api.Function {
	if export != abi.EventExport {
		return g.module.ExportedFunction(export)
	}
	if g.event == nil {
		g.event = g.module.ExportedFunction(export)
	}
	return g.event
}

func (g *guest) runOnce(ctx context.Context, export string, args []uint64, e abi.Event, h Handler) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	g.call = call{ctx: ctx, handler: h, name: e.Name, body: e.Body, reserve: g.budget()}
	g.handOutFuel()
	err := g.function(export).CallWithStack(g.self, args)
	if err != nil || g.call.outOfSpace {
		err = g.explain(err)
	}
	g.fuelSinceCost += g.fuelUsed()
	g.uncountedFuel += g.fuelUsed() % portion // refuel has counted the rest
	if g.code.interpreted {
		g.program.engines.countInterpreted(g.fuelUsed() % portion) // refuel has counted the rest
	}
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
