// Package linear provides guests' memories, which start as an image and can
// be put back to it.
//
// On Linux a memory maps its image copy-on-write, so it costs only the pages
// that it has written, and only those are reset or copied. Elsewhere, and when
// the process is short of mappings, it is a plain copy on the Go heap.
package linear

import "slices"

// Memory is one guest's memory. It is for one goroutine at a time.
type Memory interface {
	// Bytes is valid until the size changes or the memory is freed.
	Bytes() []byte
	// Grow extends the memory with zeros, to a size within its limit.
	Grow(size int)
	// Reset restores the image's contents and size, and returns the Cost.
	Reset() int64
	// Cost is the number of bytes that the memory shares with no other.
	Cost() int64
	// Shed lets go of most of the shared pages that it has touched, and returns the bytes that stay resident.
	Shed() int64
	// Free gives the memory back. Nothing may use it afterwards.
	Free()

	// written calls visit for ranges that include every difference from the
	// image, which counts as followed by zeros.
	written(visit func(from, to int))
}

// Copy makes dst, which is new or was just reset, equal to src. Both must be
// of the same image.
func Copy(dst, src Memory) {
	dst.Grow(len(src.Bytes()))
	d, s := dst.Bytes(), src.Bytes()
	src.written(func(from, to int) {
		if to = min(to, len(s)); from < to {
			copy(d[from:to], s[from:to])
		}
	})
}

// Recopy is Copy for a dst that has been used, and is no larger than src. It takes
// one pass over pages that are there already, where a reset would give them up.
func Recopy(dst, src Memory) {
	dst.Grow(len(src.Bytes()))
	var spans []span
	add := func(from, to int) { spans = append(spans, span{from, to}) }
	dst.written(add)
	src.written(add)
	slices.SortFunc(spans, func(a, b span) int { return a.from - b.from })
	d, s, done := dst.Bytes(), src.Bytes(), 0
	for _, next := range spans {
		if from, to := max(next.from, done), min(next.to, len(s)); from < to {
			done = from + copy(d[from:to], s[from:to])
		}
	}
}

type span struct{ from, to int }

// Image is the contents that memories start with. It is safe for concurrent use.
type Image struct {
	bytes []byte
	limit int
	file  *imageFile // nil if the image cannot be mapped
}

// NewImage copies contents, for memories that grow to at most limit bytes.
// Both sizes are multiples of 64 KiB.
func NewImage(contents []byte, limit int) *Image {
	im := &Image{limit: limit}
	if im.file, im.bytes = share(contents); im.file == nil {
		im.bytes = append(im.bytes, contents...)
	}
	return im
}

// New returns a memory that holds the image.
func (im *Image) New() Memory {
	if m := im.mapMemory(); m != nil {
		return m
	}
	return newHeap(im)
}

// Close frees the image, once all its memories have been freed.
func (im *Image) Close() {
	if im.file != nil {
		im.file.close()
	}
	*im = Image{}
}
