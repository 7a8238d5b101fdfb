package tasks

import (
	"slices"

	"github.com/reprise-engine/reprise/host/internal/fair"
	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/rows"
)

// share is a number of places for tasks.
type share struct {
	size, used int64
	// exact lets one namespace have them all.
	exact       bool
	byNamespace map[string]int64
}

// shareWeight is for fair.Within.
const shareWeight = 8

// fairShare gives so many places to a namespace that is alone, and keeps a few more for others.
func fairShare(alone int64) *share {
	return &share{size: alone + alone/shareWeight, byNamespace: map[string]int64{}}
}

// exactShare is nil for a size of zero.
func exactShare(size int64) *share {
	if size == 0 {
		return nil
	}
	return &share{size: size, exact: true, byNamespace: map[string]int64{}}
}

func (s *share) fits(namespace string, places int64) bool {
	free := s.size - s.used - places
	if s.exact {
		return free >= 0
	}
	return fair.Within(s.byNamespace[namespace]+places, free, shareWeight)
}

func (s *share) add(namespace string, places int64) {
	s.used += places
	addTo(s.byNamespace, namespace, places)
}

func addTo[K comparable](counts map[K]int64, key K, n int64) {
	if counts[key] += n; counts[key] == 0 {
		delete(counts, key)
	}
}

// runKey has a run's ID or a workflow's.
type runKey struct{ namespace, id string }

// demand is what a task takes of a pool.
type demand struct {
	namespace string
	// runs has the run that the task belongs to. A delivery counts against its target too.
	runs []runKey
	// extra is what it takes of pool.held for its size, besides the one place of any task.
	extra int64
}

func demandOf(t *rows.Task) demand {
	d := demand{namespace: t.Namespace}
	// A run's time-out goes ahead of its other inputs, so it must not wait behind them here.
	if t.Kind != machine.ExpireRun {
		d.runs = []runKey{{t.Namespace, t.RunID}}
	}
	if t.Delivery != nil {
		d.runs = append(d.runs, runKey{t.Namespace, t.WorkflowID})
		d.extra = min(int64(len(t.Delivery.Event.Payload.Data))/bytesPerInput, heldInputs/16)
	}
	return d
}

// fits reports whether there is room for so many more tasks like one. It needs the lock.
func (p *pool) fits(d demand, count int64) bool {
	return p.active.fits(d.namespace, count) && p.held.fits(d.namespace, count+d.extra) &&
		!slices.ContainsFunc(p.caps, func(s *share) bool { return !s.fits(d.namespace, count) }) &&
		!slices.ContainsFunc(d.runs, func(run runKey) bool { return p.byRun[run] > p.mostPerRun-count })
}

// slot is a task's places in a pool. Its methods may be repeated, on any goroutine. On a nil slot they do nothing.
type slot struct {
	demand
	pool *pool
	// dueAt is when the task came due.
	dueAt int64
	// These say which places it has, and belong to pool.mu.
	active, running, finishing, held bool
}

// take returns nil if there is no room. It needs the lock.
func (p *pool) take(d demand, dueAt int64) *slot {
	if !p.fits(d, 1) {
		return nil
	}
	s := &slot{demand: d, pool: p, dueAt: dueAt, active: true, running: true, held: true}
	p.active.add(d.namespace, 1)
	p.held.add(d.namespace, 1+d.extra)
	s.countRunning(1)
	return s
}

func (s *slot) countRunning(n int64) {
	for _, c := range s.pool.caps {
		c.add(s.namespace, n)
	}
	for _, run := range s.runs {
		addTo(s.pool.byRun, run, n)
	}
}

// wait makes room for another active task.
func (s *slot) wait() { s.free(s.endActive) }

// finish makes room for another attempt, unless outcomes are piling up.
func (s *slot) finish() {
	s.free(func() {
		if finishing := s.pool.finishing; s.running && finishing.fits(s.namespace, 1) {
			finishing.add(s.namespace, 1)
			s.finishing = true
			s.endRunning()
		}
	})
}

// release frees all.
func (s *slot) release() {
	s.free(func() {
		s.endRunning()
		if s.finishing {
			s.pool.finishing.add(s.namespace, -1)
		}
		if s.held {
			s.pool.held.add(s.namespace, -1-s.extra)
		}
		s.finishing, s.held = false, false
	})
}

func (s *slot) endActive() {
	if s.active {
		s.active = false
		s.pool.active.add(s.namespace, -1)
	}
}

func (s *slot) endRunning() {
	s.endActive()
	if s.running {
		s.running = false
		s.countRunning(-1)
	}
}

// free calls giveUp under the lock, and wakes the sweeps that may have waited for the room.
func (s *slot) free(giveUp func()) {
	if s == nil {
		return
	}
	s.pool.mu.Lock()
	defer s.pool.mu.Unlock()
	giveUp()
	for _, p := range s.pool.all {
		if len(p.backlogs) > 0 {
			p.wakeup.Send()
		}
	}
}
