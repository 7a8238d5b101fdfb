package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/reprise-engine/reprise/wasm/abi"
	"github.com/reprise-engine/reprise/wasm/sandbox/internal/linear"
)

// Handler answers a guest's calls during one event, on the goroutine that
// called Handle. It must not use the Instance.
type Handler interface {
	// Call serves one of abi.Funcs. An *abi.Error goes to the guest as the
	// call's error. Any other error aborts the guest, and Handle returns it as
	// it is. head and body are views of guest memory, valid during the call only.
	// The reply must stay as it is until the next call or the end of the event.
	//
	// What a guest writes to WASI's descriptors 1 and 2 comes as the body of
	// abi.FuncLog. A reply or an *abi.Error is then ignored.
	Call(fn abi.Func, head, body []byte) (reply []byte, err error)
	// Now returns nanoseconds since the Unix epoch.
	Now() int64
	// Random fills p, which is a view of guest memory.
	Random(p []byte)
}

// measureAfterFuel keeps the cost of measuring memory, which is about that of a
// small event, to a few parts in a hundred.
const measureAfterFuel = 50_000

// maxUncountedGrowth is how much memory a guest may have added and not written
// before it is measured every time. Writing to a page takes next to no fuel.
const maxUncountedGrowth = 4 << 20

var errFailed = errors.New("sandbox: the instance has failed, and can only be closed")

// Instance is one guest's state. It is for one goroutine at a time. Its memory
// is outside the Go heap, and is returned only by Close.
type Instance struct {
	guest  *guest // nil once closed
	failed bool
	// count is nil unless CountWith has been called, on this instance or the one that it is a clone of.
	count func(delta int)
	// spare keeps a closed clone of this instance, and origin is where this clone may go.
	spare, origin *spare
}

// CountWith has count called with 1 for each clone that descends from the instance, and with -1 when it or any of those is closed.
func (in *Instance) CountWith(count func(delta int)) { in.count = count }

func (in *Instance) usable() error {
	switch {
	case in.guest == nil:
		return ErrClosed
	case in.failed:
		return errFailed
	}
	return nil
}

// Handle runs the guest on one event, and returns the time at which it wants
// to be woken, or 0 for never.
//
// The error is a *Fault if the guest is at fault, and the cause of ctx if that
// ended, which is noticed within about a millisecond of computing. From
// abi.KindActivity on, an instance has no limit on fuel. After any error the
// instance can only be closed.
func (in *Instance) Handle(ctx context.Context, e abi.Event, h Handler) (wakeAt int64, err error) {
	if err := in.usable(); err != nil {
		return 0, err
	}
	in.failed = true
	if in.spare != nil && !in.spare.age() {
		in.dropSpare()
	}
	if n := int64(len(e.Name)) + int64(len(e.Body)); n > math.MaxInt32 {
		return 0, fmt.Errorf("sandbox: an event of %d bytes does not fit a guest", n)
	}
	wakeAt, err = in.guest.handle(ctx, e, h)
	in.failed = err != nil
	return wakeAt, err
}

// Clone returns an independent instance in the same state. It must be closed.
func (in *Instance) Clone(ctx context.Context) (*Instance, error) {
	if err := cmp.Or(in.usable(), context.Cause(ctx)); err != nil {
		return nil, err
	}
	src := in.guest
	paid, err := src.program.newCharge(ctx, len(src.memory.Bytes()))
	if err != nil {
		return nil, err
	}
	dst, err := in.copyMemory()
	if err != nil {
		paid.lower(0)
		return nil, err
	}
	dst.setGlobals(src.globals)
	dst.unmetered, dst.cost, dst.charge = src.unmetered, 0, paid
	if in.count != nil {
		in.count(1)
	}
	return &Instance{guest: dst, origin: in.spare, count: in.count}, nil
}

func (in *Instance) copyMemory() (*guest, error) {
	src := in.guest
	if in.spare == nil {
		in.spare = &spare{}
	}
	if dst := in.spare.take(src); dst != nil {
		dst.charge.lower(0)
		return dst, nil
	}
	dst, err := src.program.freshGuest()
	if err != nil {
		return nil, err
	}
	linear.Copy(dst.memory, src.memory)
	return dst, nil
}

// MemoryBytes estimates what it costs to keep the instance: the memory that it
// shares with no other. It is zero once closed.
func (in *Instance) MemoryBytes() int64 {
	g := in.guest
	if g == nil {
		return 0
	}
	growth := int64(len(g.memory.Bytes()) - len(g.program.image.Bytes()))
	if g.cost == 0 || g.fuelSinceCost > measureAfterFuel || growth-g.cost > maxUncountedGrowth {
		g.cost, g.fuelSinceCost = g.memory.Cost(), 0
	}
	if in.spare != nil {
		return 2 * (g.cost + guestBytes)
	}
	return g.cost + guestBytes
}

// Close returns the instance to its module's pool, or frees it. Closing again
// does nothing.
func (in *Instance) Close() {
	g := in.guest
	if g == nil {
		return
	}
	in.guest = nil
	in.dropSpare()
	if in.failed || in.origin == nil || !in.origin.keep(g) {
		g.release(in.failed)
	}
	if in.count != nil {
		in.count(-1)
	}
}

func (in *Instance) dropSpare() {
	if in.spare != nil {
		in.spare.drop()
		in.spare = nil
	}
}

func (g *guest) release(failed bool) {
	p, paid := g.program, g.charge
	defer paid.lower(0)
	g.charge, g.uncountedFuel = charge{account: unlimited{}}, 0
	if !failed {
		g.unmetered = false
		g.cost, g.fuelSinceCost = g.memory.Reset(), 0
		p.pool.give(g, int64(len(p.image.Bytes()))+guestBytes+g.cost)
		return
	}
	g.free()
	p.pool.give(nil, 0)
}
