package rewrite

import "strings"

// The value types.
const (
	I32       = 0x7f
	I64       = 0x7e
	f32       = 0x7d
	f64       = 0x7c
	v128      = 0x7b
	funcref   = 0x70
	externref = 0x6f
)

var typeNames = map[byte]string{
	I32: "i32", I64: "i64", f32: "f32", f64: "f64", v128: "v128", funcref: "funcref", externref: "externref",
}

// Signature is the type of a function.
type Signature struct{ Params, Results []byte }

// String is equal for equal signatures.
func (s Signature) String() string { return typeList(s.Params) + " -> " + typeList(s.Results) }

func typeList(types []byte) string {
	names := make([]string, len(types))
	for i, t := range types {
		names[i] = typeNames[t]
	}
	return "(" + strings.Join(names, ", ") + ")"
}

// Kind is the kind of thing that is imported or exported.
type Kind byte

// The kinds of import and export.
const (
	Func Kind = iota
	Table
	Memory
	Global
)

func (k Kind) String() string {
	if k > Global {
		return "tag"
	}
	return [...]string{"function", "table", "memory", "global"}[k]
}

func (r *reader) valueType() byte {
	t := r.byte()
	if typeNames[t] == "" {
		r.unsupported("value type", uint32(t))
	}
	return t
}

func (r *reader) refType() byte {
	t := r.byte()
	if t != funcref && t != externref {
		r.unsupported("reference type", uint32(t))
	}
	return t
}

// limits returns the initial size of a table or a memory, and its greatest, which is highest if it gives none.
func (r *reader) limits(highest uint32) (first, most uint32) {
	flags := r.byte()
	if flags > 1 {
		r.fail("it has a shared or 64-bit memory or table, which WebAssembly 2.0 lacks")
	}
	if first, most = r.u32(), highest; flags == 1 {
		most = r.u32()
	}
	if first > most || most > highest {
		r.fail("the limits %d and %d are out of order or range", first, most)
	}
	return first, most
}

func (r *reader) unsupported(what string, code uint32) {
	r.fail("%s %#x is not in WebAssembly 2.0, which has no threads, exceptions, tail calls, GC or relaxed SIMD", what, code)
}
