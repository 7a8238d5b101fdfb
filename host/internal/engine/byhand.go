package engine

import (
	"context"

	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/plugins/store"
	"github.com/reprise-engine/reprise/wasm/history"
)

// This file lets a test do the work of Run, one task at a time. Nothing is
// claimed, so no engine may be running on the store.

// Pending is a task that waits in the store.
type Pending struct{ task }

// Pending lists a namespace's tasks. Of a lane it has only the oldest delivery.
func (e *Engine) Pending(ctx context.Context, namespace string) ([]Pending, error) {
	var pending []Pending
	heads := map[string]int{}
	err := e.eachTask(ctx, store.TaskQuery{Namespace: namespace}, func(row store.Task) error {
		t, err := decodeTask(row)
		if err != nil {
			return err
		}
		if head, known := heads[row.Lane]; !known || t.Delivery == nil {
			heads[row.Lane], pending = len(pending), append(pending, Pending{t})
		} else if t.Delivery.Position < pending[head].Delivery.Position {
			pending[head] = Pending{t}
		}
		return nil
	})
	return pending, err
}

// Arguments reads what an activity's task is to be given.
func (e *Engine) Arguments(ctx context.Context, p Pending) (history.Payload, error) {
	return e.argumentsOf(ctx, &p.task)
}

// Perform does what a task asks, and returns once its outcome is committed.
func (e *Engine) Perform(ctx context.Context, p Pending) error {
	// An attempt may emit only under a lease. Its own commit ends that, and must abort nothing.
	l := &lease{stored: p.task, abort: func() {}, stop: make(chan struct{})}
	e.leases.mu.Lock()
	e.leases.held[p.ref()] = l
	e.leases.mu.Unlock()
	defer e.leases.end(l)
	return e.perform(ctx, &p.task, l, func() {})
}

// Finish ends an activity's attempt with an outcome that was made elsewhere.
func (e *Engine) Finish(ctx context.Context, p Pending, outcome machine.Outcome) error {
	return e.input(ctx, &p.task, true, func(t *turn) error {
		t.FinishAttempt(p.TaskKey, p.Attempt.Number, outcome)
		return nil
	})
}

// UpdateEnded reports whether an accepted update has its outcome.
func (e *Engine) UpdateEnded(ctx context.Context, at Address, id string) (bool, error) {
	outcome, err := e.readUpdate(ctx, at, id)
	return outcome != nil, err
}
