package rewrite

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"

	w "github.com/reprise-engine/reprise/wasm/sandbox/internal/wasmtest"
)

// FuzzRewrittenProgram runs a generated program beside its rewrite. The rewrite moves to a new
// instance for each call, taking only its memory and Result.Globals along.
func FuzzRewrittenProgram(f *testing.F) {
	for seed := range byte(40) {
		choices := make([]byte, 400)
		_, _ = rand.NewChaCha8([32]byte{seed}).Read(choices)
		f.Add(choices)
	}
	r := wazero.NewRuntimeWithConfig(f.Context(), wazero.NewRuntimeConfigInterpreter().WithMemoryLimitPages(2))
	for _, imported := range []wazero.HostModuleBuilder{
		r.NewHostModuleBuilder("host").NewFunctionBuilder().WithFunc(func(a int32, b int64) int64 { return int64(a) - b }).Export("mix"),
		r.NewHostModuleBuilder(RefuelModule).NewFunctionBuilder().WithFunc(func(_ context.Context, m api.Module) {
			m.ExportedGlobal(FuelExport).(api.MutableGlobal).Set(20)
		}).Export(RefuelName),
	} {
		if _, err := imported.Instantiate(f.Context()); err != nil {
			f.Fatal(err)
		}
	}
	f.Fuzz(func(t *testing.T, choices []byte) {
		wasm := generate(choices)
		out, err := rewrite(wasm)
		must(t, err)
		original, newRewritten := instances(t, r, wasm)(), instances(t, r, out.Wasm)
		rewritten := newRewritten()
		for _, d := range out.Data {
			rewritten.Memory().Write(d.Offset, d.Bytes)
		}
		_, err = rewritten.ExportedFunction(StartExport).Call(t.Context())
		must(t, err)
		for call := range uint64(2 * programFunctions) {
			next := newRewritten()
			next.Memory().Grow((rewritten.Memory().Size() - next.Memory().Size()) >> 16)
			next.Memory().Write(0, memoryOf(rewritten))
			for _, name := range out.Globals {
				next.ExportedGlobal(name).(api.MutableGlobal).Set(rewritten.ExportedGlobal(name).Get())
			}
			rewritten = next
			if got, want := outcome(t, rewritten, call), outcome(t, original, call); got != want {
				t.Fatalf("call %d: got\n%s\nwant\n%s", call, got, want)
			}
			if !bytes.Equal(memoryOf(rewritten), memoryOf(original)) {
				t.Fatalf("call %d leaves another memory", call)
			}
		}
	})
}

func instances(t *testing.T, r wazero.Runtime, wasm []byte) func() api.Module {
	compiled, err := r.CompileModule(t.Context(), wasm)
	must(t, err)
	t.Cleanup(func() { must(t, compiled.Close(context.Background())) })
	return func() api.Module {
		m, err := r.InstantiateModule(t.Context(), compiled, wazero.NewModuleConfig().WithName("").WithRandSource(bytes.NewReader(nil)))
		must(t, err)
		t.Cleanup(func() { must(t, m.Close(context.Background())) })
		return m
	}
}

func memoryOf(m api.Module) []byte {
	all, _ := m.Memory().Read(0, m.Memory().Size())
	return all
}

// outcome is a call's result, or its trap and stack, and then the globals.
func outcome(t *testing.T, m api.Module, call uint64) string {
	m.ExportedGlobal("ticks").(api.MutableGlobal).Set(200)
	result, trap := m.ExportedFunction(fmt.Sprint("f", call%programFunctions)).Call(t.Context(), call/programFunctions*call, call)
	globals, err := m.ExportedFunction("globals").Call(t.Context())
	must(t, err)
	return fmt.Sprint(result, trap, globals)
}

const programFunctions = 3

// A program's globals. ticks counts down to a trap, so that every call ends, and trail sums up the way that it took.
const (
	ticksGlobal uint32 = iota
	trailGlobal
	numberGlobal
	vectorGlobal
)

// generator makes valid code of any bytes. Every function has the dispatchType, and two more locals of the same types.
type generator struct {
	choices []byte
	// takesValue says of each open label whether a branch to it carries an i64.
	takesValue []bool
	// dispatchers are the places of their loops in takesValue.
	dispatchers []int
}

