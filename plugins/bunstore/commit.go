package bunstore

import (
	"context"

	"github.com/reprise-engine/reprise/plugins/store"
)

// maxGroupChanges is the size at which a transaction takes no further calls.
const maxGroupChanges = 1024

// A request is one call of Commit. It is the writer's until done is closed.
type request struct {
	entries []entry
	done    chan struct{}
}

// An entry is a change and what became of it.
type entry struct {
	*store.Change
	result store.Result
	err    error
}

// Commit implements store.Store. If ctx ends first, the changes may still be
// applied, so the caller must not alter them.
func (s *Store) Commit(ctx context.Context, changes []store.Change) ([]store.Result, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	r := &request{entries: make([]entry, len(changes)), done: make(chan struct{})}
	var v validator
	for i := range changes {
		r.entries[i].Change = &changes[i]
		if reason := v.check(&changes[i]); reason != "" {
			r.entries[i].result = store.Result{Outcome: store.Rejected, Reason: reason}
		}
	}
	if err := s.enqueue(ctx, r); err != nil {
		return nil, err
	}
	select {
	case <-r.done:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	results := make([]store.Result, len(changes))
	for i, e := range r.entries {
		if e.err != nil {
			return nil, e.err
		}
		results[i] = e.result
	}
	return results, nil
}

func (s *Store) enqueue(ctx context.Context, r *request) error {
	s.mu.RLock()
	defer s.mu.RUnlock()
	if s.closed {
		return errClosed
	}
	select {
	case s.queue <- r:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// gather returns first and the requests that are waiting behind it.
func gather(first *request, queue <-chan *request) []*request {
	requests := []*request{first}
	for changes := len(first.entries); changes < maxGroupChanges && len(queue) > 0; {
		r := <-queue
		requests = append(requests, r)
		changes += len(r.entries)
	}
	return requests
}
