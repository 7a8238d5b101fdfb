package rewrite

import (
	"encoding/binary"
	"fmt"
)

// reader decodes the binary format. After its first error it is empty and
// returns zeros, so callers check once, at the end.
type reader struct {
	b   []byte
	err error
}

func (r *reader) fail(format string, args ...any) {
	if r.err == nil {
		r.err = fmt.Errorf(format, args...)
	}
	r.b = nil
}

// finish returns the first error. Bytes that are left over are one.
func (r *reader) finish() error {
	if len(r.b) > 0 {
		r.fail("%d bytes are left over", len(r.b))
	}
	return r.err
}

func (r *reader) take(n uint32) []byte {
	if uint64(n) > uint64(len(r.b)) {
		r.fail("it is cut short")
		return nil
	}
	p := r.b[:n:n]
	r.b = r.b[n:]
	return p
}

func (r *reader) byte() byte {
	if p := r.take(1); p != nil {
		return p[0]
	}
	return 0
}

func (r *reader) u32() uint32 {
	v, n := binary.Uvarint(r.b)
	if n <= 0 || n > 5 || v>>32 != 0 {
		r.fail("a number is cut short or too large")
		return 0
	}
	r.b = r.b[n:]
	return uint32(v)
}

func (r *reader) signed(bits int) int64 {
	var v int64
	for shift := 0; shift < bits; shift += 7 {
		b := r.byte()
		v |= int64(b&0x7f) << shift
		if b&0x80 != 0 {
			continue
		}
		if b&0x40 != 0 {
			v |= -1 << (shift + 7)
		}
		if high := v >> (bits - 1); high != 0 && high != -1 {
			break
		}
		return v
	}
	r.fail("a number is too large")
	return 0
}

func (r *reader) bytes() []byte { return r.take(r.u32()) }

// index reads an index below n. The rewrite appends to every index space, so
// one that is out of range could otherwise come to name the fuel.
func (r *reader) index(what string, n int) uint32 {
	i := r.u32()
	if uint64(i) >= uint64(n) {
		r.fail("there is no %s %d", what, i)
		return 0
	}
	return i
}

// each calls item for each element of a vector, and returns their number.
func (r *reader) each(what string, limit uint32, item func()) uint32 {
	n := r.u32()
	if n > limit {
		r.fail("it has %d %s, and the limit is %d", n, what, limit)
	}
	for i := uint32(0); i < n && r.err == nil; i++ {
		item()
	}
	return n
}

// writer encodes the binary format.
type writer []byte

func (w *writer) raw(p ...byte) { *w = append(*w, p...) }
func (w *writer) u32(v uint32)  { *w = binary.AppendUvarint(*w, uint64(v)) }

func (w *writer) signed(v int64) {
	for v < -64 || v > 63 {
		w.raw(byte(v) | 0x80)
		v >>= 7
	}
	w.raw(byte(v) & 0x7f)
}

func (w *writer) bytes(p []byte) {
	w.u32(uint32(len(p)))
	w.raw(p...)
}

// op writes an instruction with one index.
func (w *writer) op(code byte, index uint32) {
	w.raw(code)
	w.u32(index)
}

func (w *writer) i64Const(v int64) {
	w.raw(opI64Const)
	w.signed(v)
}

// vector is the content of a section while it is being written.
type vector struct {
	writer
	n uint32
}

// next starts an element and returns its index.
func (v *vector) next() uint32 {
	v.n++
	return v.n - 1
}

func (v *vector) encode() []byte {
	var w writer
	w.u32(v.n)
	w.raw(v.writer...)
	return w
}

// The IDs of sections.
const (
	secCustom = iota
	secType
	secImport
	secFunction
	secTable
	secMemory
	secGlobal
	secExport
	secStart
	secElement
	secCode
	secData
	secDataCount
)

var sectionOrder = []byte{
	secType, secImport, secFunction, secTable, secMemory, secGlobal,
	secExport, secStart, secElement, secDataCount, secCode, secData,
}

// Opcodes.
const (
	opUnreachable  = 0x00
	opNop          = 0x01
	opBlock        = 0x02
	opLoop         = 0x03
	opIf           = 0x04
	opElse         = 0x05
	opEnd          = 0x0b
	opBr           = 0x0c
	opBrIf         = 0x0d
	opBrTable      = 0x0e
	opReturn       = 0x0f
	opCall         = 0x10
	opCallIndirect = 0x11
	opDrop         = 0x1a
	opSelect       = 0x1b
	opSelectTyped  = 0x1c
	opLocalGet     = 0x20
	opLocalSet     = 0x21
	opLocalTee     = 0x22
	opGlobalGet    = 0x23
	opGlobalSet    = 0x24
	opTableGet     = 0x25
	opTableSet     = 0x26
	opFirstAccess  = 0x28
	opLastAccess   = 0x3e
	opMemorySize   = 0x3f
	opMemoryGrow   = 0x40
	opI32Const     = 0x41
	opI64Const     = 0x42
	opF32Const     = 0x43
	opF64Const     = 0x44
	opFirstNumeric = 0x45
	opI32Eq        = 0x46
	opI64LtS       = 0x53
	opI64Sub       = 0x7d
	opI64ShrU      = 0x88
	opI64ExtendU   = 0xad
	opLastNumeric  = 0xc4
	opRefNull      = 0xd0
	opRefIsNull    = 0xd1
	opRefFunc      = 0xd2
	opMisc         = 0xfc
	opSIMD         = 0xfd

	emptyBlock = 0x40
	funcForm   = 0x60
)

// Opcodes that follow opMisc.
const (
	miscMemoryInit = 8 + iota
	miscDataDrop
	miscMemoryCopy
	miscMemoryFill
	miscTableInit
	miscElemDrop
	miscTableCopy
	miscTableGrow
	miscTableSize
	miscTableFill
)

// Opcodes that follow opSIMD.
const (
	simdConst        = 12
	simdShuffle      = 13
	simdI64x2Splat   = 18
	simdI64x2Extract = 29
	simdI64x2Replace = 30
)
