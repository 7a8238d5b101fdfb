// Package rewrite turns an untrusted WebAssembly 2.0 module into one that
// burns fuel and whose whole state is its memory and its exported globals.
//
// It decodes every byte that it passes on, so the compiler never sees a count
// that the module cannot back. Checking types is left to the compiler.
package rewrite

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"slices"
)

// Header starts every core module.
const Header = "\x00asm\x01\x00\x00\x00"

// Limits on what a few bytes can make the compiler or an instance allocate.
const (
	maxItems       = 1_000_000
	maxTypes       = 50_000
	maxValues      = 1_000
	maxTables      = 100
	maxLocals      = 50_000
	maxTotalLocals = 10_000_000
)

// Import is an entry of the import section. Only a function has a Type.
type Import struct {
	Module, Name string
	Kind         Kind
	Type         Signature
}

// Export is an entry of the export section. Only a function has a Type.
type Export struct {
	Name  string
	Kind  Kind
	Type  Signature
	index uint32
}

// Module is a parsed module. It refers to the bytes that it was parsed from.
type Module struct {
	Imports []Import
	Exports []Export
	// MemoryPages is the initial size of the memory.
	MemoryPages uint32
	// MaxMemoryPages is its greatest. The rewritten module has none, so the host must enforce it.
	MaxMemoryPages uint32
	// TableEntries is the size of all tables together.
	TableEntries int64

	sections      map[byte][]byte
	names         []byte
	types         []Signature
	funcs         []uint32 // the type of each function, imported ones first
	importedFuncs uint32
	globals       []global
	segments      []segment
}

// ImportError reports an import that is not a function.
type ImportError struct{ Import }

func (e *ImportError) Error() string {
	return fmt.Sprintf("it imports the %s %q from %q", e.Kind, e.Name, e.Module)
}

// Parse reads a module's declarations. Function bodies are read by Rewrite.
func Parse(wasm []byte) (*Module, error) {
	rest, ok := bytes.CutPrefix(wasm, []byte(Header))
	if !ok {
		return nil, errors.New("it has no WebAssembly header")
	}
	m := &Module{sections: map[byte][]byte{}}
	if err := m.split(&reader{b: rest}); err != nil {
		return nil, err
	}
	for _, s := range []struct {
		id    byte
		name  string
		limit uint32
		parse func(*reader)
	}{
		{secType, "types", maxTypes, m.parseType},
		{secImport, "imports", maxItems, m.parseImport},
		{secFunction, "functions", maxItems, m.parseFunction},
		{secTable, "tables", maxTables, m.parseTable},
		{secMemory, "memories", 1, func(r *reader) { m.MemoryPages, m.MaxMemoryPages = r.limits(1 << 16) }},
		{secGlobal, "globals", maxItems, m.parseGlobal},
		{secExport, "exports", maxItems, m.parseExport},
		{secData, "data segments", maxItems, m.parseSegment},
	} {
		if err := m.each(s.id, s.name, s.limit, s.parse); err != nil {
			return nil, err
		}
	}
	return m, nil
}

func (m *Module) split(r *reader) error {
	last := -1
	for len(r.b) > 0 {
		id, content := r.byte(), r.bytes()
		switch place := slices.Index(sectionOrder, id); {
		case id == secCustom:
			if custom := (reader{b: content}); string(custom.bytes()) == "name" {
				m.names = custom.b
			}
		case place < 0:
			r.unsupported("section", uint32(id))
		case place <= last:
			r.fail("section %d is out of order", id)
		default:
			m.sections[id], last = content, place
		}
	}
	return r.err
}

// each calls item for each entry of a section, which may be absent.
func (m *Module) each(id byte, name string, limit uint32, item func(*reader)) error {
	content, ok := m.sections[id]
	if !ok {
		return nil
	}
	r := &reader{b: content}
	r.each(name, limit, func() { item(r) })
	if err := r.finish(); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

func (m *Module) parseType(r *reader) {
	if form := r.byte(); form != funcForm {
		r.unsupported("type", uint32(form))
	}
	var s Signature
	r.each("parameters", maxValues, func() { s.Params = append(s.Params, r.valueType()) })
	r.each("results", maxValues, func() { s.Results = append(s.Results, r.valueType()) })
	m.types = append(m.types, s)
}

func (m *Module) parseImport(r *reader) {
	im := Import{Module: string(r.bytes()), Name: string(r.bytes()), Kind: Kind(r.byte())}
	if im.Kind != Func {
		r.fail("%w", &ImportError{im})
	}
	if m.parseFunction(r); r.err == nil {
		im.Type = m.signature(m.importedFuncs)
		m.Imports = append(m.Imports, im)
		m.importedFuncs++
	}
}

func (m *Module) parseFunction(r *reader) {
	m.funcs = append(m.funcs, r.index("type", len(m.types)))
}

func (m *Module) parseTable(r *reader) {
	r.refType()
	entries, _ := r.limits(math.MaxUint32)
	if m.TableEntries += int64(entries); m.TableEntries > maxItems {
		r.fail("they have %d entries, and the limit is %d", m.TableEntries, maxItems)
	}
}

func (m *Module) parseExport(r *reader) {
	e := Export{Name: string(r.bytes()), Kind: Kind(r.byte())}
	switch e.Kind {
	case Func:
		if e.index = r.index("function", len(m.funcs)); r.err == nil {
			e.Type = m.signature(e.index)
		}
	case Global:
		e.index = r.index("global", len(m.globals))
	case Table, Memory:
		e.index = r.u32()
	default:
		r.unsupported("kind of export", uint32(e.Kind))
	}
	m.Exports = append(m.Exports, e)
}

func (m *Module) signature(fn uint32) Signature { return m.types[m.funcs[fn]] }

// moved gives a function's index once the import that refuels is in place.
func (m *Module) moved(fn uint32) uint32 {
	if fn >= m.importedFuncs {
		return fn + 1
	}
	return fn
}

// constant copies a constant expression. It cannot read a global, because in
// WebAssembly 2.0 only an imported one would do.
func (m *Module) constant(r *reader, w *writer) {
	op := r.byte()
	w.raw(op)
	switch op {
	case opI32Const:
		w.signed(r.signed(32))
	case opI64Const:
		w.signed(r.signed(64))
	case opF32Const:
		w.raw(r.take(4)...)
	case opF64Const:
		w.raw(r.take(8)...)
	case opRefNull:
		w.raw(r.refType())
	case opRefFunc:
		w.u32(m.moved(r.index("function", len(m.funcs))))
	case opSIMD:
		if sub := r.u32(); sub != simdConst {
			r.unsupported("constant vector instruction", sub)
		}
		w.raw(simdConst)
		w.raw(r.take(16)...)
	default:
		r.unsupported("constant instruction", uint32(op))
	}
	if end := r.byte(); end != opEnd {
		r.unsupported("constant instruction", uint32(end))
	}
	w.raw(opEnd)
}