func generate(choices []byte) []byte {
	g, m := &generator{choices: choices[:min(len(choices), 2000)]}, &w.Module{}
	m.Import("host", "mix", dispatchType)
	m.Memories, m.Exports = []w.Code{w.Asm(1, 1, 2)}, []w.Code{w.Asm("memory", 2, 0), w.Asm("ticks", 3, ticksGlobal)}
	m.Global(I64, w.Const64(0))
	m.Global(I64, w.Const64(0))
	m.Global(I64, g.constant())
	m.Global(v128, w.SIMD(12, w.Code("0123456789abcdef")))
	// The even segments are passive.
	for i := range 2 {
		m.Passive(fmt.Sprint(i, " is a passive segment"))
		m.Text(int32(g.choose(40)), fmt.Sprint(i, " is an active segment"))
	}
	m.Tables = []w.Code{w.Asm(funcref, 0, 8)}
	// The table also holds a function of another type, and nulls.
	m.Elements = []w.Code{w.Asm(0, w.Const32(0), w.End, w.Vec(w.Asm(0), w.Asm(3), w.Asm(2), w.Asm(1), w.Asm(0), w.Asm(0), w.Asm(4)))}
	share := len(g.choices) / programFunctions
	for i := range programFunctions {
		body := &generator{choices: g.choices[i*share:][:share], takesValue: []bool{true}}
		code := body.tick()
		for len(body.choices) > 0 {
			code = append(code, body.statement()...)
		}
		m.FuncWithLocals(fmt.Sprint("f", i), dispatchType, w.Vec(w.Asm(1, I32), w.Asm(1, I64)), code, w.Local(1))
	}
	m.Start = w.Asm(m.Func("start", void, w.Const32(100), w.Const32(20), w.Load64(), w.Store64()))
	m.Func("globals", w.Type(nil, bytes.Repeat(w.Asm(I64), 5)), w.Global(ticksGlobal), w.Global(trailGlobal), w.Global(numberGlobal),
		w.Global(vectorGlobal), w.SIMD(29, 0), w.Global(vectorGlobal), w.SIMD(29, 1))
	return m.Bytes()
}

// choose is 0 once the input is used up, and choice 0 never nests.
func (g *generator) choose(n int) int {
	if len(g.choices) == 0 {
		return 0
	}
	choice := int(g.choices[0]) % n
	g.choices = g.choices[1:]
	return choice
}

func (g *generator) index(n int) uint32 { return uint32(g.choose(n)) }

func (g *generator) constant() w.Code { return w.Const64(int64(g.choose(256)-64) << (g.choose(9) * 7)) }

func (g *generator) tick() w.Code {
	return w.Asm(w.Global(ticksGlobal), w.I64Eqz, w.If(w.Unreachable), w.Global(ticksGlobal), w.Const64(1), w.I64Sub, w.SetGlobal(ticksGlobal),
		w.Global(trailGlobal), w.Const64(31), w.I64Mul, w.Const64(int64(len(g.choices))), w.I64Add, w.Local(0), w.Extend, w.I64Add, w.SetGlobal(trailGlobal))
}

// below is an i32 that is under a power of two.
func (g *generator) below(n int32) w.Code {
	if g.choose(3) == 0 {
		return w.Const32(int32(g.choose(256)*3) % n)
	}
	return w.Asm(g.value(), w.Wrap, w.Const32(n-1), 0x71)
}

// address is now and then outside the memory.
func (g *generator) address() w.Code { return g.below(256 << (g.choose(16) / 15 * 9)) }

func (g *generator) within(takesValue bool, body func() w.Code) w.Code {
	g.takesValue = append(g.takesValue, takesValue)
	code := body()
	g.takesValue = g.takesValue[:len(g.takesValue)-1]
	return code
}

// value pushes an i64.
func (g *generator) value() w.Code {
	withValue := func() w.Code { return w.Asm(g.statement(), g.value()) }
	switch g.choose(20) {
	case 0, 1, 2:
		return w.Global(g.index(3))
	case 3, 4, 5:
		return g.constant()
	case 6, 7:
		return w.Local(1 + 2*g.index(2))
	case 8:
		return w.Asm(w.Local(2*g.index(2)), w.Extend)
	case 9, 10:
		return w.Asm(g.value(), g.value(), w.I64Add+g.choose(15)) // any binary operator
	case 11:
		return w.Asm(g.address(), 0x30+g.choose(6), 0, g.index(256)) // a narrow load
	case 12:
		return w.Asm(g.below(8), g.value(), w.Call(g.index(1+programFunctions)))
	case 13:
		return w.Asm(g.below(8), g.value(), g.below(8), 0x11, 0, 0)
	case 14:
		return w.Asm(0x02, I64, g.within(true, withValue), w.End)
	case 15:
		return w.Asm(g.below(2), 0x04, I64, g.within(true, withValue), w.Else, g.within(true, withValue), w.End)
	case 16:
		return w.Asm(w.Global(vectorGlobal), w.SIMD(29, g.choose(2)))
	case 17:
		return w.Asm(g.below(2), w.MemoryGrow(), w.MemorySize(), w.I32Add, 0xd2, g.index(1+programFunctions), 0xd1, w.I32Add, w.ExtendS)
	case 18:
		return w.Asm(g.value(), g.value(), g.below(2), 0x1b)
	default:
		return w.Asm(g.value(), 0x03, I64, g.within(false, func() w.Code { return w.Asm(g.tick(), withValue()) }), w.End, w.I64Add)
	}
}

