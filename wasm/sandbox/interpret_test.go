package sandbox

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/reprise-engine/reprise/cmd/dev/harness"
	"github.com/reprise-engine/reprise/wasm/abi"
)

// counter answers every call differently, and keeps what it was asked.
type counter struct {
	calls  int64
	asked  bytes.Buffer
	onCall func()
}

func (c *counter) Now() int64 {
	c.calls++
	return testNow + c.calls
}

func (c *counter) Random(p []byte) {
	for i := range p {
		c.calls++
		p[i] = byte(c.calls)
	}
}

func (c *counter) Call(fn abi.Func, _, body []byte) ([]byte, error) {
	c.calls++
	fmt.Fprintf(&c.asked, "%s %s\n", fn, body)
	if c.onCall != nil {
		c.onCall()
	}
	return nil, nil
}

// interpretGo loads the Go guest for the interpreter. Once it is compiled, that is from the tests' cache.
func interpretGo(t *testing.T, fuel int64) *Module {
	t.Helper()
	cache := filepath.Join(t.TempDir(), "cache")
	m := mustLoad(t, newRuntime(t, Config{Interpret: true, Trusted: true, Fuel: fuel, CacheDir: cache}), goGuest(t))
	_ = os.Symlink(harness.CompileCache(), cache) // Without it, the test is only slower.
	return m
}

// trace is all that a handler and a snapshot show of an event.
func trace(t *testing.T, in *Instance, e abi.Event, h *counter) string {
	t.Helper()
	wakeAt, err := in.Handle(t.Context(), e, h)
	must(t, err)
	snapshot, err := in.AppendSnapshot(nil)
	must(t, err)
	return fmt.Sprintln(wakeAt, h.calls, h.asked.String(), Hash(snapshot))
}

func TestAnInterpretedGuestDoesWhatACompiledOneDoes(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		event abi.Event
		// compileDuring has the compiler finish in the event's first call, and compileBefore ahead of it.
		compileDuring, compileBefore, wantInterpreted bool
	}{
		"a small event":             {event: signal("system", 1, ""), wantInterpreted: true},
		"one after the compiling":   {event: signal("system", 1, ""), compileBefore: true},
		"one that outlasts it":      {event: signal("report", 100, ""), compileDuring: true},
		"one that needs more stack": {event: signal("descend", 10_000, "")},
	} {
		t.Run(name, func(t *testing.T) {
			want, m := instance(t, loadGo(t, Config{})), interpretGo(t, 0)
			got, note := instance(t, m), signal("note", 0, `{"note":"a"}`)
			equal(t, "the first event", trace(t, got, note, &counter{}), trace(t, want, note, &counter{}))
			equal(t, "it starts in the interpreter", got.guest.code.interpreted, true)

			compile := func() {
				_, err := m.load.program.engines.awaitCompiled(t.Context())
				must(t, err)
			}
			h := &counter{}
			if c.compileBefore {
				compile()
			} else if c.compileDuring {
				h.onCall = compile
			}
			equal(t, "the event", trace(t, got, c.event, h), trace(t, want, c.event, &counter{}))
			equal(t, "it is interpreted", got.guest.code.interpreted, c.wantInterpreted)
			equal(t, "a clone's next event", trace(t, clone(t, got), note, &counter{}), trace(t, want, note, &counter{}))
		})
	}
}

func TestAnInterpretedGuestHasTheSameFaults(t *testing.T) {
	t.Parallel()
	const fuel = compileAfterFuel / 2
	compiled, interpreted := loadGo(t, Config{Fuel: fuel}), interpretGo(t, fuel)
	for name, kind := range map[string]FaultKind{"panic": FaultPanic, "exit": FaultTrap, "spin": FaultFuel} {
		e := signal(name, 0, "boom")
		equal(t, "the fault of "+name, wantFault(t, instance(t, interpreted), e, kind), wantFault(t, instance(t, compiled), e, kind))
	}
}

func TestAModuleIsCompiledOnlyOnceItHasDoneSomeWork(t *testing.T) {
	t.Parallel()
	compiling := make(chan struct{})
	r := newRuntime(t, Config{Interpret: true, Trusted: true, OnCompile: func(string) { close(compiling) }})
	m := mustLoad(t, r, goGuest(t))
	in := instance(t, m)
	result(t, in, signal("compute", 1, ""))
	select {
	case <-compiling:
		t.Fatal("it is compiled after one small event")
	default:
	}
	for m.load.program.engines.interpretedFuel.Load() <= compileAfterFuel {
		result(t, in, signal("compute", 1, ""))
	}
	<-compiling
}

func TestAModuleInTheCacheIsNotInterpreted(t *testing.T) {
	cache := t.TempDir()
	newTiny().load(t, Config{CacheDir: cache})
	in := instance(t, newTiny().load(t, Config{CacheDir: cache, Interpret: true}))
	equal(t, "it is interpreted", in.guest.code.interpreted, false)
}

func TestTheInterpretedCodeOfAnEarlierEditIsFreed(t *testing.T) {
	t.Parallel()
	r := newRuntime(t, Config{Interpret: true})
	earlier := mustLoad(t, r, goGuest(t))
	mustLoad(t, r, newTiny().build())
	runtime.GC()
	equal(t, "its code", earlier.load.program.engines.interpreted.Value(), nil)
	equal(t, "its next answer", result(t, instance(t, earlier), signal("note", 0, `{"note":"a"}`)), `["a"]`)
}

func TestATapeRefusesAnotherCall(t *testing.T) {
	recorded := &tape{handler: &counter{}}
	_, err := recorded.Call(abi.FuncLog, nil, []byte("a"))
	must(t, err)
	recorded.rewind()
	if _, err := recorded.Call(abi.FuncLog, nil, []byte("b")); !errors.Is(err, errDiverged) {
		t.Errorf("got %v", err)
	}
}
