package sandbox

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/reprise-engine/reprise/wasm/abi"
	w "github.com/reprise-engine/reprise/wasm/sandbox/internal/wasmtest"
)

func TestLoadSaysWhatIsWrong(t *testing.T) {
	bare := func(edit func(*w.Module)) []byte {
		m := &w.Module{}
		edit(m)
		return m.Bytes()
	}
	with := func(edit func(*tiny), imports ...string) []byte {
		g := newTiny(imports...)
		edit(g)
		return g.build()
	}
	manifest := func(text string) []byte { return with(func(g *tiny) { g.manifest(text) }) }
	imported := func(kind ...any) []byte {
		return bare(func(m *w.Module) { m.Imports = []w.Code{w.Asm("env", "x", w.Asm(kind...))} })
	}
	good := newTiny().build()
	r := newRuntime(t, Config{MaxModuleBytes: 4 << 10, MaxMemoryBytes: 1 << 20, Fuel: 1_000_000})
	for want, wasm := range map[string][]byte{
		"it is empty; build one with `reprise build`": nil,

		"it is text":             []byte("package main\n"),
		"WebAssembly text":       []byte("(module)"),
		"(ELF)":                  []byte("\x7fELF\x02\x01"),
		"(Mach-O)":               []byte("\xcf\xfa\xed\xfe"),
		"(Windows)":              []byte("MZ\x90\x00"),
		"a component":            []byte("\x00asm\x0d\x00\x01\x00"),
		"the bytes 01 02":        {1, 2},
		"cut short":              good[:len(good)/2],
		"the limit is 4 KiB":     append(bytes.Clone(good), make([]byte, 4<<10)...),
		"cannot pop":             newTiny().build(w.I64Add),
		`imports the table "x"`:  imported(1, w.Funcref, 0, 0),
		`imports the memory "x"`: imported(2, 0, 1),
		`imports the global "x"`: imported(3, w.I32, 0),

		`imports "fetch" from "env"`:     with(func(g *tiny) { g.Import("env", "fetch", void) }),
		"as reqwest does":                with(func(g *tiny) { g.Import("__wbindgen_placeholder__", "__wbindgen_describe", void) }),
		"activity::http in Rust":         with(func(g *tiny) { g.Import("./app_bg.js", "__wbg_fetch_1", void) }),
		"has no sockets":                 with(func(g *tiny) { g.Import(wasiModule, "sock_open", void) }),
		"network to a native activity":   with(func(g *tiny) { g.Import("wasi:sockets/tcp@0.2.0", "[method]tcp-socket.start-connect", void) }),
		"reprise_http in C":              with(func(g *tiny) { g.Import("env", "socket", void) }),
		"preview 2: build for":           with(func(g *tiny) { g.Import("wasi:io/poll@0.2.0", "poll", void) }),
		`from "reprise:sandbox", but`:    with(func(g *tiny) { g.Import("reprise:sandbox", "refuel", void) }),
		"upgrade the host":               with(func(g *tiny) { g.Import("reprise", "teleport", void) }),
		"declare it as () -> (i64)":      with(func(g *tiny) { g.Import("reprise", "now", void) }),
		"are the host's":                 with(func(g *tiny) { g.Func("reprise:start", void) }),
		"starts with 2 MiB of memory":    with(func(g *tiny) { g.Memories[0] = w.Asm(0, 32) }),
		`"_initialize" is of the wrong`:  with(func(g *tiny) { g.Func("_initialize", eventType, step) }),
		"version 2 of the ABI":           bare(func(m *w.Module) { m.Import("reprise", "new", void); m.Func("reprise_event_v2", void) }),
		"plain `go build`":               bare(func(m *w.Module) { m.Func("_start", void) }),
		`not export "reprise_event_v1"`:  bare(func(*w.Module) {}),
		`"reprise_event_v1" is of the w`: bare(func(m *w.Module) { m.Func(abi.EventExport, void) }),
		"does not export its memory":     bare(func(m *w.Module) { m.Func(abi.EventExport, eventType, step) }),

		"initialised: trap: unreachable": with(func(g *tiny) { g.Func("_initialize", void, w.Unreachable) }),
		"initialised: out of fuel":       with(func(g *tiny) { g.Start = w.Asm(g.Func("start", void, forever)) }),
		"described itself: out of fuel":  with(func(g *tiny) { g.describe = forever }),
		"did not describe itself":        with(func(g *tiny) { g.describe = nil }),
		"gave no message":                with(func(g *tiny) { g.describe = w.Asm(g.call("fail", 0, 0, 0, 0), w.Drop) }, "fail"),
		"manifest is not valid":          manifest(`{"workflows":1}`),
		"blank workflow name":            manifest(`{"workflows":[" "]}`),
		`the activity "a" twice`:         manifest(`{"workflows":["a"],"activities":["a","a"]}`),
	} {
		_, err := r.Load(t.Context(), wasm)
		if e, ok := errors.AsType[*LoadError](err); ok {
			contains(t, e.Reason, want)
		} else {
			t.Errorf("got %v, want a LoadError with %q", err, want)
		}
	}
	equal(t, "the number of loads left behind", len(r.loads), 0)
}

