package rewrite

import "slices"

// maxShortcuts bounds the comparisons that come before a dispatcher's table.
const maxShortcuts = 16

// dispatcher is how the Go compiler writes goto, and so all its control flow:
//
//	loop  block … block  local.get $next  br_table …
//
// A jump sets $next to a constant and branches to the loop. That costs fuel and
// an indirect jump, which many processors predict badly. So a jump forwards is
// sent straight to its block, and the targets of the entry and of jumps
// backwards are compared for before the table is used.
type dispatcher struct {
	loop    int // its place in function.labels
	blocks  int
	open    int // how many of the blocks have not ended
	local   uint32
	targets []uint32 // the table, with its default last

	shortcuts []uint32 // values of local
	at        int      // where in the output they go
}

func (d *dispatcher) target(value uint32) uint32 {
	return d.targets[min(value, uint32(len(d.targets)-1))]
}

// findDispatcher looks ahead from the start of a loop that has no parameters.
func (f *function) findDispatcher() {
	if f.dispatcher != nil {
		return
	}
	r, blocks := f.r, 0
	op := r.byte()
	for ; op == opBlock; op = r.byte() {
		if blocks++; r.byte() != emptyBlock {
			return
		}
	}
	if local := r.u32(); op == opLocalGet && r.byte() == opBrTable {
		d := &dispatcher{loop: len(f.labels) - 1, blocks: blocks, open: blocks, local: local, shortcuts: []uint32{0}}
		add := func() { d.targets = append(d.targets, r.index("block", blocks)) }
		r.each("targets", maxItems, add)
		if add(); r.err != nil {
			return
		}
		f.dispatcher = d
		for range blocks {
			f.w.raw(f.r.take(2)...)
			f.open(opBlock)
		}
		d.at = len(f.w)
	}
}

// jump follows an i32.const, and rewrites the rest of a jump if it starts one.
func (f *function) jump(value uint32) (rewritten bool) {
	d, r := f.dispatcher, f.r
	if d == nil || r.byte() != opLocalSet || r.u32() != d.local || r.byte() != opBr {
		return false
	}
	depth := len(f.labels) - 1 - d.loop
	if r.u32() != uint32(depth) || r.err != nil {
		return false
	}
	block := d.blocks - int(d.target(value)) // counted inwards from the loop
	if block > d.open {
		if len(d.shortcuts) < maxShortcuts && !slices.Contains(d.shortcuts, value) {
			d.shortcuts = append(d.shortcuts, value)
		}
		return false
	}
	f.r = r
	f.w.op(opLocalSet, d.local)
	f.w.raw(opBr)
	f.branchTo(uint32(depth - block))
	f.stretch = 0
	return true
}

// closed follows the end of a block.
func (f *function) closed() {
	d := f.dispatcher
	if d == nil {
		return
	}
	if d.open = min(d.open, len(f.labels)-1-d.loop); d.open >= 0 {
		return
	}
	var w writer
	for _, value := range d.shortcuts {
		w.op(opLocalGet, d.local)
		w.raw(opI32Const)
		w.signed(int64(int32(value)))
		w.raw(opI32Eq)
		w.op(opBrIf, d.target(value))
	}
	f.w, f.dispatcher = slices.Insert(f.w, d.at, w...), nil
}
