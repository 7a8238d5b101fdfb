package sandbox

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// A guest that was not needed between two trims is freed.
const trimInterval = 15 * time.Second

// pool keeps guests whose memory has been reset, and counts those in use.
type pool struct {
	// drained is called once, when the pool is closed and no guest is left.
	drained func()
	// all counts the bytes in every pool of the runtime, which may be at most mostForAll.
	all        *atomic.Int64
	mostForAll int64

	mu     sync.Mutex // guards the fields below
	idle   []pooled   // the most recently used is last
	unused int        // how many at the start of idle have been there since the last trim
	timer  *time.Timer
	inUse  int
	closed bool
}

type pooled struct {
	guest *guest
	bytes int64
}

// take returns a guest, or nil if the caller must make one. Either way the
// caller must call give. A closed pool still serves clones of open instances.
func (p *pool) take() (*guest, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed && p.inUse == 0 {
		return nil, ErrClosed
	}
	p.inUse++
	last := len(p.idle) - 1
	if last < 0 {
		return nil, nil
	}
	top := p.idle[last]
	p.idle = slices.Delete(p.idle, last, last+1)
	p.all.Add(-top.bytes)
	p.unused = min(p.unused, last)
	return top.guest, nil
}

// give ends a take. g is nil if the caller has freed it.
func (p *pool) give(g *guest, bytes int64) {
	if g != nil && !p.keep(g, bytes) {
		g.free()
	}
	p.mu.Lock()
	p.inUse--
	drained := p.closed && p.inUse == 0
	p.mu.Unlock()
	if drained {
		p.drained()
	}
}

func (p *pool) keep(g *guest, bytes int64) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed || p.all.Load()+bytes > p.mostForAll {
		return false
	}
	p.idle = append(p.idle, pooled{g, bytes})
	p.all.Add(bytes)
	if p.timer == nil {
		p.timer = time.AfterFunc(trimInterval, p.trim)
	}
	return true
}

func (p *pool) trim() {
	p.evict(func() int {
		n := p.unused
		p.unused = len(p.idle) - n
		if p.stopTimer(); p.unused > 0 {
			p.timer = time.AfterFunc(trimInterval, p.trim)
		}
		return n
	})
}

func (p *pool) empty() {
	p.evict(func() int {
		p.unused = 0
		return len(p.idle)
	})
}

func (p *pool) close() {
	p.evict(func() int {
		p.closed, p.unused = true, 0
		p.stopTimer()
		return len(p.idle)
	})
}

func (p *pool) stopTimer() {
	if p.timer != nil {
		p.timer.Stop()
		p.timer = nil
	}
}

// evict frees the oldest guests. choose runs under the lock, and says how many.
func (p *pool) evict(choose func() int) {
	p.mu.Lock()
	if p.closed {
		p.mu.Unlock()
		return
	}
	n := choose()
	old := slices.Clone(p.idle[:n])
	p.idle = slices.Delete(p.idle, 0, n)
	for _, o := range old {
		p.all.Add(-o.bytes)
	}
	p.inUse++ // their code and image must outlive them
	p.mu.Unlock()
	for _, o := range old {
		o.guest.free()
	}
	p.give(nil, 0)
}
