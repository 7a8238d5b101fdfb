package sdk_test

import (
	"context"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/reprise-engine/reprise/cmd/dev/harness"
	"github.com/reprise-engine/reprise/wasm/abi"
	"github.com/reprise-engine/reprise/wasm/build"
	"github.com/reprise-engine/reprise/wasm/sandbox"
)

var guestModule = sync.OnceValues(func() (*sandbox.Module, error) {
	wasm, err := build.Module(context.Background(), "testdata/guest", build.Options{Toolchain: os.Getenv("REPRISE_TEST_GO_TOOLCHAIN")})
	if err != nil {
		return nil, err
	}
	return load(wasm)
})

func load(wasm []byte) (*sandbox.Module, error) {
	rt, err := sandbox.New(context.Background(), sandbox.Config{CacheDir: harness.CompileCache()})
	if err != nil {
		return nil, err
	}
	return rt.Load(context.Background(), wasm)
}

// A host drives one instance, and writes each call as "function head body".
type host struct {
	t        testing.TB
	instance *sandbox.Instance
	replies  map[abi.Func]string
	refusals map[abi.Func]*abi.Error
	next     []string // replies to receive, before the one in replies

	now, wakeAt, steps int64
	calls              []string // of the latest event
}

func newHost(t testing.TB) *host {
	t.Helper()
	module, err := guestModule()
	if err != nil {
		t.Fatal(err)
	}
	return hostOf(t.Context(), t, module)
}

func hostOf(ctx context.Context, t testing.TB, module *sandbox.Module) *host {
	t.Helper()
	instance, err := module.NewInstance(ctx)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(instance.Close)
	return &host{
		t: t, instance: instance, replies: map[abi.Func]string{}, refusals: map[abi.Func]*abi.Error{},
		now: time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC).UnixNano(),
	}
}

func (h *host) Now() int64      { return h.now }
func (h *host) Random(p []byte) { clear(p) }

func (h *host) Call(fn abi.Func, head, body []byte) ([]byte, error) {
	if fn != abi.FuncInfo {
		parts := slices.DeleteFunc([]string{string(fn), string(head), string(body)}, func(s string) bool { return s == "" })
		h.calls = append(h.calls, strings.Join(parts, " "))
	}
	if err := h.refusals[fn]; err != nil {
		return nil, err
	}
	if fn == abi.FuncActivity || fn == abi.FuncChild || fn == abi.FuncHTTPSend || fn == abi.FuncHTTPRead {
		h.steps++
		return strconv.AppendInt(nil, h.steps, 10), nil
	}
	if fn == abi.FuncReceive && len(h.next) > 0 {
		reply := h.next[0]
		h.next = h.next[1:]
		return []byte(reply), nil
	}
	return []byte(h.replies[fn]), nil
}

func (h *host) try(kind abi.Kind, step int64, name, body string) (err error) {
	h.calls = nil
	h.wakeAt, err = h.instance.Handle(h.t.Context(), abi.Event{Kind: kind, Step: step, Name: name, Body: []byte(body)}, h)
	return err
}

func (h *host) deliver(kind abi.Kind, step int64, name, body string) *host {
	h.t.Helper()
	if err := h.try(kind, step, name, body); err != nil {
		h.t.Fatalf("%#v", err)
	}
	return h
}

func (h *host) start(name, args string) *host   { return h.deliver(abi.KindStart, 0, name, args) }
func (h *host) attempt(name, args string) *host { return h.deliver(abi.KindActivity, 0, name, args) }
func (h *host) signal(name, args string) *host  { return h.deliver(abi.KindSignal, 9, name, args) }
func (h *host) done(step int64, v string) *host { return h.deliver(abi.KindStepDone, step, "", v) }
func (h *host) fail(step int64, e string) *host { return h.deliver(abi.KindStepFailed, step, "", e) }
func (h *host) cancel() *host                   { return h.deliver(abi.KindCancel, 0, "", cancelled) }

func (h *host) wake() *host {
	h.now = h.wakeAt
	return h.deliver(abi.KindWake, 0, "", "")
}

const cancelled = `{"type":"cancelled","message":"stop"}`

// want checks the calls of the latest event. An ellipsis stands for any text.
func (h *host) want(calls ...string) *host {
	h.t.Helper()
	if !slices.EqualFunc(h.calls, calls, matches) {
		h.t.Fatalf("the guest called\n\t%s\nwant\n\t%s", strings.Join(h.calls, "\n\t"), strings.Join(calls, "\n\t"))
	}
	return h
}

func matches(text, pattern string) bool {
	first, rest, open := strings.Cut(pattern, "…")
	text, ok := strings.CutPrefix(text, first)
	if !ok || !open {
		return ok && text == ""
	}
	for i := range len(text) + 1 {
		if matches(text[i:], rest) {
			return true
		}
	}
	return false
}

func (h *host) wantWakeAt(at int64) *host {
	h.t.Helper()
	if h.wakeAt != at {
		h.t.Fatalf("the guest wants to wake at %d, want %d (it is %d)", h.wakeAt, at, h.now)
	}
	return h
}
