package rewrite

import (
	"errors"
	"fmt"
)

// What a rewritten module imports and exports besides its own.
const (
	// RefuelModule and RefuelName name an import of type () -> (), which is
	// called when the fuel is below zero.
	RefuelModule = "reprise:sandbox"
	RefuelName   = "refuel"
	// ExportPrefix starts the name of every export that the rewrite adds.
	ExportPrefix = "reprise:"
	// FuelExport is the fuel, a mutable i64 global that starts at zero.
	FuelExport = ExportPrefix + "fuel"
	// StartExport is the start function, if there was one. It no longer runs
	// by itself.
	StartExport = ExportPrefix + "start"
)

// Result is a rewritten module.
type Result struct {
	Wasm []byte
	// Globals names the exported globals that, with the memory, are the whole
	// state of an instance. Each is a number of at most 64 bits.
	Globals []string
	// Data is what the host must write to a new memory, in this order, before
	// it calls StartExport.
	Data []Data
}

type rewriter struct {
	*Module
	out Result

	newGlobals, newExports vector
	fuel, scratch          uint32            // globals
	halves                 map[uint32]uint32 // v128 global → the first of its two i64 globals
	funcRefs               map[uint32]uint32 // function → the global that refers to it
	dropped                map[uint32]uint32 // data segment → the global that says it is dropped
	locals                 int64
}

// Rewrite returns the metered module. The same bytes give the same result.
func (m *Module) Rewrite() (Result, error) {
	x := &rewriter{
		Module: m,
		halves: map[uint32]uint32{}, funcRefs: map[uint32]uint32{}, dropped: map[uint32]uint32{},
	}
	x.copyExports()
	x.copyGlobals()
	elements, elementsErr := x.elements()
	code, codeErr := x.code()
	if err := errors.Join(x.exportStart(), x.checkDataCount(), elementsErr, codeErr); err != nil {
		return Result{}, err
	}

	sections := map[byte][]byte{
		secType:     x.typeSection(),
		secImport:   x.importSection(),
		secFunction: m.sections[secFunction],
		secTable:    m.sections[secTable],
		secMemory:   x.memorySection(),
		secGlobal:   x.newGlobals.encode(),
		secExport:   x.newExports.encode(),
		secElement:  elements,
		secCode:     code,
	}
	sections[secDataCount], sections[secData] = x.data()
	w := append(make(writer, 0, len(code)+len(m.names)+len(elements)), Header...)
	for _, id := range sectionOrder {
		if content := sections[id]; content != nil {
			w.raw(id)
			w.bytes(content)
		}
	}
	// Other custom sections are dropped: DWARF's offsets would now be wrong.
	if names := x.nameSection(); names != nil {
		w.raw(secCustom)
		w.bytes(names)
	}
	x.out.Wasm = w
	return x.out, nil
}

// The types that the rewrite appends.
func (x *rewriter) refuelType() uint32 { return uint32(len(x.types)) }
func (x *rewriter) bulkType() uint32   { return uint32(len(x.types)) + 1 }

func (x *rewriter) typeSection() []byte {
	v := x.existing(secType)
	v.next()
	v.raw(funcForm, 0, 0)
	v.next()
	v.raw(funcForm, 3, I32, I32, I32, 0)
	return v.encode()
}

func (x *rewriter) memorySection() []byte {
	var v vector
	if x.existing(secMemory).n > 0 {
		v.next()
		v.op(0, x.MemoryPages)
	}
	return v.encode()
}

func (x *rewriter) importSection() []byte {
	v := x.existing(secImport)
	v.next()
	v.bytes([]byte(RefuelModule))
	v.bytes([]byte(RefuelName))
	v.op(byte(Func), x.refuelType())
	return v.encode()
}

// existing copies a section that Parse has read, to append to it.
func (x *rewriter) existing(id byte) *vector {
	r := reader{b: x.sections[id]}
	v := &vector{n: r.u32()}
	v.raw(r.b...)
	return v
}

func (x *rewriter) export(name string, kind Kind, index uint32) {
	x.newExports.next()
	x.newExports.bytes([]byte(name))
	x.newExports.op(byte(kind), index)
}

func (x *rewriter) copyExports() {
	for _, e := range x.Exports {
		if e.Kind == Func {
			e.index = x.moved(e.index)
		}
		x.export(e.Name, e.Kind, e.index)
	}
}

func (x *rewriter) exportStart() error {
	content, ok := x.sections[secStart]
	if !ok {
		return nil
	}
	r := reader{b: content}
	fn := r.index("function", len(x.funcs))
	if err := r.finish(); err != nil {
		return fmt.Errorf("start: %w", err)
	}
	if s := x.signature(fn); len(s.Params)+len(s.Results) > 0 {
		return fmt.Errorf("the start function has the type %s", s)
	}
	x.export(StartExport, Func, x.moved(fn))
	return nil
}

func (x *rewriter) elements() ([]byte, error) {
	// The bits of a segment's flags.
	const (
		inactive    = 1
		namesTable  = 2
		expressions = 4
	)
	var v vector
	err := x.each(secElement, "element segments", maxItems, func(r *reader) {
		v.next()
		flags := r.u32()
		if flags > inactive|namesTable|expressions {
			r.unsupported("kind of segment", flags)
		}
		v.u32(flags)
		if flags&inactive == 0 {
			if flags&namesTable != 0 {
				v.u32(r.u32())
			}
			x.constant(r, &v.writer)
		}
		switch {
		case flags&(inactive|namesTable) == 0:
		case flags&expressions != 0:
			v.raw(r.refType())
		default:
			v.raw(r.byte())
		}
		var items vector
		items.n = r.each("elements", maxItems, func() {
			if flags&expressions != 0 {
				x.constant(r, &items.writer)
			} else {
				items.u32(x.moved(r.index("function", len(x.funcs))))
			}
		})
		v.raw(items.encode()...)
	})
	return v.encode(), err
}
