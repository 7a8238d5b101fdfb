package rewrite

import "bytes"

const (
	functionNames = 1 // the ID of the subsection
	maxNameBytes  = 256
)

// nameSection returns the names of the functions, which are all that a stack
// trace needs, or nil. A damaged name section does not make a module invalid.
func (x *rewriter) nameSection() []byte {
	r := &reader{b: x.names}
	for len(r.b) > 0 {
		id, sub := r.byte(), &reader{b: r.bytes()}
		if id != functionNames {
			continue
		}
		var names vector
		names.n = sub.each("names", maxItems, func() {
			names.u32(x.moved(sub.index("function", len(x.funcs))))
			name := sub.bytes()
			names.bytes(bytes.ToValidUTF8(name[:min(len(name), maxNameBytes)], []byte("?")))
		})
		if sub.finish() != nil {
			return nil
		}
		var w writer
		w.bytes([]byte("name"))
		w.raw(functionNames)
		w.bytes(names.encode())
		return w
	}
	return nil
}
