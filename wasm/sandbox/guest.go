package sandbox

import (
	"context"
	"fmt"

	"github.com/tetratelabs/wazero/api"

	"github.com/reprise-engine/reprise/wasm/abi"
	"github.com/reprise-engine/reprise/wasm/sandbox/internal/linear"
)

// deepCallFuel is the work after which wazero's stack may have grown large. It
// never shrinks, so it is then dropped.
const deepCallFuel = 50_000

// guest is a memory and its globals. It serves one Instance after another.
type guest struct {
	program *program
	image   *linear.Image // that of its memory
	memory  linear.Memory
	globals []uint64 // empty stands for those that the module declares
	// code is what last ran it. Holding the interpreter's keeps that from being made again.
	code   *code
	runner *runner // nil between calls
	args   [4]uint64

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

func newGuest(p *program, image *linear.Image) *guest {
	return &guest{program: p, image: image, memory: image.New(), charge: charge{account: unlimited{}}}
}

func (g *guest) setGlobals(values []uint64) { g.globals = append(g.globals[:0], values...) }

func (g *guest) free() { g.memory.Free() }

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
func (g *guest) run(ctx context.Context, export string, args []uint64, e abi.Event, h Handler) (err error) {
	if g.code, err = g.program.engines.best(); err != nil {
		return err
	}
	if g.code.interpreted {
		return g.interpret(ctx, export, args, e, h)
	}
	return g.runOnce(ctx, export, args, e, h)
}

func (g *guest) runOnce(ctx context.Context, export string, args []uint64, e abi.Event, h Handler) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	g.call = call{ctx: ctx, handler: h, name: e.Name, body: e.Body, reserve: g.budget()}
	defer func() { g.call = call{} }()
	if err := g.attach(); err != nil {
		return fmt.Errorf("make an instance of module %s: %w", g.program.hash, err)
	}
	g.handOutFuel()
	err := g.runner.function(export).CallWithStack(g.runner.self, args)
	if err != nil || g.call.outOfSpace {
		err = g.explain(err)
	}
	used := g.fuelUsed()
	uncounted := used % portion // refuel has counted the rest
	g.fuelSinceCost += used
	g.uncountedFuel += uncounted
	if g.code.interpreted {
		g.program.engines.countInterpreted(uncounted)
	}
	if used > deepCallFuel {
		g.runner.event = nil
	}
	g.detach(err != nil)
	return err
}

// stop ends the guest from inside a host function. wazero catches the panic.
func (g *guest) stop(reason error) {
	g.call.abort = reason
	panic(errStopped)
}
