package sandbox

import (
	"errors"

	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"

	"github.com/reprise-engine/reprise/wasm/sandbox/internal/linear"
)

var errMemorySize = errors.New("sandbox: wazero did not take the size of a memory")

// memory lends a linear.Memory to wazero, and enforces the limit on its size.
type memory struct {
	linear.Memory
	limit   uint64
	refused func()         // called when the guest asks for more than limit
	growing func(size int) // called before the guest is given more
	seen    api.Memory     // wazero's view
	syncing bool
}

// Allocate implements experimental.MemoryAllocator.
func (m *memory) Allocate(_, _ uint64) experimental.LinearMemory { return lent{m} }

// lent is a memory that wazero can grow but not free.
type lent struct{ *memory }

func (lent) Free() {}

func (m lent) Reallocate(size uint64) []byte {
	switch {
	case m.syncing:
		return m.Bytes()
	case size > m.limit:
		m.refused()
		return nil
	case size > uint64(len(m.Bytes())):
		m.growing(int(size))
		m.Grow(int(size))
	}
	return m.Bytes()
}

// syncSize makes wazero see the memory as it now is, and reports whether it does.
//
// wazero cannot shrink a memory, but on any growth it adopts the slice that it
// is given. That saves making a new instance each time a guest has grown. It
// fails for a memory at its module's own maximum.
func (m *memory) syncSize() bool {
	size := uint32(len(m.Bytes()))
	if m.seen.Size() != size {
		m.syncing = true
		m.seen.Grow(1)
		m.syncing = false
	}
	return m.seen.Size() == size
}

// view returns n bytes of the memory, or false if they are out of bounds.
func (m *memory) view(ptr, n uint64) ([]byte, bool) {
	b := m.Bytes()
	if ptr+n > uint64(len(b)) {
		return nil, false
	}
	return b[ptr : ptr+n : ptr+n], true
}

// refuseMemory dooms the event, whatever the guest makes of the failed growth:
// a run that could see the limit would replay differently under another. The
// guest keeps enough fuel to print where it was.
func (g *guest) refuseMemory() {
	g.call.outOfSpace = true
	g.call.reserve = min(g.call.reserve, 100*portion)
}

// payForGrowth may wait. The guest cannot tell, and if it may not grow it is stopped, not refused.
func (g *guest) payForGrowth(size int) {
	if err := g.charge.raise(g.call.ctx, g.program.mostBytes(size)); err != nil {
		g.stop(err)
	}
}