func (g *generator) statements() (code w.Code) {
	for range g.choose(4) {
		code = append(code, g.statement()...)
	}
	return code
}

func (g *generator) statement() w.Code {
	switch g.choose(22) {
	case 0:
		return g.tick()
	case 1:
		return w.Asm(g.value(), w.SetLocal(1+2*g.index(2)))
	case 2:
		return w.Asm(g.below(8), w.SetLocal(2*g.index(2)))
	case 3:
		return w.Asm(g.value(), w.SetGlobal(numberGlobal))
	case 4:
		return w.Asm(w.Global(vectorGlobal), g.value(), w.SIMD(30, g.choose(2)), w.SetGlobal(vectorGlobal))
	case 5:
		return w.Asm(g.address(), g.value(), w.Store64())
	case 6:
		return w.Asm(g.address(), g.address(), g.below(1024), []w.Code{w.MemoryCopy(), w.MemoryFill()}[g.choose(2)])
	case 7:
		return w.Asm(g.address(), g.below(4), g.below(16), w.MemoryInit(2*g.index(2)))
	case 8:
		return w.DataDrop(g.index(4))
	case 9:
		return w.Block(g.within(false, g.statements))
	case 10:
		return w.Loop(g.tick(), g.within(false, g.statements))
	case 11, 12:
		return w.Asm(g.below(2), w.If(g.within(false, g.statements), w.Else, g.within(false, g.statements)))
	case 13:
		return w.Asm(g.below(2), w.If(g.within(false, func() w.Code { return w.Asm(w.Local(1), w.Br(g.index(len(g.takesValue)))) })))
	case 14:
		return w.Asm(g.value(), g.below(2), w.BrIf(g.index(len(g.takesValue))), w.Drop)
	case 15:
		return w.Block(g.within(false, func() w.Code { return w.Asm(g.below(4), 0x0e, w.Vec(g.label(), g.label()), g.label()) }))
	case 16:
		// This moves the charge for a long stretch to any place in what follows.
		return bytes.Repeat(w.Code{1}, maxStretch-g.choose(32))
	case 17, 18:
		return g.dispatcher()
	default:
		return g.jump()
	}
}

// label is one that takes no value. The innermost must be such a one.
func (g *generator) label() w.Code {
	depth := g.choose(len(g.takesValue))
	for g.takesValue[len(g.takesValue)-1-depth] {
		depth--
	}
	return w.Asm(uint32(depth))
}

func (g *generator) dispatcher() w.Code {
	count, loop := 1+g.choose(6), len(g.takesValue)
	g.dispatchers, g.takesValue = append(g.dispatchers, loop), append(g.takesValue, make([]bool, 1+count)...)
	arms, table := make([]w.Code, count), make([]w.Code, 1+g.choose(8))
	for i := range table {
		// A table that led straight back to its loop would never tick.
		if table[i] = w.Asm(g.index(count)); g.choose(32) == 31 && !g.takesValue[loop-1] {
			table[i] = w.Asm(count + 1)
		}
	}
	for i := range arms {
		g.takesValue = g.takesValue[:len(g.takesValue)-1]
		if arms[i] = w.Asm(g.tick(), g.statements()); g.choose(2) == 1 {
			arms[i] = append(arms[i], g.jump()...)
		}
	}
	g.dispatchers, g.takesValue = g.dispatchers[:len(g.dispatchers)-1], g.takesValue[:loop]
	return dispatch(table, arms...)
}

// jump is a goto of any open dispatcher, or something that is nearly one.
func (g *generator) jump() w.Code {
	if len(g.dispatchers) == 0 {
		return g.dispatcher()
	}
	value, depth := int32(g.choose(24)/(1+g.choose(3))-1), uint32(len(g.takesValue)-1-g.dispatchers[g.choose(len(g.dispatchers))])
	switch g.choose(8) {
	case 5:
		return w.Asm(w.Const32(value), w.SetLocal(2), w.Br(depth))
	case 6:
		return w.Asm(w.Local(1), jump(value, g.index(len(g.takesValue))))
	case 7:
		return w.Asm(g.below(2), w.If(jump(value, depth+1)))
	default:
		return jump(value, depth)
	}
}
