package sandbox

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/reprise-engine/reprise/wasm/abi"
	"github.com/reprise-engine/reprise/wasm/sandbox/internal/linear"
)

// Handler answers a guest's calls during one event, on the goroutine that
// called Deliver. It must not use the Instance.
type Handler interface {
	// Call serves one of abi.Funcs. An *abi.Error goes to the guest as the
	// call's error. Any other error aborts the guest, and Deliver returns it as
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

var errFailed = errors.New("sandbox: the instance has failed, and can only be closed")

// Instance is one guest's state. It is for one goroutine at a time. Its memory
// is outside the Go heap, and is returned only by Close.
type Instance struct {
	guest  *guest // nil once closed
	failed bool
	bytes  int64 // MemoryBytes, or zero if it must be measured
}

func (in *Instance) usable() error {
	switch {
	case in.guest == nil:
		return ErrClosed
	case in.failed:
		return errFailed
	}
	return nil
}

// Deliver runs the guest on one event, and returns the time at which it wants
// to be woken, or 0 for never.
//
// The error is a *Fault if the guest is at fault, and the cause of ctx if that
// ended, which is noticed within about a millisecond of computing. From
// abi.KindActivity on, an instance has no limit on fuel. After any error the
// instance can only be closed.
func (in *Instance) Deliver(ctx context.Context, e abi.Event, h Handler) (wakeAt int64, err error) {
	if err := in.usable(); err != nil {
		return 0, err
	}
	in.failed, in.bytes = true, 0
	if n := int64(len(e.Name)) + int64(len(e.Body)); n > math.MaxInt32 {
		return 0, fmt.Errorf("sandbox: an event of %d bytes does not fit a guest", n)
	}
	wakeAt, err = in.guest.deliver(ctx, e, h)
	in.failed = err != nil
	return wakeAt, err
}

// Clone returns an independent instance in the same state. It must be closed.
func (in *Instance) Clone(ctx context.Context) (*Instance, error) {
	if err := in.usable(); err != nil {
		return nil, err
	}
	src := in.guest
	clone, err := src.program.newInstance(ctx)
	if err != nil {
		return nil, err
	}
	dst := clone.guest
	linear.Copy(dst.memory.Memory, src.memory.Memory)
	if !dst.memory.syncSize() {
		clone.failed = true
		clone.Close()
		return nil, errMemorySize
	}
	for i, global := range dst.globals {
		global.Set(src.globals[i].Get())
	}
	dst.unmetered = src.unmetered
	return clone, nil
}

// MemoryBytes estimates what it costs to keep the instance: the memory that it
// shares with no other, and wazero's own state. It is zero once closed.
func (in *Instance) MemoryBytes() int64 {
	if in.guest != nil && in.bytes == 0 {
		in.bytes = in.guest.memory.Cost() + in.guest.program.overhead
	}
	return in.bytes
}

// Close returns the instance to its module's pool, or frees it. Closing again
// does nothing.
func (in *Instance) Close() {
	g := in.guest
	if g == nil {
		return
	}
	in.guest, in.bytes = nil, 0
	p := g.program
	if !in.failed {
		g.unmetered = false
		if cost := g.memory.Reset(); g.memory.syncSize() {
			p.pool.give(g, cost+p.overhead)
			return
		}
	}
	g.free()
	p.pool.give(nil, 0)
}
