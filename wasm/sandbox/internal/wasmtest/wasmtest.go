// Package wasmtest assembles small modules for tests. It shares no code with
// the rewrite, so that the two cannot agree on a mistake.
package wasmtest

import (
	"encoding/binary"
	"slices"
)

// Code is encoded WebAssembly.
type Code = []byte

// Value types, and instructions with no immediates.
const (
	I32, I64, F64, V128, Funcref = 0x7f, 0x7e, 0x7c, 0x7b, 0x70

	Unreachable, Else, End, Return, Drop = 0x00, 0x05, 0x0b, 0x0f, 0x1a
	I32Eqz, I32Add, I32Sub               = 0x45, 0x6a, 0x6b
	I64Eqz, I64Add, I64Sub, I64Mul       = 0x50, 0x7c, 0x7d, 0x7e
	Wrap, ExtendS, Extend                = 0xa7, 0xac, 0xad
)

// Asm joins its parts: a Code as it is, an int as one byte, a uint32 as a
// number, and a string with its length.
func Asm(parts ...any) Code {
	c := Code{}
	for _, part := range parts {
		switch p := part.(type) {
		case Code:
			c = append(c, p...)
		case int:
			c = append(c, byte(p))
		case uint32:
			c = binary.AppendUvarint(c, uint64(p))
		default:
			s := part.(string)
			c = append(c, Asm(uint32(len(s)), Code(s))...)
		}
	}
	return c
}

// Vec is a vector of items.
func Vec(items ...Code) Code { return Asm(uint32(len(items)), slices.Concat(items...)) }

func signed(v int64) Code {
	if v >= -64 && v < 64 {
		return Code{byte(v) & 0x7f}
	}
	return append(Code{byte(v) | 0x80}, signed(v>>7)...)
}

// Instructions with immediates.

func Const32(v int32) Code     { return Asm(0x41, signed(int64(v))) }
func Const64(v int64) Code     { return Asm(0x42, signed(v)) }
func Block(body ...any) Code   { return Asm(0x02, 0x40, Asm(body...), End) }
func Loop(body ...any) Code    { return Asm(0x03, 0x40, Asm(body...), End) }
func If(body ...any) Code      { return Asm(0x04, 0x40, Asm(body...), End) }
func Br(depth uint32) Code     { return Asm(0x0c, depth) }
func BrIf(depth uint32) Code   { return Asm(0x0d, depth) }
func Call(fn uint32) Code      { return Asm(0x10, fn) }
func Local(i uint32) Code      { return Asm(0x20, i) }
func SetLocal(i uint32) Code   { return Asm(0x21, i) }
func Global(i uint32) Code     { return Asm(0x23, i) }
func SetGlobal(i uint32) Code  { return Asm(0x24, i) }
func Load64() Code             { return Asm(0x29, 0, 0) }
func Store64() Code            { return Asm(0x37, 0, 0) }
func MemorySize() Code         { return Asm(0x3f, 0) }
func MemoryGrow() Code         { return Asm(0x40, 0) }
func MemoryInit(i uint32) Code { return Asm(0xfc, 8, i, 0) }
func DataDrop(i uint32) Code   { return Asm(0xfc, 9, i) }
func MemoryCopy() Code         { return Asm(0xfc, 10, 0, 0) }
func MemoryFill() Code         { return Asm(0xfc, 11, 0) }

// SIMD is a vector instruction.
func SIMD(op uint32, immediates ...any) Code { return Asm(0xfd, op, Asm(immediates...)) }

// Type is the type of a function.
func Type(params, results Code) Code { return Asm(0x60, string(params), string(results)) }

// Module holds the entries of each section.
type Module struct {
	Types, Imports, Tables, Memories, Globals, Exports, Elements, Data []Code
	// Start is the content of the start section.
	Start Code

	funcs, bodies, names []Code
}

func (m *Module) addType(t Code) uint32 {
	m.Types = append(m.Types, t)
	return uint32(len(m.Types) - 1)
}

// Import adds a function, before any that Func adds, and returns its index.
func (m *Module) Import(module, name string, typ Code) uint32 {
	m.Imports = append(m.Imports, Asm(module, name, 0, m.addType(typ)))
	return uint32(len(m.Imports) - 1)
}

// Next is the index of the next function.
func (m *Module) Next() uint32 { return uint32(len(m.Imports) + len(m.funcs)) }

// Func adds and exports a function, and returns its index.
func (m *Module) Func(name string, typ Code, body ...any) uint32 {
	return m.FuncWithLocals(name, typ, Vec(), body...)
}

// FuncWithLocals is Func with a vector of groups of locals.
func (m *Module) FuncWithLocals(name string, typ, locals Code, body ...any) uint32 {
	index := m.Next()
	m.funcs = append(m.funcs, Asm(m.addType(typ)))
	m.bodies = append(m.bodies, Asm(string(Asm(locals, Asm(body...), End))))
	m.names = append(m.names, Asm(index, name))
	m.Exports = append(m.Exports, Asm(name, 0, index))
	return index
}

// Memory adds and exports the memory.
func (m *Module) Memory(pages uint32) {
	m.Memories = append(m.Memories, Asm(0, pages))
	m.Exports = append(m.Exports, Asm("memory", 2, 0))
}

// Global adds a mutable global, and returns its index.
func (m *Module) Global(typ int, value Code) uint32 {
	m.Globals = append(m.Globals, Asm(typ, 1, value, End))
	return uint32(len(m.Globals) - 1)
}

// Text adds an active data segment, and returns the code that pushes its
// address and its length.
func (m *Module) Text(at int32, text string) Code {
	m.Data = append(m.Data, Asm(0, Const32(at), End, text))
	return Asm(Const32(at), Const32(int32(len(text))))
}

// Passive adds a passive data segment, and returns its index.
func (m *Module) Passive(text string) uint32 {
	m.Data = append(m.Data, Asm(1, text))
	return uint32(len(m.Data) - 1)
}

// Bytes encodes the module.
func (m *Module) Bytes() []byte {
	out := Code("\x00asm\x01\x00\x00\x00")
	section := func(id int, content Code) { out = Asm(out, id, string(content)) }
	for i, items := range [][]Code{m.Types, m.Imports, m.funcs, m.Tables, m.Memories, m.Globals, m.Exports} {
		section(i+1, Vec(items...))
	}
	if m.Start != nil {
		section(8, m.Start)
	}
	section(9, Vec(m.Elements...))
	section(12, Asm(uint32(len(m.Data))))
	section(10, Vec(m.bodies...))
	section(11, Vec(m.Data...))
	section(0, Asm("name", 1, string(Vec(m.names...))))
	return out
}
