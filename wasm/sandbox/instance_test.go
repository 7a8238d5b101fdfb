package sandbox

import (
	"errors"
	"slices"
	"sync"
	"testing"

	w "github.com/reprise-engine/reprise/wasm/sandbox/internal/wasmtest"
)

// stateful has a global of each awkward kind, for accumulate.
func stateful() *tiny {
	g := newTiny()
	g.Global(w.I64, w.Const64(0))
	g.Global(w.V128, w.SIMD(12, make(w.Code, 16)))
	return g
}

// accumulate grows the memory by step pages. It adds step to two globals and
// to the last word of memory, and returns those three and the size as digits.
var accumulate = func() w.Code {
	last := w.Asm(w.MemorySize(), w.Const32(16), 0x74, w.Const32(8), w.I32Sub) // 0x74 shifts left
	digit := w.Asm(w.Const64(10), w.I64Mul)
	return w.Asm(step32, w.MemoryGrow(), w.Drop,
		w.Global(0), step, w.I64Add, w.SetGlobal(0),
		w.Global(1), step, w.SIMD(18), w.SIMD(206), w.SetGlobal(1),
		last, last, w.Load64(), step, w.I64Add, w.Store64(),
		w.Global(0), digit, w.Global(1), w.SIMD(29, 1), w.I64Add, digit, last, w.Load64(), w.I64Add, digit, w.MemorySize(), w.Extend, w.I64Add, w.Return)
}()

func TestCloneCopiesAllState(t *testing.T) {
	in := instance(t, stateful().load(t, Config{}, accumulate))
	equal(t, "the state", ask(t, in, 2), 2223)
	c := clone(t, in)
	equal(t, "the clone's state", ask(t, c, 0), 2223)
	equal(t, "the clone's next state", ask(t, c, 1), 3314)
	equal(t, "the original's state", ask(t, in, 0), 2223)
}

func TestCloneOwesNothingToEarlierClones(t *testing.T) {
	const cell = 8 << 10
	// The guest adds its step to a cell of memory, and answers with the sum.
	in := instance(t, newTiny().load(t, Config{},
		w.Const32(cell), w.Const32(cell), w.Load64(), step, w.I64Add, w.Store64(), w.Const32(cell), w.Load64(), w.Return))
	for _, state := range []int64{0, 5} {
		for i := range 6 {
			c := clone(t, in)
			equal(t, "the clone's sum", ask(t, c, 100), state+100)
			if c.Close(); i%2 == 0 {
				in.spare.revert() // as if its goroutine had come before the next clone
			}
		}
		ask(t, in, 5)
	}
}

func TestReuseForgetsAllState(t *testing.T) {
	for name, limits := range map[string]w.Code{"no maximum": w.Asm(0, 1), "at its own maximum": w.Asm(1, 1, 3)} {
		g := stateful()
		g.Memories[0] = limits
		m := g.load(t, Config{}, accumulate)
		for range 3 {
			in := instance(t, m)
			equal(t, name+": the first state", ask(t, in, 0), 1)
			equal(t, name+": the grown state", ask(t, in, 2), 2223)
			in.Close()
		}
	}
}

func TestReusedMemoryEndsWhereTheImageDoes(t *testing.T) {
	m := newTiny().load(t, Config{}, step32, w.MemoryGrow(), w.Drop, w.Const32(pageBytes), w.Load64(), w.Return)
	in := instance(t, m)
	ask(t, in, 1)
	in.Close()
	contains(t, wantFault(t, instance(t, m), signal("", 0, ""), FaultTrap).Reason, "out of bounds")
}

func TestDroppedSegmentIsState(t *testing.T) {
	g := newTiny()
	segment := g.Passive("x")
	m := g.load(t, Config{}, w.Const32(0), w.Const32(0), w.Const32(1), w.MemoryInit(segment), w.DataDrop(segment))
	for range 2 {
		in := instance(t, m)
		ask(t, in, 0)
		wantFault(t, clone(t, in), signal("", 0, ""), FaultTrap)
		in.Close()
	}
}

