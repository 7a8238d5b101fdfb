package sandbox

import (
	"testing"

	"github.com/reprise-engine/reprise/wasm/abi"
	w "github.com/reprise-engine/reprise/wasm/sandbox/internal/wasmtest"
)

var (
	void      = w.Type(nil, nil)
	eventType = w.Type(w.Asm(w.I32, w.I64, w.I32, w.I32), w.Asm(w.I64))
	forever   = w.Loop(w.Br(0))
	step      = w.Local(1)
	step32    = w.Asm(step, w.Wrap)
)

// tiny is a guest of one page that is assembled in the test.
type tiny struct {
	w.Module
	// describe answers abi.KindDescribe.
	describe w.Code
	funcs    map[string]uint32
}

// newTiny imports complete, and the named functions of the host.
func newTiny(names ...string) *tiny {
	g := &tiny{funcs: map[string]uint32{}}
	for _, name := range append(names, "complete") {
		for module, funcs := range imports {
			if f, ok := funcs[name]; ok {
				g.funcs[name] = g.Import(module, name, w.Type(f.signature.Params, f.signature.Results))
			}
		}
	}
	g.Memory(1)
	g.manifest(`{"workflows":["w"]}`)
	return g
}

func (g *tiny) manifest(text string) {
	g.describe = w.Asm(g.call("complete", 0, 0, g.Text(60_000, text)), w.Drop)
}

// call calls an import. An int is an i32, and anything else is code.
func (g *tiny) call(name string, args ...any) w.Code {
	for i, arg := range args {
		if n, ok := arg.(int); ok {
			args[i] = w.Const32(int32(n))
		}
	}
	return w.Asm(w.Asm(args...), w.Call(g.funcs[name]))
}

// build ends the guest with the code for every other event, which may return
// an i64 and otherwise returns 0.
func (g *tiny) build(body ...any) []byte {
	g.Func(abi.EventExport, eventType, w.Local(0), w.I32Eqz, w.If(g.describe, w.Const64(0), w.Return), w.Asm(body...), w.Const64(0))
	return g.Bytes()
}

func (g *tiny) load(t *testing.T, c Config, body ...any) *Module {
	t.Helper()
	return mustLoad(t, newRuntime(t, c), g.build(body...))
}

// countdown loops step times.
var countdown = w.Loop(step, w.Const64(1), w.I64Sub, w.SetLocal(1), step, w.I64Eqz, w.I32Eqz, w.BrIf(0))

// ask returns what the guest returns for a step.
func ask(t *testing.T, in *Instance, step int64) int64 {
	t.Helper()
	v, err := in.Handle(t.Context(), signal("", step, ""), &recorder{})
	must(t, err)
	return v
}
