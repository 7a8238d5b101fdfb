package sandbox

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/reprise-engine/reprise/cmd/dev/harness"
	"github.com/reprise-engine/reprise/wasm/abi"
)

// scratch lasts for all tests, which share a Go guest.
var scratch string

func TestMain(m *testing.M) {
	var err error
	if scratch, err = os.MkdirTemp("", "sandbox-test"); err != nil {
		panic(err)
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	m.Run()
}

var buildGoGuest = sync.OnceValues(func() ([]byte, error) {
	file := filepath.Join(scratch, "guest.wasm")
	cmd := exec.Command("go", "build", "-buildvcs=false", "-buildmode=c-shared", "-o", file, "./testdata/guest")
	cmd.Env = append(os.Environ(), "GOOS=wasip1", "GOARCH=wasm")
	if out, err := cmd.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("%w: %s", err, out)
	}
	return os.ReadFile(file)
})

func goGuest(t testing.TB) []byte {
	t.Helper()
	wasm, err := buildGoGuest()
	must(t, err)
	return wasm
}

func loadGo(t testing.TB, c Config) *Module {
	t.Helper()
	c.CacheDir = harness.CompileCache()
	return mustLoad(t, newRuntime(t, c), goGuest(t))
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

func contains(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%.3000s", part, text)
		}
	}
}

func newRuntime(t testing.TB, c Config) *Runtime {
	t.Helper()
	r, err := New(t.Context(), c)
	must(t, err)
	t.Cleanup(func() { must(t, r.Close(t.Context())) })
	return r
}

func mustLoad(t testing.TB, r *Runtime, wasm []byte) *Module {
	t.Helper()
	m, err := r.Load(t.Context(), wasm)
	must(t, err)
	return m
}

func instance(t testing.TB, m *Module) *Instance {
	t.Helper()
	in, err := m.NewInstance(t.Context())
	must(t, err)
	t.Cleanup(in.Close)
	return in
}

func clone(t testing.TB, in *Instance) *Instance {
	t.Helper()
	c, err := in.Clone(t.Context())
	must(t, err)
	t.Cleanup(c.Close)
	return c
}

// recorder keeps what a guest logs and completes with.
type recorder struct {
	log, result string
	// answer, if set, answers every call.
	answer func(fn abi.Func, head, body []byte) ([]byte, error)
}

const testNow = 1_700_000_000_000_000_000

func (*recorder) Now() int64 { return testNow }

func (*recorder) Random(p []byte) {
	for i := range p {
		p[i] = 7
	}
}

func (r *recorder) Call(fn abi.Func, head, body []byte) ([]byte, error) {
	if fn == abi.FuncLog {
		r.log += string(body)
	} else {
		r.result = string(body)
	}
	if r.answer != nil {
		return r.answer(fn, head, body)
	}
	return nil, nil
}

func signal(name string, step int64, body string) abi.Event {
	return abi.Event{Kind: abi.KindSignal, Name: name, Step: step, Body: []byte(body)}
}

// result returns what the guest completes with.
func result(t testing.TB, in *Instance, e abi.Event) string {
	t.Helper()
	h := &recorder{}
	_, err := in.Handle(t.Context(), e, h)
	must(t, err)
	return h.result
}

func wantFault(t testing.TB, in *Instance, e abi.Event, kind FaultKind) Fault {
	t.Helper()
	_, err := in.Handle(t.Context(), e, &recorder{})
	f, ok := errors.AsType[*Fault](err)
	if !ok || f.Kind != kind {
		t.Fatalf("got %#v, want a fault of kind %s", err, kind)
	}
	return *f
}
