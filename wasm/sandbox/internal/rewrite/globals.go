package rewrite

import (
	"encoding/binary"
	"strconv"
)

type global struct {
	typ     byte
	mutable byte
	init    writer
}

func (m *Module) parseGlobal(r *reader) {
	g := global{typ: r.valueType(), mutable: r.byte()}
	if g.mutable > 1 {
		r.unsupported("kind of global", uint32(g.mutable))
	}
	if m.constant(r, &g.init); (g.typ == v128) != (g.init[0] == opSIMD) {
		r.fail("a global's value is not of its type")
	}
	m.globals = append(m.globals, g)
}

func (x *rewriter) addGlobal(g global) uint32 {
	x.newGlobals.raw(g.typ, g.mutable)
	x.newGlobals.raw(g.init...)
	return x.newGlobals.next()
}

func (x *rewriter) addI32() uint32 {
	return x.addGlobal(global{I32, 1, writer{opI32Const, 0, opEnd}})
}

func (x *rewriter) addI64(value int64) uint32 {
	var init writer
	init.i64Const(value)
	return x.addGlobal(global{I64, 1, append(init, opEnd)})
}

// exportState makes a global part of the state that the host saves.
func (x *rewriter) exportState(index uint32) uint32 {
	name := ExportPrefix + "global:" + strconv.Itoa(int(index))
	x.export(name, Global, index)
	x.out.Globals = append(x.out.Globals, name)
	return index
}

func (x *rewriter) copyGlobals() {
	for _, g := range x.globals {
		x.addGlobal(g)
	}
	for i, g := range x.globals {
		switch {
		case g.mutable == 0:
		case g.typ == funcref, g.typ == externref:
			// Neither can change: setGlobal refuses the one, and a guest has
			// no source of the other but null.
		case g.typ == v128:
			// The host can reach only 64 bits of a global, so two hold the value.
			value := g.init[2:]
			x.halves[uint32(i)] = x.exportState(x.addI64(int64(binary.LittleEndian.Uint64(value))))
			x.exportState(x.addI64(int64(binary.LittleEndian.Uint64(value[8:]))))
		default:
			x.exportState(uint32(i))
		}
	}
	x.fuel, x.scratch = x.addI64(0), x.addI32()
	x.export(FuelExport, Global, x.fuel)
}

func (f *function) getGlobal() {
	i := f.r.index("global", len(f.globals))
	low, split := f.halves[i]
	if !split {
		f.w.op(opGlobalGet, i)
		return
	}
	f.w.op(opGlobalGet, low)
	f.w.raw(opSIMD, simdI64x2Splat)
	f.w.op(opGlobalGet, low+1)
	f.w.raw(opSIMD, simdI64x2Replace, 1)
}

func (f *function) setGlobal() {
	i := f.r.index("global", len(f.globals))
	if f.r.err == nil && f.globals[i].typ == funcref {
		f.refuseReferenceChange("global.set of a funcref")
	}
	f.w.op(opGlobalSet, i)
	if low, split := f.halves[i]; split {
		for lane := range uint32(2) {
			f.w.op(opGlobalGet, i)
			f.w.raw(opSIMD, simdI64x2Extract, byte(lane))
			f.w.op(opGlobalSet, low+lane)
		}
	}
}

// refFunc reads the reference from a constant, because wazero allocates for
// each ref.func that it runs and keeps that for the life of the instance.
func (f *function) refFunc() {
	fn := f.moved(f.r.index("function", len(f.funcs)))
	if _, ok := f.funcRefs[fn]; !ok {
		var init writer
		init.op(opRefFunc, fn)
		f.funcRefs[fn] = f.addGlobal(global{funcref, 0, append(init, opEnd)})
	}
	f.w.op(opGlobalGet, f.funcRefs[fn])
}

// refuseReferenceChange refuses state that cannot be copied: a reference is an
// address inside one instance.
func (f *function) refuseReferenceChange(instruction string) {
	f.r.fail("it uses %s, but a guest's state must be in its memory and numeric globals, so tables and references cannot change at run time", instruction)
}
