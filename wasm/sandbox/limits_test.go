package sandbox

import (
	"context"
	"errors"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/reprise-engine/reprise/wasm/abi"
	w "github.com/reprise-engine/reprise/wasm/sandbox/internal/wasmtest"
)

func TestFaultsNameTheirFunctions(t *testing.T) {
	for kind, body := range map[FaultKind]w.Code{
		FaultTrap:   w.Asm(w.Unreachable),
		FaultFuel:   forever,
		FaultMemory: w.Loop(w.Const32(1), w.MemoryGrow(), w.Drop, w.Br(0)),
	} {
		g := newTiny()
		outer := g.Func("outer", void, w.Call(g.Func("inner", void, body)))
		m := g.load(t, Config{Fuel: 1_000_000, MaxMemoryBytes: 1 << 20}, w.Call(outer))
		equal(t, "the stack of "+string(kind), wantFault(t, instance(t, m), signal("", 0, ""), kind).Stack, "inner\nouter\n"+abi.EventExport)
	}
}

func TestNativeStackOverflow(t *testing.T) {
	g := newTiny()
	wantFault(t, instance(t, g.load(t, Config{}, w.Call(g.Func("f", void, w.Call(g.Next()))))), signal("", 0, ""), FaultStack)
}

func TestGuestCannotOutliveARefusalOfMemory(t *testing.T) {
	for _, calls := range []bool{false, true} {
		g := newTiny()
		body := w.Asm(step32, w.MemoryGrow(), w.Drop)
		if calls {
			body = w.Asm(body, g.call("complete", 0, 0, 0, 1), w.Drop)
		}
		in := instance(t, g.load(t, Config{MaxMemoryBytes: 1 << 20}, body))
		ask(t, in, 15)
		h := &recorder{}
		_, err := in.Handle(t.Context(), signal("", 1, ""), h)
		if f, ok := errors.AsType[*Fault](err); !ok || f.Kind != FaultMemory || !strings.Contains(f.Reason, "1 MiB") || h.result != "" {
			t.Errorf("got %#v and the result %q", err, h.result)
		}
	}
}

func TestFuelIsExactAndForEachEvent(t *testing.T) {
	const fuel = 3*portion + 17
	in := instance(t, newTiny().load(t, Config{Fuel: fuel}, countdown))
	for range 3 {
		ask(t, in, fuel-1) // entering the function costs one
	}
	wantFault(t, in, signal("", fuel, ""), FaultFuel)
}

func TestHostCallsCostFuel(t *testing.T) {
	g := newTiny("info")
	in := instance(t, g.load(t, Config{Fuel: 100 * hostCallFuel}, w.Loop(g.call("info", 0, 0, 0, 0), w.Drop, w.Br(0))))
	calls := 0
	_, err := in.Handle(t.Context(), signal("", 0, ""), &recorder{answer: func(abi.Func, []byte, []byte) ([]byte, error) {
		calls++
		return nil, nil
	}})
	if f, ok := errors.AsType[*Fault](err); !ok || f.Kind != FaultFuel || calls != 99 {
		t.Errorf("got %v after %d calls", err, calls)
	}
}

func TestActivitiesHaveNoFuelLimit(t *testing.T) {
	m := newTiny().load(t, Config{Fuel: 1000}, countdown)
	in := instance(t, m)
	result(t, in, abi.Event{Kind: abi.KindActivity, Step: 2 * portion})
	ask(t, in, 2*portion)
	ask(t, clone(t, in), 2*portion)
	in.Close()
	wantFault(t, instance(t, m), signal("", 2000, ""), FaultFuel)
}

// A guest that kept its thread would make this test hang in the collection.
func TestHostCollectsGarbageWhileAGuestLoops(t *testing.T) {
	g := newTiny("info")
	in := instance(t, g.load(t, Config{}, g.call("info", 0, 0, 0, 0), w.Drop, forever))
	ctx, cancel := context.WithCancelCause(t.Context())
	collected, started := errors.New("collected"), make(chan struct{})
	go func() {
		<-started
		for range 5 {
			runtime.GC()
		}
		cancel(collected)
	}()
	_, err := in.Handle(ctx, abi.Event{Kind: abi.KindActivity}, &recorder{answer: func(abi.Func, []byte, []byte) ([]byte, error) {
		close(started)
		return nil, nil
	}})
	equal(t, "the error", err, collected)
}

func TestPauseInAHostCallIsNoFault(t *testing.T) {
	g := newTiny("info")
	in := instance(t, g.load(t, Config{}, g.call("info", 0, 0, 0, 0), w.Drop, countdown, w.Const64(1), w.Return))
	synctest.Test(t, func(t *testing.T) {
		got, err := in.Handle(t.Context(), signal("", 2*portion, ""), &recorder{answer: func(abi.Func, []byte, []byte) ([]byte, error) {
			time.Sleep(24 * time.Hour)
			return nil, nil
		}})
		must(t, err)
		equal(t, "the answer", got, 1)
	})
}
