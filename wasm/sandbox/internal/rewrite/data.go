package rewrite

import "errors"

// Data is an active data segment.
type Data struct {
	Offset uint32
	Bytes  []byte
}

type segment struct {
	Data
	passive bool
}

func (m *Module) parseSegment(r *reader) {
	const passive, namesMemory = 1, 2
	flags := r.u32()
	s := segment{passive: flags == passive}
	if flags > namesMemory {
		r.unsupported("kind of segment", flags)
	}
	if flags == namesMemory {
		r.index("memory", 1)
	}
	if !s.passive {
		op, offset, end := r.byte(), r.signed(32), r.byte()
		if op != opI32Const || end != opEnd {
			r.fail("an offset is not an i32 constant")
		}
		s.Offset = uint32(offset)
	}
	s.Bytes = r.bytes()
	if !s.passive && uint64(s.Offset)+uint64(len(s.Bytes)) > uint64(m.MemoryPages)<<16 {
		r.fail("one lies outside the memory")
	}
	m.segments = append(m.segments, s)
}

func (x *rewriter) checkDataCount() error {
	if content, ok := x.sections[secDataCount]; ok {
		if r := (reader{b: content}); int(r.u32()) != len(x.segments) || r.finish() != nil {
			return errors.New("the count of data segments is wrong")
		}
	}
	return nil
}

// data hands the active segments to the host, so that making an instance does
// not write over the image. If code refers to segments, empty ones keep their
// places, which is what an active segment is once it has been applied.
func (x *rewriter) data() (count, section []byte) {
	var v vector
	for _, s := range x.segments {
		if !s.passive {
			x.out.Data = append(x.out.Data, s.Data)
			s.Bytes = nil
		}
		v.next()
		v.raw(1)
		v.bytes(s.Bytes)
	}
	if len(x.dropped) == 0 {
		return nil, nil
	}
	// One more stands in for any that is dropped.
	v.next()
	v.raw(1, 0)
	var w writer
	w.u32(v.n)
	return w, v.encode()
}

// segment reads a segment's index, and returns it with the global that says
// whether it is dropped. A real data.drop would be state that no copy has.
func (f *function) segment() (index, dropped uint32) {
	index = f.r.index("data segment", len(f.segments))
	if _, ok := f.dropped[index]; !ok {
		f.dropped[index] = f.exportState(f.addI32())
	}
	return index, f.dropped[index]
}

func (f *function) dataDrop() {
	_, dropped := f.segment()
	f.w.raw(opI32Const, 1)
	f.w.op(opGlobalSet, dropped)
}

func (f *function) memoryInit() {
	index, dropped := f.segment()
	f.r.index("memory", 1)
	f.chargeBySize()
	f.w.op(opGlobalGet, dropped)
	f.w.raw(opIf)
	f.w.signed(int64(f.bulkType()))
	f.w.raw(opMisc, miscMemoryInit)
	f.w.u32(uint32(len(f.segments)))
	f.w.raw(0, opElse, opMisc, miscMemoryInit)
	f.w.u32(index)
	f.w.raw(0, opEnd)
}
