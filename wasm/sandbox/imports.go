package sandbox

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"

	"github.com/reprise-engine/reprise/wasm/abi"
	"github.com/reprise-engine/reprise/wasm/sandbox/internal/rewrite"
)

// hostFunc is a function that guests may import. It finds its arguments in
// stack, and leaves its result in stack[0].
type hostFunc struct {
	signature rewrite.Signature
	serve     func(g *guest, stack []uint64)
}

// imports is all that a guest may import, by module and name.
var imports = map[string]map[string]hostFunc{
	abi.ImportModule: repriseImports(),
	wasiModule:       wasiImports(),
}

// signature reads i as i32 and I as i64.
func signature(params, results string) rewrite.Signature {
	types := func(letters string) []byte {
		list := make([]byte, len(letters))
		for i := range list {
			if list[i] = rewrite.I32; letters[i] == 'I' {
				list[i] = rewrite.I64
			}
		}
		return list
	}
	return rewrite.Signature{Params: types(params), Results: types(results)}
}

// link adds the host's functions to a runtime.
func link(ctx context.Context, r wazero.Runtime) error {
	for module, funcs := range imports {
		b := r.NewHostModuleBuilder(module)
		for name, f := range funcs {
			b.NewFunctionBuilder().WithGoFunction(f, f.signature.Params, f.signature.Results).Export(name)
		}
		if _, err := b.Instantiate(ctx); err != nil {
			return err
		}
	}
	refuel := api.GoFunc(func(ctx context.Context, _ []uint64) { guestOf(ctx).refuel() })
	_, err := r.NewHostModuleBuilder(rewrite.RefuelModule).
		NewFunctionBuilder().WithGoFunction(refuel, nil, nil).Export(rewrite.RefuelName).
		Instantiate(ctx)
	return err
}

// Call implements api.GoFunction.
func (f hostFunc) Call(ctx context.Context, stack []uint64) {
	// The upper half of an i32's slot is undefined.
	for i, t := range f.signature.Params {
		if t == rewrite.I32 {
			stack[i] &= math.MaxUint32
		}
	}
	g := guestOf(ctx)
	g.spend(hostCallFuel)
	f.serve(g, stack)
}

func repriseImports() map[string]hostFunc {
	funcs := map[string]hostFunc{
		abi.ImportRead: {signature("i", ""), (*guest).read},
		abi.ImportNow: {signature("", "I"), func(g *guest, stack []uint64) {
			stack[0] = uint64(g.call.handler.Now())
		}},
		abi.ImportRandom: {signature("ii", ""), func(g *guest, stack []uint64) {
			g.random(g.mustView(abi.ImportRandom, stack[0], stack[1]))
		}},
	}
	for _, fn := range abi.Funcs {
		funcs[string(fn)] = hostFunc{signature("iiii", "i"), func(g *guest, stack []uint64) {
			head, body := g.mustView(string(fn), stack[0], stack[1]), g.mustView(string(fn), stack[2], stack[3])
			stack[0] = api.EncodeI32(g.serve(fn, head, body))
		}}
	}
	return funcs
}

func (g *guest) mustView(fn string, ptr, n uint64) []byte {
	b, ok := g.view(ptr, n)
	if !ok {
		g.fault(FaultTrap, "the guest gave %s %d bytes at %#x, which is outside its memory of %d bytes", fn, n, ptr, len(g.memory.Bytes()))
	}
	return b
}

func (g *guest) read(stack []uint64) {
	b := g.mustView(abi.ImportRead, stack[0], uint64(len(g.call.name)+len(g.call.body)))
	g.spendOnBytes(len(b))
	copy(b[copy(b, g.call.name):], g.call.body)
}

func (g *guest) random(p []byte) {
	g.spend(int64(len(p) / 4))
	g.call.handler.Random(p)
}

// serve leaves the handler's reply or error waiting, and returns its length.
func (g *guest) serve(fn abi.Func, head, body []byte) int32 {
	if g.call.outOfSpace {
		g.stop(nil)
	}
	reply, refusal := g.ask(fn, head, body)
	sign := int32(1)
	if refusal != nil {
		var err error
		if reply, err = json.Marshal(refusal); err != nil {
			g.stop(fmt.Errorf("encode the error of %s: %w", fn, err))
		}
		sign = -1
	}
	if len(reply) > math.MaxInt32 {
		g.stop(fmt.Errorf("sandbox: a reply of %d bytes to %s does not fit a guest", len(reply), fn))
	}
	g.call.name, g.call.body = "", reply
	return sign * int32(len(reply))
}

// ask calls the handler, and stops the guest on an error that is not for it.
func (g *guest) ask(fn abi.Func, head, body []byte) ([]byte, *abi.Error) {
	g.spendOnBytes(len(head) + len(body))
	reply, err := g.call.handler.Call(fn, head, body)
	if err == nil {
		return reply, nil
	}
	refusal, _ := errors.AsType[*abi.Error](err)
	if refusal == nil {
		g.stop(err)
	}
	return nil, refusal
}
