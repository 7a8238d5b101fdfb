package sandbox

import (
	"context"
	"math"

	"github.com/reprise-engine/reprise/wasm/sandbox/internal/rewrite"
)

const (
	// portion is the fuel that a guest gets at once, about a millisecond's
	// worth. Go cannot pre-empt machine code, so until the guest comes back
	// for more, a collection would stop the whole host.
	portion = 100_000
	// hostCallFuel makes a loop around a host function end about as soon as any other.
	hostCallFuel = 100
	// fuelPerMilli gives a limit in the unit in which users set it.
	fuelPerMilli = DefaultFuel / 5000
)

func (g *guest) budget() int64 {
	if g.unmetered {
		return math.MaxInt64
	}
	return g.program.config.Fuel
}

func (g *guest) handOutFuel() {
	n := min(portion, g.call.reserve)
	g.call.reserve -= n
	g.runner.fuel.Set(uint64(n))
}

func (g *guest) fuelUsed() int64 { return g.budget() - g.call.reserve - int64(g.runner.fuel.Get()) }

// refuel is called when the guest's fuel is below zero.
func (g *guest) refuel() {
	if g.call.ctx.Err() != nil {
		g.stop(context.Cause(g.call.ctx))
	}
	if g.code.interpreted {
		g.program.engines.countInterpreted(portion)
		if g.program.engines.compiled.Load() != nil {
			g.stop(errCompiled)
		}
	}
	if g.call.reserve += int64(g.runner.fuel.Get()); g.call.reserve < 0 {
		g.fault(FaultFuel,
			"out of fuel: one event took more than the limit of about %d ms of computing; look for an endless loop, or move long computations to an activity",
			g.budget()/fuelPerMilli)
	}
	if err := g.countFuel(g.call.ctx, portion); err != nil {
		g.stop(err)
	}
	g.handOutFuel()
}

// countFuel tells the account, which may have the guest wait for a processor.
func (g *guest) countFuel(ctx context.Context, fuel int64) error {
	fuel, g.uncountedFuel = fuel+g.uncountedFuel, 0
	return g.charge.account.Compute(ctx, fuel)
}

// spend charges for the host's work. The price never depends on how long that
// took, so a replay runs out exactly where the live run did.
func (g *guest) spend(fuel int64) {
	left := int64(g.runner.fuel.Get()) - fuel
	if g.runner.fuel.Set(uint64(left)); left < 0 {
		g.refuel()
	}
}

func (g *guest) spendOnBytes(n int) { g.spend(int64(n / rewrite.BytesPerFuel)) }
