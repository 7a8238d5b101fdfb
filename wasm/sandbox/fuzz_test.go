package sandbox

import (
	"bytes"
	"errors"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/reprise-engine/reprise/wasm/abi"
	w "github.com/reprise-engine/reprise/wasm/sandbox/internal/wasmtest"
)

// stretch is a part of a guest's memory.
type stretch struct{ at, bytes uint64 }

func (s stretch) fits() bool { return s.at+s.bytes <= pageBytes }

// reach returns what the ABI and WASI have a call read, and what they have it write.
func reach(name string, a [4]uint64, waiting uint64) (reads, writes []stretch) {
	if slices.Contains(abi.Funcs, abi.Func(name)) {
		return []stretch{{a[0], a[1]}, {a[2], a[3]}}, nil
	}
	reads = map[string][]stretch{"fd_write": {{a[1], 8 * a[2]}}, "poll_oneoff": {{a[0], 48 * a[2]}}}[name]
	return reads, map[string][]stretch{
		"read": {{a[0], waiting}}, "random": {{a[0], a[1]}}, "random_get": {{a[0], a[1]}},
		"args_sizes_get": {{a[0], 4}, {a[1], 4}}, "environ_sizes_get": {{a[0], 4}, {a[1], 4}},
		"clock_res_get": {{a[1], 8}}, "clock_time_get": {{a[2], 8}}, "fd_fdstat_get": {{a[1], 24}}, "fd_filestat_get": {{a[1], 64}},
		"fd_read": {{a[3], 4}}, "fd_write": {{a[3], 4}}, "poll_oneoff": {{a[1], 32 * a[2]}, {a[3], 4}},
	}[name]
}

// callerOf is a guest that reads an event's body to address 0, and calls the function that its step
// numbers. The body starts with the arguments. The guest returns an i32 result, or 0.
func callerOf(names []string, funcs map[string]hostFunc) []byte {
	g := newTiny(names...)
	code := g.call("read", 0)
	for i, name := range names {
		var args []any
		for k, param := range funcs[name].signature.Params {
			args = append(args, w.Const32(int32(k%4*4)), map[byte]w.Code{w.I32: {0x28, 0, 0}, w.I64: w.Load64()}[param])
		}
		result := map[string]w.Code{"": w.Const64(0), "\x7f": {w.Extend}, "\x7e": w.Asm(w.Drop, w.Const64(0))}[string(funcs[name].signature.Results)]
		code = w.Asm(code, step, w.Const64(int64(i)), w.I64Sub, w.I64Eqz, w.If(g.call(name, args...), result, w.Return))
	}
	return g.build(code)
}

// FuzzHostFunctions calls any import with any arguments. What reaches the handler is also tried as a module's description.
func FuzzHostFunctions(f *testing.F) {
	funcs := maps.Clone(imports[abi.ImportModule])
	maps.Copy(funcs, imports[wasiModule])
	names := slices.Sorted(maps.Keys(funcs))
	const vectors, manifest = "\x20\x00\x00\x00\x09\x00\x00\x00\xf0\xff\x00\x00\x10\x00\x00\x00panic: x\n", `{"workflows":["a","b"],"activities":["a"]}`
	for i := range names {
		f.Add(uint8(i), int32(2), int32(16), int32(2), int32(-4), []byte(vectors))
		f.Add(uint8(i), int32(16), int32(len(manifest)), int32(16), int32(len(manifest)), []byte(manifest))
		f.Add(uint8(i), int32(1), int32(-1), int32(1), int32(math.MinInt32), []byte(nil))
	}
	m := mustLoad(f, newRuntime(f, Config{}), callerOf(names, funcs))
	image := bytes.Clone(instance(f, m).guest.memory.Bytes())
	f.Fuzz(func(t *testing.T, function uint8, a, b, c, d int32, data []byte) {
		var args [4]uint64
		var body []byte
		for i, arg := range []int32{a, b, c, d} {
			// A fuzzer keeps to small numbers, so some stand for those around the memory's end.
			if arg < -1 && arg > -200 {
				arg += pageBytes + 10
			}
			args[i], body = uint64(uint32(arg)), le.AppendUint32(body, uint32(arg))
		}
		body = append(body, data[:min(len(data), pageBytes/2)]...)
		number := int(function) % len(names)
		name, before := names[number], slices.Concat(body, image[len(body):])
		reads, writes := reach(name, args, uint64(len(body)))
		isWASI := imports[wasiModule][name].serve != nil

		in := instance(t, m)
		if !bytes.Equal(in.guest.memory.Bytes(), image) {
			t.Fatal("an earlier guest has left something in the memory")
		}
		var handed [][]byte
		result, err := in.Handle(t.Context(), signal("", int64(number), string(body)), &recorder{answer: func(_ abi.Func, head, body []byte) ([]byte, error) {
			handed = [][]byte{bytes.Clone(head), bytes.Clone(body)}
			return nil, nil
		}})
		outside := slices.ContainsFunc(slices.Concat(reads, writes), func(s stretch) bool { return !s.fits() })
		fault, _ := errors.AsType[*Fault](err)
		if wantTrap := outside && !isWASI || name == "proc_exit"; wantTrap != (err != nil) || wantTrap && (fault == nil || fault.Kind != FaultTrap) {
			t.Fatalf("%s%v gave %v", name, args, err)
		}
		if outside && isWASI && errno(result) == errnoSuccess {
			t.Fatalf("%s%v succeeded outside the memory", name, args)
		}
		if !isWASI && !outside && reads != nil {
			if !bytes.Equal(handed[0], before[args[0]:][:args[1]]) || !bytes.Equal(handed[1], before[args[2]:][:args[3]]) {
				t.Fatalf("%s%v handed over %q", name, args, handed)
			}
			checkAsDescription(t, abi.Func(name), handed[0], handed[1])
		}
		after := in.guest.memory.Bytes()
		for _, s := range writes {
			if s.fits() {
				copy(before[s.at:][:s.bytes], after[s.at:])
			}
		}
		if !bytes.Equal(before, after) {
			t.Fatalf("%s%v wrote outside %v", name, args, writes)
		}
	})
}

func checkAsDescription(t *testing.T, fn abi.Func, head, body []byte) {
	h := &loadHandler{describing: true}
	_, err := h.Call(fn, head, body)
	_, refused := errors.AsType[*LoadError](err)
	if _, answered := errors.AsType[*abi.Error](err); err != nil && !refused && !answered {
		t.Fatalf("%s(%q, %q) is not blamed on the module: %v", fn, head, body, err)
	}
	if fn != abi.FuncComplete || err != nil {
		return
	}
	for _, names := range [][]string{h.manifest.Workflows, h.manifest.Activities} {
		for i, name := range names {
			if strings.TrimSpace(name) == "" || slices.Index(names, name) != i {
				t.Fatalf("the manifest %s was accepted", body)
			}
		}
	}
}
