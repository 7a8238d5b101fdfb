package engine

import (
	"context"

	"github.com/reprise-engine/reprise/plugins/store"
)

// earlyRead reads a cached workflow's version while a query is being answered, and
// not before. If the answer came from that version, it was true at the moment of the read.
type earlyRead struct {
	// stored gets store.Any if the read fails.
	stored chan int64
	// used is the version that the answer rests on, or zero if its turn has checked that itself.
	used int64
}

// readVersionEarly returns nil for a workflow that has to be read anyway.
func (e *Engine) readVersionEarly(ctx context.Context, at Address) *earlyRead {
	if a := e.actors.find(at.topic()); a == nil || a.stale.Load() {
		return nil
	}
	r := &earlyRead{stored: make(chan int64, 1)}
	go func() {
		growStack(0)
		_, version, err := e.readWorkflow(ctx, at)
		if err != nil {
			version = store.Any
		}
		r.stored <- version
	}()
	return r
}

func (r *earlyRead) confirmer() func(int64) {
	if r == nil {
		return nil
	}
	return func(version int64) { r.used = version }
}

func (r *earlyRead) holds() bool { return r == nil || r.used == 0 || r.used == <-r.stored }