func TestFailedDescribeGivesItsMessage(t *testing.T) {
	for _, fn := range []string{"fail", "refuse"} {
		g := newTiny(fn)
		g.describe = w.Asm(g.call(fn, g.Text(0, `{"message":"use the overlay"}`), 0, 0), w.Drop)
		_, err := newRuntime(t, Config{}).Load(t.Context(), g.build())
		if e, ok := errors.AsType[*LoadError](err); !ok || e.Reason != "use the overlay" {
			t.Errorf("%s gave %#v", fn, err)
		}
	}
}

func TestDamagedModulesLoadOrAreRefused(t *testing.T) {
	good := stateful().build(accumulate)
	r := newRuntime(t, Config{Fuel: 100_000})
	for i := range good {
		damaged := bytes.Clone(good)
		damaged[i]++
		m, err := r.Load(t.Context(), damaged)
		if err == nil {
			m.Close()
		} else if _, ok := errors.AsType[*LoadError](err); !ok {
			t.Errorf("damage at byte %d gave %v", i, err)
		}
	}
}

func TestInstancesStartFromTheImage(t *testing.T) {
	g := newTiny()
	g.Text(0, "\x02")
	count := g.Global(w.I64, w.Const64(0))
	update := func(op int, n int64) w.Code {
		return w.Asm(w.Const32(0), w.Const32(0), w.Load64(), w.Const64(n), op, w.Store64(), w.Global(count), w.Const64(1000), w.I64Add, w.SetGlobal(count))
	}
	g.Start = w.Asm(g.Func("start", void, update(w.I64Add, 3)))
	g.Func("_initialize", void, update(w.I64Mul, 10), w.Const32(2), w.MemoryGrow(), w.Drop)
	g.describe = w.Asm(g.describe, update(w.I64Add, 1))
	m := g.load(t, Config{}, w.Const32(0), w.Load64(), w.Global(count), w.I64Add, w.MemorySize(), w.Extend, w.I64Add, w.Return)
	for range 2 { // one from the pool, and a new one
		equal(t, "the state", ask(t, instance(t, m), 0), (2+3)*10+2000+3)
	}
}

func TestSameBytesCompileOnceAndCloseApart(t *testing.T) {
	var compiles atomic.Int64
	r := newRuntime(t, Config{OnCompile: func(string) { compiles.Add(1) }})
	wasm := newTiny().build(step, w.Return)
	modules, errs := make([]*Module, 8), make([]error, 8)
	var wg sync.WaitGroup
	for i := range modules {
		wg.Go(func() { modules[i], errs[i] = r.Load(t.Context(), wasm) })
	}
	wg.Wait()
	must(t, errors.Join(errs...))
	equal(t, "compiles", compiles.Load(), 1)
	for _, m := range modules {
		equal(t, "the answer", ask(t, instance(t, m), 5), 5)
		m.Close()
		m.Close()
		_, err := m.NewInstance(t.Context())
		equal(t, "a closed module's error", err, ErrClosed)
	}
	equal(t, "the answer after loading again", ask(t, instance(t, mustLoad(t, r, wasm)), 5), 5)
}

