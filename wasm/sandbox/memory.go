package sandbox

// grow returns the guest's memory with at least that size, or nil if it may not have so much.
// It may wait for the account. The guest cannot tell, and if that fails it is stopped, not refused.
func (g *guest) grow(size uint64) []byte {
	switch {
	case size > g.program.declaredMaxBytes:
		return nil
	case size > uint64(g.program.config.MaxMemoryBytes):
		g.refuseMemory()
		return nil
	case size > uint64(len(g.memory.Bytes())):
		if err := g.charge.raise(g.call.ctx, g.program.mostBytes(int(size))); err != nil {
			g.stop(err)
		}
		g.memory.Grow(int(size))
	}
	return g.memory.Bytes()
}

// refuseMemory dooms the event, whatever the guest makes of the failed growth:
// a run that could see the limit would replay differently under another. The
// guest keeps enough fuel to print where it was.
func (g *guest) refuseMemory() {
	g.call.outOfSpace = true
	g.call.reserve = min(g.call.reserve, 100*portion)
}

// view returns n bytes of the memory, or false if they are out of bounds.
func (g *guest) view(ptr, n uint64) ([]byte, bool) {
	b := g.memory.Bytes()
	if ptr+n > uint64(len(b)) {
		return nil, false
	}
	return b[ptr : ptr+n : ptr+n], true
}
