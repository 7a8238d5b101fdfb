package rewrite

import (
	"bytes"
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"

	w "github.com/reprise-engine/reprise/wasm/sandbox/internal/wasmtest"
)

var (
	unary = w.Type(w.Asm(I64), w.Asm(I64))
	void  = w.Type(nil, nil)
)

func rewrite(wasm []byte) (Result, error) {
	m, err := Parse(wasm)
	if err != nil {
		return Result{}, err
	}
	return m.Rewrite()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// start instantiates a module, rewritten or not. A rewritten one is refuelled
// at every charge, and the charges are added to burnt.
func start(t *testing.T, wasm []byte, burnt *int64) api.Module {
	t.Helper()
	ctx := t.Context()
	r := wazero.NewRuntime(ctx)
	t.Cleanup(func() { must(t, r.Close(ctx)) })
	_, err := r.NewHostModuleBuilder("host").NewFunctionBuilder().WithFunc(func(v int64) int64 { return v * 2 }).Export("double").Instantiate(ctx)
	must(t, err)
	if burnt == nil {
		m, err := r.Instantiate(ctx, wasm)
		must(t, err)
		return m
	}
	_, err = r.NewHostModuleBuilder(RefuelModule).NewFunctionBuilder().WithFunc(func(_ context.Context, m api.Module) {
		fuel := m.ExportedGlobal(FuelExport).(api.MutableGlobal)
		*burnt -= int64(fuel.Get())
		fuel.Set(0)
	}).Export(RefuelName).Instantiate(ctx)
	must(t, err)
	out, err := rewrite(wasm)
	must(t, err)
	m, err := r.Instantiate(ctx, out.Wasm)
	must(t, err)
	for _, d := range out.Data {
		m.Memory().Write(d.Offset, d.Bytes)
	}
	if fn := m.ExportedFunction(StartExport); fn != nil {
		_, err = fn.Call(ctx)
		must(t, err)
	}
	return m
}

// sampler uses every shape of instruction, segment and global.
func sampler() []byte {
	m := &w.Module{}
	double := m.Import("host", "double", unary)
	m.Memory(1)
	m.Text(16, "an active segment")
	m.Text(20, "overlaps")
	passive := m.Passive("a passive segment")
	lanes := w.Code("0123456789abcdef")
	count, vector := m.Global(I64, w.Const64(-1<<63)), m.Global(v128, w.SIMD(12, lanes))
	n, n32, zero := w.Local(0), w.Asm(w.Local(0), w.Wrap), w.Const32(0)

	m.Start = w.Asm(m.Func("start", void, w.Const32(200), w.Const32(16), w.Load64(), w.Store64()))
	self := m.Next()
	m.Func("recursion", unary, n, w.I64Eqz, w.If(w.Const64(1), w.Return), n, n, w.Const64(1), w.I64Sub, w.Call(self), w.I64Mul)
	loop := m.Func("loop", unary, w.Block(w.Loop(n, w.I64Eqz, w.BrIf(1),
		w.Global(count), n, w.Call(double), w.I64Add, w.SetGlobal(count),
		n, w.Const64(1), w.I64Sub, w.SetLocal(0), w.Br(0))), w.Global(count))
	m.Func("switch", unary, w.Block(w.Block(n32, 0x0e, 2, 0, 1, 0), w.Const64(7), w.Return),
		n, 0x03, 0, w.Const64(3), w.I64Add, w.End) // a loop with a parameter
	m.Func("long", unary, n, bytes.Repeat(w.Asm(w.Const64(3), w.I64Mul), 500))
	m.Func("floats", unary, 0x43, w.Code{0x0b, 0x10, 0x03, 0x42}, 0xfc, 4, 0x44, w.Code("\x10\x03\x0b\xfc\xfd\x23\x24\x42"), 0xfc, 6,
		n32, 0x1c, 1, I64, 0xc2)
	m.Func("bulk", unary, w.Const32(300), n32, n32, w.MemoryFill(), w.Const32(302), w.Const32(16), n32, w.MemoryCopy(),
		w.Const32(400), w.Const32(16), w.Const32(9), w.MemoryCopy(), w.Const32(300), w.Load64())
	m.Func("init", unary, w.Const32(500), w.Const32(1), n32, w.MemoryInit(passive), n32, w.If(w.DataDrop(passive)), w.Const32(500), w.Load64())
	m.Func("grow", unary, n32, w.MemoryGrow(), w.MemorySize(), w.I32Add, w.Extend)
	m.Func("simd", unary,
		w.Global(vector), n, w.SIMD(18), w.SIMD(206), w.Const32(16), w.SIMD(0, 0, 2), w.SIMD(13, w.Code("\x10\x03\x0b\x02\x04\x05\x00\x01\x08\x09\x0a\x0b\x0c\x0d\x0e\x1f")), w.SetGlobal(vector),
		w.Const32(600), w.Const32(16), w.Global(vector), w.SIMD(84, 0, 3, 3), w.Const32(16), w.SIMD(93, 0, 0x10), w.SIMD(81), w.SIMD(11, 0, 0),
		w.Global(vector), w.SIMD(29, 1))

	m.Tables = []w.Code{w.Asm(funcref, 0, 4), w.Asm(funcref, 1, 4, 9)}
	ref := func(fn uint32) w.Code { return w.Asm(0xd2, fn, w.End) }
	m.Globals = append(m.Globals, w.Asm(funcref, 0, ref(loop)))
	m.Elements = []w.Code{
		w.Asm(0, zero, w.End, w.Vec(w.Asm(double), w.Asm(self))),
		w.Asm(1, 0, w.Vec(w.Asm(loop))),
		w.Asm(2, 1, zero, w.End, 0, w.Vec(w.Asm(loop), w.Asm(double))),
		w.Asm(3, 0, w.Vec(w.Asm(self))),
		w.Asm(4, w.Const32(2), w.End, w.Vec(ref(loop), w.Asm(0xd0, funcref, w.End))),
		w.Asm(5, funcref, w.Vec(ref(self))),
		w.Asm(6, 1, w.Const32(2), w.End, funcref, w.Vec(ref(self))),
		w.Asm(7, funcref, w.Vec(ref(loop))),
	}
	m.Func("tables", unary, n, n32, 0x11, 0, 0, n, n32, 0x11, 0, w.Code{0x81, 0x80, 0x00}, w.I64Add)
	m.Func("references", unary, 0xfc, 13, 1, n32, 0x25, 0, 0xd1, 0xd2, self, 0xd1, w.I32Add, 0xd0, externref, 0xd1, w.I32Add,
		w.Global(2), 0xd1, w.I32Add, 0xfc, 16, 1, w.I32Add, w.Extend)
	return m.Bytes()
}

func TestRewrittenModuleComputesTheSame(t *testing.T) {
	original, rewritten := start(t, sampler(), nil), start(t, sampler(), new(int64))
	for _, name := range strings.Fields("recursion loop switch long floats bulk init grow simd tables references") {
		succeeded := false
		for _, arg := range []uint64{0, 1, 2, 3, 0, 12} {
			// Errors hold stack traces, so this compares the names too.
			want, wantErr := original.ExportedFunction(name).Call(t.Context(), arg)
			got, gotErr := rewritten.ExportedFunction(name).Call(t.Context(), arg)
			if fmt.Sprint(got, gotErr) != fmt.Sprint(want, wantErr) {
				t.Errorf("%s(%d) = %v, %v; want %v, %v", name, arg, got, gotErr, want, wantErr)
			}
			succeeded = succeeded || wantErr == nil
		}
		want, _ := original.Memory().Read(0, original.Memory().Size())
		got, _ := rewritten.Memory().Read(0, rewritten.Memory().Size())
		if !succeeded || !bytes.Equal(got, want) {
			t.Fatalf("%s always traps, or leaves another memory", name)
		}
	}
}

func TestFuelFollowsWork(t *testing.T) {
	n32, zero := w.Asm(w.Local(0), w.Wrap), w.Const32(0)
	nops := func(n int) w.Code { return bytes.Repeat(w.Code{1}, n) }
	for name, c := range map[string]struct {
		body     w.Code
		min, max int64
	}{
		"nothing":        {nil, 1, 1},
		"loop":           {w.Loop(w.Local(0), w.Const64(1), w.I64Sub, w.SetLocal(0), n32, w.BrIf(0)), 32_000, 32_001},
		"fill":           {w.Asm(zero, zero, n32, w.MemoryFill()), 1000, 1001},
		"constant fill":  {w.Asm(zero, zero, w.Const32(32_000), w.MemoryFill()), 1000, 1001},
		"copy":           {w.Asm(zero, zero, n32, w.MemoryCopy()), 1000, 1001},
		"init":           {w.Asm(zero, zero, n32, w.MemoryInit(0)), 1000, 1001},
		"straight code":  {nops(100 * maxStretch), 100 * stretchCost, 101 * stretchCost},
		"skipped code":   {w.Block(n32, w.BrIf(0), nops(100*maxStretch)), 1, 1 + stretchCost},
		"branches":       {bytes.Repeat(w.Block(nops(maxStretch/2), w.Br(0)), 200), 100 * stretchCost, 110 * stretchCost},
		"ifs not taken":  {bytes.Repeat(w.Asm(nops(maxStretch/2), zero, w.If(w.Return)), 200), 90 * stretchCost, 200 * stretchCost},
		"dodged charges": {bytes.Repeat(w.Block(nops(maxStretch-10), n32, w.BrIf(0), nops(20)), 100), 90 * stretchCost, 200 * stretchCost},
	} {
		t.Run(name, func(t *testing.T) {
			m := &w.Module{}
			m.Memory(1)
			m.Passive(strings.Repeat("x", 32_000))
			m.Func("f", w.Type(w.Asm(I64), nil), c.body)
			var burnt int64
			_, err := start(t, m.Bytes(), &burnt).ExportedFunction("f").Call(t.Context(), 32_000)
			must(t, err)
			if burnt < c.min || burnt > c.max {
				t.Errorf("burnt %d, want %d to %d", burnt, c.min, c.max)
			}
		})
	}
}

func TestRefusals(t *testing.T) {
	body := func(code ...any) func(*w.Module) {
		return func(m *w.Module) { m.Func("f", void, code...) }
	}
	for want, build := range map[string]func(*w.Module){
		// What the rewrite appends must stay out of the guest's reach.
		"no global 0":       body(w.Global(0), w.Drop),
		"no global 1":       body(w.Const32(0), w.SetGlobal(1)),
		"exports: there is": func(m *w.Module) { m.Exports = append(m.Exports, w.Asm("fuel", 3, 0)) },
		"no function 1":     body(w.Call(1)),
		"no type 1":         body(0x11, 1, 0),
		"no data segment 0": body(w.DataDrop(0)),
		"block type 0x1":    body(0x02, 1, w.End),

		"table.set":          body(0x26, 0),
		"table.grow":         body(0xfc, 15, 0),
		"set of a funcref":   func(m *w.Module) { body(w.SetGlobal(m.Global(funcref, w.Asm(0xd0, funcref))))(m) },
		"instruction 0x12":   body(0x12, 0),
		"instruction 0xfe":   body(0xfe, 3, 0),
		"0xfd 0x100":         body(w.SIMD(256)),
		"left over":          body(w.End, w.Loop(w.Br(0))),
		"4294967295 locals":  func(m *w.Module) { m.FuncWithLocals("f", void, w.Vec(w.Asm(^uint32(0), I64))) },
		"4294967295 entries": func(m *w.Module) { m.Tables = []w.Code{w.Asm(funcref, 0, ^uint32(0))} },
		"out of order":       func(m *w.Module) { m.Memories = []w.Code{w.Asm(1, 2, 1)} },
		"shared or 64-bit":   func(m *w.Module) { m.Memories = []w.Code{w.Asm(3, 1, 1)} },
		"outside the memory": func(m *w.Module) { m.Memory(1); m.Text(65535, "ab") },
		"start function":     func(m *w.Module) { m.Start = w.Asm(m.Func("f", unary, w.Local(0))) },
	} {
		m := &w.Module{}
		build(m)
		if _, err := rewrite(m.Bytes()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestDamagedNamesAreDropped(t *testing.T) {
	out, err := rewrite(w.Asm(sampler(), 0, string(w.Asm("name", 1, string(w.Asm(100, 0, "cut short"))))))
	must(t, err)
	if bytes.Contains(out.Wasm, []byte("\x04name")) {
		t.Error("the name section was kept")
	}
}
