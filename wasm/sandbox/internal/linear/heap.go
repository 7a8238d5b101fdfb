package linear

import "slices"

// heap is a memory that the Go collector owns.
type heap struct {
	image *Image
	bytes []byte
}

func newHeap(im *Image) *heap { return &heap{im, slices.Clone(im.bytes)} }

func (h *heap) Bytes() []byte { return h.bytes }
func (h *heap) Cost() int64   { return int64(cap(h.bytes)) }
func (h *heap) Shed() int64   { return h.Cost() }
func (h *heap) Free()         { h.bytes = nil }

func (h *heap) Grow(size int) {
	old := len(h.bytes)
	if size <= cap(h.bytes) {
		h.bytes = h.bytes[:size]
		clear(h.bytes[old:])
		return
	}
	grown := make([]byte, size, max(size, old+min(old/2, h.image.limit-old)))
	copy(grown, h.bytes)
	h.bytes = grown
}

func (h *heap) Reset() int64 {
	if cap(h.bytes)/2 > len(h.image.bytes) {
		h.bytes = nil
	}
	h.bytes = append(h.bytes[:0], h.image.bytes...)
	return h.Cost()
}

func (h *heap) written(visit func(from, to int)) { visit(0, len(h.bytes)) }
