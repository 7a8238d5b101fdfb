package rewrite

import (
	"math/rand/v2"
	"testing"

	w "github.com/reprise-engine/reprise/wasm/sandbox/internal/wasmtest"
)

func jump(value int32, depth uint32) w.Code {
	return w.Asm(w.Const32(value), w.SetLocal(0), w.Br(depth))
}

// dispatch is a loop over arms. Local 0 picks one, through table.
func dispatch(table []w.Code, arms ...w.Code) w.Code {
	last := len(table) - 1
	code := w.Asm(w.Local(0), 0x0e, w.Vec(table[:last]...), table[last])
	for _, arm := range arms {
		code = w.Asm(w.Block(code), arm)
	}
	return w.Loop(code)
}

var dispatchType = w.Type(w.Asm(I32, I64), w.Asm(I64))

func TestRandomJumpsGoWhereTheyWent(t *testing.T) {
	seed := rand.Uint64()
	random := rand.New(rand.NewPCG(seed, 0))
	const functions, count = 100, 6
	m := &w.Module{}
	for f := range functions {
		arms, table := make([]w.Code, count), make([]w.Code, count+2)
		for i := range table {
			table[i] = w.Asm(random.IntN(count))
		}
		for i := range arms {
			value, loop := random.Int32N(count+5)-1, uint32(count-1-i)
			// Local 1 records the path, and ends the function once it is long.
			record := w.Asm(w.Local(1), w.Const64(7), w.I64Mul, w.Const64(int64(i+1)), w.I64Add, w.Local(0), 0x45, w.Extend, w.I64Add, w.SetLocal(1),
				w.Local(1), w.Const64(1<<55), 0x55, w.If(w.Local(1), w.Return))
			odd := w.Asm(w.Local(1), w.Wrap, w.Const32(1), 0x71)
			arms[i] = w.Asm(record, []w.Code{
				nil,
				jump(value, loop),
				jump(value, random.Uint32N(loop+1)),
				w.Asm(odd, w.If(jump(value, loop+1))),
				w.Block(w.Block(odd, w.BrIf(1), jump(value, loop+2))),
				w.Asm(w.Const32(value), w.SetLocal(2), w.Br(loop)),
			}[random.IntN(6)])
		}
		m.FuncWithLocals(string(rune('A'+f)), dispatchType, w.Vec(w.Asm(1, I32)), dispatch(table, arms...), w.Local(1))
	}
	original, rewritten := start(t, m.Bytes(), nil), start(t, m.Bytes(), new(int64))
	for name := range original.ExportedFunctionDefinitions() {
		for entry := range uint64(count + 3) {
			want, err := original.ExportedFunction(name).Call(t.Context(), entry, 0)
			must(t, err)
			got, err := rewritten.ExportedFunction(name).Call(t.Context(), entry, 0)
			if err != nil || got[0] != want[0] {
				t.Fatalf("seed %d: %s(%d) = %d, %v; want %d", seed, name, entry, got, err, want)
			}
		}
	}
}

func TestOnlyJumpsBackwardsCostFuel(t *testing.T) {
	m := &w.Module{}
	again := w.Asm(w.Local(1), w.Const64(1), w.I64Sub, w.SetLocal(1), w.Local(1), w.Wrap, w.If(jump(0, 1)))
	m.Func("f", dispatchType, dispatch([]w.Code{{0}, {1}, {2}}, jump(2, 2), w.Asm(w.Unreachable), again), w.Local(1))
	var burnt int64
	_, err := start(t, m.Bytes(), &burnt).ExportedFunction("f").Call(t.Context(), 0, 100)
	must(t, err)
	if burnt != 101 {
		t.Errorf("a call and 100 turns burnt %d", burnt)
	}
}
