package sandbox

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// What was not needed between two trims is freed.
const trimInterval = 15 * time.Second

type poolable interface {
	comparable
	free()
}

// pool keeps guests whose memory has been reset, or runners, and counts those in use.
type pool[T poolable] struct {
	// drained is called once, when the pool is closed and none is left in use.
	drained func()
	// all counts the bytes in every pool of the runtime, which may be at most mostForAll.
	all        *atomic.Int64
	mostForAll int64

	mu     sync.Mutex  // guards the fields below
	idle   []pooled[T] // the most recently used is last
	unused int         // how many at the start of idle have been there since the last trim
	timer  *time.Timer
	inUse  int
	closed bool
}

type pooled[T any] struct {
	item  T
	bytes int64
}

// take returns an item, or nil if the caller must make one. Either way the
// caller must call give. A closed pool still serves clones of open instances.
func (p *pool[T]) take() (item T, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed && p.inUse == 0 {
		return item, ErrClosed
	}
	p.inUse++
	last := len(p.idle) - 1
	if last < 0 {
		return item, nil
	}
	top := p.idle[last]
	p.idle = slices.Delete(p.idle, last, last+1)
	p.all.Add(-top.bytes)
	p.unused = min(p.unused, last)
	return top.item, nil
}

// give ends a take. The item is nil if the caller has freed it.
func (p *pool[T]) give(item T, bytes int64) {
	var none T
	if item != none && !p.keep(item, bytes) {
		item.free()
	}
	p.mu.Lock()
	p.inUse--
	drained := p.closed && p.inUse == 0
	p.mu.Unlock()
	if drained {
		p.drained()
	}
}

func (p *pool[T]) keep(item T, bytes int64) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed || p.all.Load()+bytes > p.mostForAll {
		return false
	}
	p.idle = append(p.idle, pooled[T]{item, bytes})
	p.all.Add(bytes)
	if p.timer == nil {
		p.timer = time.AfterFunc(trimInterval, p.trim)
	}
	return true
}

func (p *pool[T]) trim() {
	p.evict(func() int {
		n := p.unused
		p.unused = len(p.idle) - n
		if p.stopTimer(); p.unused > 0 {
			p.timer = time.AfterFunc(trimInterval, p.trim)
		}
		return n
	})
}

func (p *pool[T]) empty() {
	p.evict(func() int {
		p.unused = 0
		return len(p.idle)
	})
}

func (p *pool[T]) close() {
	p.evict(func() int {
		p.closed, p.unused = true, 0
		p.stopTimer()
		return len(p.idle)
	})
}

func (p *pool[T]) stopTimer() {
	if p.timer != nil {
		p.timer.Stop()
		p.timer = nil
	}
}

// evict frees the oldest items. choose runs under the lock, and says how many.
func (p *pool[T]) evict(choose func() int) {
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
		o.item.free()
	}
	var none T
	p.give(none, 0)
}
