package sandbox

import (
	"context"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/reprise-engine/reprise/wasm/abi"
	"github.com/reprise-engine/reprise/wasm/build"
)

var buildSDKGuest = sync.OnceValues(func() ([]byte, error) {
	return build.Module(context.Background(), "testdata/sdk", build.Options{})
})

func loadSDK(t testing.TB) *Module {
	t.Helper()
	wasm, err := buildSDKGuest()
	must(t, err)
	return mustLoad(t, newRuntime(t, Config{CacheDir: filepath.Join(scratch, "cache")}), wasm)
}

var (
	payload    = `"` + strings.Repeat("x", 100) + `"`
	sdkHistory = []abi.Event{
		{Kind: abi.KindStart, Name: "steps", Body: []byte("[" + payload + "]")},
		{Kind: abi.KindStepDone, Step: 1, Body: []byte(payload)},
		{Kind: abi.KindStepDone, Step: 2, Body: []byte(payload)},
		{Kind: abi.KindStepDone, Step: 3, Body: []byte(payload)},
	}
)

// stepper numbers a workflow's activities.
type stepper struct {
	recorder
	steps int64
}

func (s *stepper) Call(fn abi.Func, head, body []byte) ([]byte, error) {
	if fn != abi.FuncActivity {
		return s.recorder.Call(fn, head, body)
	}
	s.steps++
	return strconv.AppendInt(nil, s.steps, 10), nil
}

// runWorkflow runs a workflow to its end, and leaves the instance open.
func runWorkflow(t testing.TB, m *Module) *Instance {
	in, err := m.NewInstance(t.Context())
	h := &stepper{}
	for i := 0; i < len(sdkHistory) && err == nil; i++ {
		_, err = in.Handle(t.Context(), sdkHistory[i], h)
	}
	if err != nil || h.result != payload {
		t.Fatalf("the workflow ended with %q, %v", h.result, err)
	}
	return in
}

func TestSDKGuest(t *testing.T) {
	m := loadSDK(t)
	first := runWorkflow(t, m)
	want := Hash(first.guest.memory.Bytes())
	first.Close()
	second := runWorkflow(t, m)
	equal(t, "the memory of a reused instance", Hash(second.guest.memory.Bytes()), want)
	second.Close()

	f := wantFault(t, instance(t, m), abi.Event{Kind: abi.KindStart, Name: "steps", Body: []byte(`["panic"]`)}, FaultPanic)
	equal(t, "the reason", f.Reason, "panic: boom")
	contains(t, f.Stack, "main.steps", "main.go:17")
}
