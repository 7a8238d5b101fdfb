package rewrite

import (
	"bytes"
	"fmt"
	"runtime/metrics"
	"testing"

	"github.com/tetratelabs/wazero"

	w "github.com/reprise-engine/reprise/wasm/sandbox/internal/wasmtest"
)

// FuzzRewrite's seeds are the sampler with each byte damaged in turn.
func FuzzRewrite(f *testing.F) {
	good := sampler()
	for i := range good {
		damaged := bytes.Clone(good)
		damaged[i] ^= 0x81
		f.Add(damaged)
	}
	f.Add(generate([]byte("a program with a little of everything in it")))
	// Each section, and the first type, claims the most entries that it may.
	for _, id := range sectionOrder {
		f.Add(w.Asm(w.Code(Header), int(id), string(w.Asm(uint32(maxItems), funcForm, uint32(maxValues)))))
	}
	runtime := wazero.NewRuntimeWithConfig(f.Context(), wazero.NewRuntimeConfigInterpreter())
	f.Fuzz(func(t *testing.T, wasm []byte) {
		before := allocated()
		out, err := rewrite(wasm)
		if spent := allocated() - before; spent > uint64(2<<20+500*len(wasm)) {
			t.Errorf("%d bytes of module took %d of memory", len(wasm), spent)
		}
		if err != nil {
			return
		}
		if again, _ := rewrite(wasm); !bytes.Equal(out.Wasm, again.Wasm) {
			t.Error("two rewrites differ")
		}
		if _, err := Parse(out.Wasm); err != nil {
			t.Errorf("the result does not parse: %v", err)
		}
		if err := validate(t, runtime, out.Wasm); err != nil && !padsAnOpcode(wasm) && validate(t, runtime, withoutCustomSections(wasm)) == nil {
			t.Errorf("the module was valid, and the result is not: %v", err)
		}
	})
}

// padsAnOpcode reports whether a vector opcode may be longer than it need be, which wazero misreads.
func padsAnOpcode(wasm []byte) bool {
	for i := range len(wasm) - 2 {
		if wasm[i] == opSIMD && wasm[i+1] >= 0x80 && wasm[i+2] != 1 {
			return true
		}
	}
	return false
}

func allocated() uint64 {
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

// validate takes a panic of wazero's for a refusal, as the sandbox does.
func validate(t *testing.T, r wazero.Runtime, wasm []byte) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	compiled, err := r.CompileModule(t.Context(), wasm)
	if err == nil {
		must(t, compiled.Close(t.Context()))
	}
	return err
}

// withoutCustomSections keeps from wazero the counts that the rewrite has not checked.
func withoutCustomSections(wasm []byte) []byte {
	m, _ := Parse(wasm)
	out := w.Code(Header)
	for _, id := range sectionOrder {
		if content, has := m.sections[id]; has {
			out = w.Asm(out, int(id), string(content))
		}
	}
	return out
}
