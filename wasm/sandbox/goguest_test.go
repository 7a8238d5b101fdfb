package sandbox

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/reprise-engine/reprise/wasm/abi"
)

func note(text string) abi.Event { return signal("note", 0, `{"note":"`+text+`"}`) }

func TestGoGuestSeesOnlyTheHandler(t *testing.T) {
	m := loadGo(t, Config{})
	equal(t, "manifest", fmt.Sprint(m.Manifest()), "{[order] [charge] []}")
	equal(t, "hash", m.Hash(), Hash(goGuest(t)))
	h := &recorder{}
	wakeAt, err := instance(t, m).Handle(t.Context(), signal("system", 42, ""), h)
	must(t, err)
	equal(t, "wake-up", wakeAt, 42)
	equal(t, "result", h.result, fmt.Sprintf(`"%d [7 7] 0 true"`, int64(testNow)))
	equal(t, "log", h.log, "to stdout\n")
}

func TestGoGuestFaults(t *testing.T) {
	m := loadGo(t, Config{Fuel: 50_000_000, MaxMemoryBytes: 32 << 20})
	for name, c := range map[string]struct {
		event  abi.Event
		kind   FaultKind
		reason string
		stack  []string
	}{
		"panic":               {signal("panic", 0, "boom"), FaultPanic, "panic: boom", []string{"goroutine ", "main.explode", "guest/main.go:"}},
		"panic after chatter": {signal("panic", 100_000, "boom"), FaultPanic, "panic: boom", []string{"main.explode"}},
		"long panic":          {signal("panic", 0, strings.Repeat("é\xff\n", 5_000)), FaultPanic, "panic: é", []string{"main.explode"}},
		"exit":                {signal("exit", 0, ""), FaultTrap, "the guest exited with code 3: giving up", []string{"os.Exit"}},
		"loop":                {signal("spin", 0, ""), FaultFuel, "out of fuel", []string{"main.spin\n"}},
		"sleep in WASI":       {signal("sleep", 0, ""), FaultFuel, "out of fuel", []string{"runtime."}},
		"recursion":           {signal("recurse", 0, ""), FaultStack, "stack overflow", []string{"main.recurse", "guest/main.go:"}},
		"allocation":          {signal("hoard", 1<<20, ""), FaultMemory, "out of memory: the guest needs more than the limit of 32 MiB", []string{"guest/main.go:"}},
		"4 GiB at once":       {signal("hoard", 1<<32-1<<20, ""), FaultMemory, "out of memory: the guest needs more than the limit of 32 MiB", []string{"guest/main.go:"}},
	} {
		t.Run(name, func(t *testing.T) {
			in := instance(t, m)
			f := wantFault(t, in, c.event, c.kind)
			if !strings.HasPrefix(f.Reason, c.reason) {
				t.Errorf("reason is %q, want it to start with %q", f.Reason, c.reason)
			}
			contains(t, f.Stack, c.stack...)
			if len(f.Reason) > maxReasonBytes || len(f.Stack) > maxStackBytes || !utf8.ValidString(f.Reason+f.Stack) {
				t.Errorf("a reason of %d bytes and a stack of %d are too long, or not UTF-8", len(f.Reason), len(f.Stack))
			}
			in.Close()
			equal(t, "the next instance's notes", result(t, instance(t, m), note("a")), `["a"]`)
		})
	}
}

func TestGoCloneIsIndependent(t *testing.T) {
	in := instance(t, loadGo(t, Config{}))
	result(t, in, note("a"))
	result(t, in, signal("keep", 8<<20, ""))
	c := clone(t, in)
	equal(t, "the clone's notes", result(t, c, note("b")), `["a","b"]`)
	equal(t, "the original's notes", result(t, in, note("c")), `["a","c"]`)
	in.Close()
	equal(t, "the clone's notes", result(t, c, note("d")), `["a","b","d"]`)
}

func TestReusedGoInstanceDoesNotDiverge(t *testing.T) {
	m := loadGo(t, Config{})
	history := func(in *Instance) string {
		out := result(t, in, note("a")) + result(t, in, signal("keep", 2<<20, ""))
		return out + Hash(in.guest.memory.Bytes())
	}
	want := history(instance(t, m))
	for _, bytes := range []int64{1, 600 << 10, 20 << 20} {
		used := instance(t, m)
		result(t, used, signal("keep", bytes, ""))
		g := used.guest
		used.Close()
		reused := instance(t, m)
		equal(t, "reuse", reused.guest == g, true)
		equal(t, "history", history(reused), want)
	}
}
