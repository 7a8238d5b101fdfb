package rewrite

// One unit of fuel is a call, a turn of a loop, or about as much other work.
//
// A loop is not charged by its length, because the Go compiler makes a whole
// function one loop, of which a turn runs only a little. Instead, any path that
// has run maxStretch instructions since it last paid pays again.
const (
	maxStretch  = 256
	stretchCost = 8

	// BytesPerFuel is how much memory one unit copies or fills.
	BytesPerFuel = 1 << bytesShift
	bytesShift   = 5
	// smallCopy is the largest constant size that is paid for as instructions.
	smallCopy = 256
	// growCost pays for memory.grow, which leaves machine code.
	growCost = 32
)

// label is an open block.
type label struct {
	loop bool
	// stretch is the longest unpaid path that is known to reach its end.
	stretch int
	// skipped is the unpaid path that reaches its else, or the end of an if
	// that has none.
	skipped int
}

func (f *function) charge(cost int64) {
	f.w.op(opGlobalGet, f.fuel)
	f.w.i64Const(cost)
	f.pay()
	f.stretch = 0
}

// pay takes the cost on the stack from the fuel that lies below it.
func (f *function) pay() {
	f.w.raw(opI64Sub)
	f.w.op(opGlobalSet, f.fuel)
	f.w.op(opGlobalGet, f.fuel)
	f.w.raw(opI64Const, 0, opI64LtS, opIf, emptyBlock)
	f.w.op(opCall, f.importedFuncs)
	f.w.raw(opEnd)
}

// chargeBySize charges for the number of bytes on top of the stack.
func (f *function) chargeBySize() {
	if f.previousConst >= 0 && f.previousConst <= smallCopy {
		f.stretch += 16 + int(f.previousConst)/8
		return
	}
	f.stretch += 16
	f.w.op(opGlobalSet, f.scratch)
	f.w.op(opGlobalGet, f.fuel)
	f.w.op(opGlobalGet, f.scratch)
	f.w.raw(opI64ExtendU, opI64Const, bytesShift, opI64ShrU)
	f.pay()
	f.w.op(opGlobalGet, f.scratch)
}

func (f *function) open(op byte) {
	l := label{loop: op == opLoop}
	if op == opIf {
		l.skipped = f.stretch
	}
	f.labels = append(f.labels, l)
	if l.loop {
		f.charge(1)
	}
}

func (f *function) otherwise() {
	l := &f.labels[len(f.labels)-1]
	l.stretch = max(l.stretch, f.stretch)
	f.stretch, l.skipped = l.skipped, 0
}

func (f *function) close() {
	l := f.labels[len(f.labels)-1]
	f.labels = f.labels[:len(f.labels)-1]
	f.stretch = max(f.stretch, l.stretch, l.skipped)
	f.closed()
}

// branch copies the target of a branch.
func (f *function) branch() { f.branchTo(f.r.index("label", len(f.labels))) }

func (f *function) branchTo(depth uint32) {
	f.w.u32(depth)
	if l := &f.labels[len(f.labels)-1-int(depth)]; !l.loop {
		l.stretch = max(l.stretch, f.stretch)
	}
}