func TestFailedOrClosedInstanceRefusesWork(t *testing.T) {
	m := newTiny().load(t, Config{}, step32, w.If(w.Unreachable))
	in := instance(t, m)
	wantFault(t, in, signal("", 1, ""), FaultTrap)
	for _, want := range []error{errFailed, ErrClosed} {
		_, err := in.Handle(t.Context(), signal("", 0, ""), &recorder{})
		equal(t, "Handle's error", err, want)
		_, err = in.Clone(t.Context())
		equal(t, "Clone's error", err, want)
		in.Close()
	}
}

func TestInstancesRunAtOnce(t *testing.T) {
	m := stateful().load(t, Config{}, accumulate)
	var wg sync.WaitGroup
	for range 8 {
		wg.Go(func() {
			for i := range 200 {
				in, err := m.NewInstance(t.Context())
				if errors.Is(err, ErrClosed) {
					return
				}
				if i == 150 {
					m.Close()
				}
				if got, err := in.Handle(t.Context(), signal("", 2, ""), &recorder{}); got != 2223 {
					t.Errorf("got %d, %v", got, err)
				}
				in.Close()
			}
		})
	}
	wg.Wait()
	equal(t, "the code is freed", *m.load.program.engines.compiled.Load() == code{}, true)
}

// fill grows the memory by step pages and writes all of them.
var fill = w.Asm(step32, w.MemoryGrow(), w.Drop, w.Const32(pageBytes), w.Const32(1), step32, w.Const32(16), 0x74, w.MemoryFill())

func TestMemoryBytesFollowsUse(t *testing.T) {
	in := instance(t, newTiny().load(t, Config{}, fill))
	before := in.MemoryBytes()
	ask(t, in, 64)
	if grown := in.MemoryBytes() - before; before <= 0 || grown < 4<<20 || grown > 5<<20 {
		t.Errorf("writing 4 MiB took the cost from %d to %d", before, in.MemoryBytes())
	}
}

func TestPoolIsBoundedAndTrimmed(t *testing.T) {
	m := newTiny().load(t, Config{}).load.program
	p := &m.pool
	guests := make([]*guest, 10)
	for i := range guests {
		in, err := m.newInstance(t.Context())
		must(t, err)
		guests[i] = in.guest
	}
	room := p.mostForAll - p.all.Load()
	for _, g := range guests {
		p.give(g, room/4)
	}
	open := func() (n int) {
		for _, g := range guests {
			if slices.ContainsFunc(p.idle, func(o pooled[*guest]) bool { return o.item == g }) {
				n++
			}
		}
		return n
	}
	equal(t, "the number kept", open(), 4)
	p.trim()
	g, err := p.take()
	must(t, err)
	p.give(g, 1)
	p.trim()
	equal(t, "the number kept when one was needed", open(), 1)
	p.trim()
	equal(t, "the number kept when none was needed", open(), 0)
}

func TestInstancesThatWaitShareOneRunner(t *testing.T) {
	// It adds its step to what its memory holds, and returns the sum.
	const load, store = 0x29, 0x37
	sum := w.Asm(w.Const32(0), load, 0, 0)
	m := newTiny().load(t, Config{}, w.Const32(0), sum, step, 0x7c, store, 0, 0, sum, w.Return)
	instances := make([]*Instance, 50)
	for i := range instances {
		instances[i] = instance(t, m)
		ask(t, instances[i], int64(i))
	}
	for i, in := range instances {
		equal(t, "the sum", ask(t, in, 100), int64(i)+100)
	}
	equal(t, "the runners", len(m.load.program.runners.idle), 1)
}

func TestMemoryStopsAtTheModulesOwnMaximum(t *testing.T) {
	g := newTiny()
	g.Memories = []w.Code{w.Asm(1, 1, 3)}
	const extendSigned = 0xac
	m := g.load(t, Config{}, step32, w.MemoryGrow(), extendSigned, w.Return)
	full, other := instance(t, m), instance(t, m)
	equal(t, "growing to the maximum", ask(t, full, 2), 1)
	equal(t, "the size of another instance", ask(t, other, 0), 1)
	equal(t, "growing past the maximum", ask(t, full, 1), -1)
	equal(t, "the size", ask(t, full, 0), 3)
}
