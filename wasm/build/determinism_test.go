package build

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/reprise-engine/reprise/cmd/dev/testtools"
	"github.com/reprise-engine/reprise/wasm/abi"
	"github.com/reprise-engine/reprise/wasm/sandbox"
)

// harmlessEdits each replace testdata/trace/edit.go.
var harmlessEdits = map[string]string{
	"a log line": `import "log"
		func edit() { log.Println("turn", turns, make([]byte, 50)) }`,
	"one more map": `var extra = map[int]int{1: 1}
		func edit() { extra = map[int]int{turns: 1}; for range extra {} }`,
	"another time for the collector": `import ("runtime"; "runtime/debug")
		func init() { debug.SetGCPercent(1) }
		func edit() { if turns%7 == 0 { runtime.GC() } }`,
	"an unrelated timer": `import "time"
		func edit() { time.AfterFunc(1000*time.Hour, func() {}); time.AfterFunc(time.Second/2, func() {}).Stop() }`,
}

func TestDeterminism(t *testing.T) { testDeterminism(t, Options{}) }

func TestDeterminismOnAnotherToolchain(t *testing.T) {
	testDeterminism(t, Options{Toolchain: otherToolchain(t)})
}

func otherToolchain(t *testing.T) string {
	testtools.Need(t, testtools.OtherGo)
	return os.Getenv("REPRISE_TEST_GO_TOOLCHAIN")
}

func testDeterminism(t *testing.T, o Options) {
	base := loadTrace(t, o, "")
	want := runTrace(t, base, 1, 0).lines

	t.Run("timers and contexts go in order", func(t *testing.T) {
		for _, n := range []int{12, 20} {
			inOrder := "[["
			for i := range n {
				inOrder += fmt.Sprintf(`"%d",`, i)
			}
			if !strings.Contains(strings.Join(want, "\n"), inOrder+`"at `) {
				t.Errorf("no report begins %s in\n%s", inOrder, strings.Join(want, "\n"))
			}
		}
	})
	t.Run("another seed gives other numbers", func(t *testing.T) {
		mine, other := strings.Split(want[0], `"`), strings.Split(runTrace(t, base, 2, 0).lines[0], `"`)
		for _, source := range []string{"v1 ", "v2 ", "crypto "} {
			i := slices.IndexFunc(mine, func(s string) bool { return strings.HasPrefix(s, source) })
			if i < 0 || mine[i] == other[i] {
				t.Errorf("%sgave %q and %q", source, mine, other)
			}
		}
		if !slices.Contains(mine, "seeds differ true") {
			t.Errorf("maphash repeats its seed: %q", mine)
		}
	})
	t.Run("allocation loads", func(t *testing.T) {
		collections := map[string]bool{}
		for load := 1; load <= 100; load++ {
			got := runTrace(t, base, 1, load)
			compareTraces(t, load, got.lines, want)
			collections[got.result] = true
		}
		if len(collections) < 4 {
			t.Errorf("the loads hardly moved the collector: its counts were %v", collections)
		}
	})
	for name, edit := range harmlessEdits {
		t.Run(name, func(t *testing.T) {
			rebuilt := loadTrace(t, o, edit)
			if rebuilt.Hash() == base.Hash() {
				t.Fatal("the edit did not change the module")
			}
			for _, load := range []int{0, 61} {
				compareTraces(t, load, runTrace(t, rebuilt, 1, load).lines, want)
			}
		})
	}
}

func compareTraces(t *testing.T, load int, got, want []string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Fatalf("at load %d the trace is\n%s\nwant\n%s", load, strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func loadTrace(t *testing.T, o Options, edit string) *sandbox.Module {
	t.Helper()
	dir := "testdata/trace"
	if edit != "" {
		source, err := os.ReadFile(dir + "/main.go")
		if err != nil {
			t.Fatal(err)
		}
		dir = newProject(t, map[string]string{"main.go": string(source), "edit.go": "package main\n" + edit})
	}
	wasm, err := Module(t.Context(), dir, o)
	if err != nil {
		t.Fatal(err)
	}
	rt, err := sandbox.New(t.Context(), sandbox.Config{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = rt.Close(context.Background()) })
	module, err := rt.Load(t.Context(), wasm)
	if err != nil {
		t.Fatal(err)
	}
	return module
}

// A tracer is a host that writes down each command, with the time of the event
// that it answered, and each wake-up.
type tracer struct {
	now    int64
	random *rand.ChaCha8
	steps  int64
	lines  []string
	result string
}

func (h *tracer) Now() int64      { return h.now }
func (h *tracer) Random(p []byte) { _, _ = h.random.Read(p) }

func (h *tracer) Call(fn abi.Func, head, body []byte) ([]byte, error) {
	switch fn {
	case abi.FuncLog:
		return nil, nil
	case abi.FuncComplete:
		h.result = string(body)
		return nil, nil
	case abi.FuncActivity:
		h.steps++
		h.lines = append(h.lines, fmt.Sprintf("%d %s", h.now, body))
		return strconv.AppendInt(nil, h.steps, 10), nil
	}
	return nil, fmt.Errorf("unexpected call %s %s", fn, head)
}

func runTrace(t *testing.T, module *sandbox.Module, seed byte, load int) *tracer {
	t.Helper()
	instance, err := module.NewInstance(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer instance.Close()
	h := &tracer{now: time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC).UnixNano(), random: rand.NewChaCha8([32]byte{seed})}
	event := abi.Event{Kind: abi.KindStart, Name: "trace", Body: fmt.Appendf(nil, "[%d]", load)}
	for done := int64(0); ; {
		wakeAt, err := instance.Handle(t.Context(), event, h)
		switch {
		case err != nil:
			t.Fatalf("at load %d: %#v", load, err)
		case h.result != "":
			return h
		case done < h.steps:
			done++
			h.now += int64(time.Millisecond)
			event = abi.Event{Kind: abi.KindStepDone, Step: done, Body: []byte("{}")}
		case wakeAt > h.now:
			h.now = wakeAt
			h.lines = append(h.lines, fmt.Sprint(h.now, " wake"))
			event = abi.Event{Kind: abi.KindWake}
		default:
			t.Fatalf("at load %d the workflow is stuck after\n%s", load, strings.Join(h.lines, "\n"))
		}
	}
}
