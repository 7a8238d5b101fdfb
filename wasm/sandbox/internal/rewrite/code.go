package rewrite

import "errors"

// function rewrites one body. Every number is encoded afresh, in its shortest
// form, so that the compiler cannot split the bytes into other instructions
// than were metered.
type function struct {
	*rewriter
	r reader
	w writer

	labels     []label
	dispatcher *dispatcher // the one that is open, if any
	// stretch is the longest path that leads here and has not been paid for.
	stretch int
	// previousConst is the value of the last instruction if it was an
	// i32.const, and otherwise negative.
	previousConst int64
}

func (x *rewriter) code() ([]byte, error) {
	v := vector{writer: make(writer, 0, len(x.sections[secCode])*5/4)}
	f := &function{rewriter: x}
	err := x.each(secCode, "code", maxItems, func(r *reader) {
		index := x.importedFuncs + v.next()
		if err := f.rewrite(r.bytes()); err != nil {
			r.fail("function %d: %w", index, err)
		}
		v.bytes(f.w)
	})
	if err == nil && int(x.importedFuncs+v.n) != len(x.funcs) {
		err = errors.New("the numbers of functions and of bodies differ")
	}
	return v.encode(), err
}

func (f *function) rewrite(body []byte) error {
	f.r, f.w, f.labels, f.previousConst = reader{b: body}, f.w[:0], append(f.labels[:0], label{}), -1
	f.dispatcher = nil
	locals := f.copyLocals()
	f.charge(1 + locals/maxStretch)
	for len(f.labels) > 0 && f.r.err == nil {
		if f.stretch >= maxStretch {
			f.charge(stretchCost)
		}
		f.stretch++
		f.instruction()
	}
	return f.r.finish()
}

func (f *function) copyLocals() (total int64) {
	var v vector
	v.n = f.r.each("groups of locals", maxLocals, func() {
		n := f.r.u32()
		total += int64(n)
		v.u32(n)
		v.raw(f.r.valueType())
	})
	if f.locals += total; total > maxLocals || f.locals > maxTotalLocals {
		f.r.fail("it has %d locals, and the limits are %d in a function and %d in all", total, maxLocals, maxTotalLocals)
	}
	f.w.raw(v.encode()...)
	return total
}

func (f *function) instruction() {
	constant := int64(-1)
	switch op := f.r.byte(); op {
	case opI32Const:
		constant = f.r.signed(32)
		f.w.raw(op)
		f.w.signed(constant)
		if f.jump(uint32(constant)) {
			constant = -1
		}
	case opGlobalGet:
		f.getGlobal()
	case opGlobalSet:
		f.setGlobal()
	case opRefFunc:
		f.refFunc()
	case opTableSet:
		f.refuseReferenceChange("table.set")
	case opMisc:
		f.misc()
	case opSIMD:
		f.simd()
	default:
		f.w.raw(op)
		if op <= opCallIndirect {
			f.control(op)
		} else {
			f.operands(op)
		}
	}
	f.previousConst = constant
}

func (f *function) control(op byte) {
	switch op {
	case opNop:
	case opUnreachable, opReturn:
		f.stretch = 0
	case opBlock, opLoop, opIf:
		empty := f.blockType()
		if f.open(op); op == opLoop && empty {
			f.findDispatcher()
		}
	case opElse:
		f.otherwise()
	case opEnd:
		f.close()
	case opBrIf:
		f.branch()
	case opBr:
		f.branch()
		f.stretch = 0
	case opBrTable:
		n := f.r.index("branch table of size", maxItems)
		f.w.u32(n)
		for i := uint32(0); i <= n && f.r.err == nil; i++ {
			f.branch()
		}
		f.stretch = 0
	case opCall:
		f.w.u32(f.moved(f.r.index("function", len(f.funcs))))
	case opCallIndirect:
		f.w.u32(f.r.index("type", len(f.types)))
		f.w.u32(f.r.u32())
	default:
		f.r.unsupported("instruction", uint32(op))
	}
}

func (f *function) blockType() (empty bool) {
	t := f.r.signed(33)
	short := byte(t) & 0x7f
	if t < -64 || t >= int64(len(f.types)) || t < 0 && short != emptyBlock && typeNames[short] == "" {
		f.r.unsupported("block type", uint32(t))
	}
	f.w.signed(t)
	return short == emptyBlock && t < 0
}

func (f *function) operands(op byte) {
	switch op {
	case opDrop, opSelect, opRefIsNull:
	case opLocalGet, opLocalSet, opLocalTee, opTableGet:
		f.w.u32(f.r.u32())
	case opSelectTyped:
		if f.r.u32() != 1 {
			f.r.fail("a select has other than one type")
		}
		f.w.raw(1, f.r.valueType())
	case opMemorySize:
		f.w.u32(f.r.index("memory", 1))
	case opMemoryGrow:
		f.w.u32(f.r.index("memory", 1))
		f.charge(growCost)
	case opI64Const:
		f.w.signed(f.r.signed(64))
	case opF32Const:
		f.w.raw(f.r.take(4)...)
	case opF64Const:
		f.w.raw(f.r.take(8)...)
	case opRefNull:
		f.w.raw(f.r.refType())
	default:
		if op >= opFirstAccess && op <= opLastAccess {
			f.access()
		} else if op < opFirstNumeric || op > opLastNumeric {
			f.r.unsupported("instruction", uint32(op))
		}
	}
}

// access copies the alignment and the offset of a load or a store.
func (f *function) access() {
	f.w.u32(f.r.index("alignment", 5))
	f.w.u32(f.r.u32())
}

func (f *function) misc() {
	switch sub := f.r.u32(); sub {
	case miscMemoryInit:
		f.memoryInit()
	case miscDataDrop:
		f.dataDrop()
	case miscMemoryCopy:
		f.chargeBySize()
		f.w.op(opMisc, sub)
		f.w.u32(f.r.index("memory", 1))
		f.w.u32(f.r.index("memory", 1))
	case miscMemoryFill:
		f.chargeBySize()
		f.w.op(opMisc, sub)
		f.w.u32(f.r.index("memory", 1))
	case miscTableInit, miscTableCopy, miscTableGrow, miscTableFill:
		f.refuseReferenceChange("table.init, table.copy, table.grow or table.fill")
	case miscElemDrop, miscTableSize:
		// Only table.init could tell that a segment was dropped.
		f.w.op(opMisc, sub)
		f.w.u32(f.r.u32())
	default:
		if sub > miscTableFill {
			f.r.unsupported("instruction 0xfc", sub)
		}
		f.w.op(opMisc, sub) // a saturating conversion
	}
}

func (f *function) simd() {
	sub := f.r.u32()
	f.w.op(opSIMD, sub)
	switch {
	case sub < simdConst, sub == 92, sub == 93: // loads and stores
		f.access()
	case sub == simdConst, sub == simdShuffle:
		f.w.raw(f.r.take(16)...)
	case sub >= 21 && sub <= 34: // extract or replace a lane
		f.w.raw(f.r.byte())
	case sub >= 84 && sub <= 91: // load or store a lane
		f.access()
		f.w.raw(f.r.byte())
	case sub > 255:
		f.r.unsupported("instruction 0xfd", sub)
	}
}