func TestInstancesOutliveModuleAndRuntime(t *testing.T) {
	r := newRuntime(t, Config{})
	m := mustLoad(t, r, newTiny().build(step, w.Return))
	in := instance(t, m)
	must(t, r.Close(t.Context()))
	c := clone(t, in)
	in.Close()
	equal(t, "the answer", ask(t, c, 5), 5)
	c.Close()
	equal(t, "the code is freed", *m.load.program.engines.compiled.Load() == code{}, true)
	_, err := r.Load(t.Context(), newTiny().build())
	equal(t, "a closed runtime's error", err, ErrClosed)
}

func TestCancelledLoadDoesNotFailAnother(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	wasm, other := newTiny().build(), make(chan error)
	var r *Runtime
	r = newRuntime(t, Config{OnCompile: func(hash string) {
		if ctx.Err() != nil {
			return
		}
		go func() { _, err := r.Load(t.Context(), wasm); other <- err }()
		for joined := false; !joined; {
			r.mu.Lock()
			joined = r.loads[hash].users == 2
			r.mu.Unlock()
		}
		cancel()
	}})
	_, err := r.Load(ctx, wasm)
	equal(t, "the cancelled load's error", err, context.Canceled)
	must(t, <-other)
}

func TestAFullCompileCacheKeepsWhatWasUsedLast(t *testing.T) {
	dir := t.TempDir()
	compiles := func(maxBytes int64, wasm []byte) (n int) {
		mustLoad(t, newRuntime(t, Config{CacheDir: dir, CacheBytes: maxBytes, OnCompile: func(string) { n++ }}), wasm)
		return n
	}
	first, second := newTiny().build(), newTiny().build(step, w.Return)
	equal(t, "compiles of two new modules", compiles(1, first)+compiles(1, second), 2)
	equal(t, "compiles of the newer", compiles(1, second), 0)
	equal(t, "compiles of the older", compiles(0, first), 1)
	equal(t, "compiles once both fit", compiles(0, second)+compiles(0, first), 0)
}

func TestCompileCache(t *testing.T) {
	wasm := newTiny().build(step, w.Return)
	compiles := func(dir string) (n int) {
		r := newRuntime(t, Config{CacheDir: dir, OnCompile: func(hash string) { n++; equal(t, "hash", hash, Hash(wasm)) }})
		equal(t, "the answer", ask(t, instance(t, mustLoad(t, r, wasm)), 5), 5)
		return n
	}
	dir := filepath.Join(t.TempDir(), "cache")
	equal(t, "compiles with an empty cache", compiles(dir), 1)
	equal(t, "compiles with a full cache", compiles(dir), 0)

	for name, damage := range map[string]func([]byte) []byte{
		"cut short":    func(b []byte) []byte { return b[:len(b)/2] },
		"wrong offset": func(b []byte) []byte { b[7+int(b[6])+4]++; return b },
	} {
		must(t, filepath.WalkDir(dir, func(path string, d fs.DirEntry, err error) error {
			if err != nil || d.IsDir() || d.Name() == sumFile {
				return err
			}
			b, err := os.ReadFile(path)
			must(t, err)
			return os.WriteFile(path, damage(b), 0o600)
		}))
		equal(t, "compiles with an entry that is "+name, compiles(dir), 1)
		equal(t, "compiles with a mended cache", compiles(dir), 0)
	}

	file := filepath.Join(t.TempDir(), "file")
	must(t, os.WriteFile(file, nil, 0o600))
	equal(t, "compiles with a cache that cannot be written", compiles(file), 1)
}
