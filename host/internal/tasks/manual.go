package tasks

import (
	"context"

	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/plugins/store"
)

// This file lets a test do the work of Run, one task at a time. Nothing is
// claimed, so no runner may be running on the store.

// Pending lists a namespace's tasks. Of a lane it has only the oldest delivery.
func (r *Runner) Pending(ctx context.Context, namespace string) (pending []rows.Task, err error) {
	heads := map[string]int{}
	err = r.store.EachTask(ctx, store.TaskQuery{Namespace: namespace}, func(t *rows.Task) error {
		lane := ""
		if t.Delivery != nil {
			lane = rows.Lane(&t.Task)
		}
		if head, known := heads[lane]; !known || lane == "" {
			heads[lane], pending = len(pending), append(pending, *t)
		} else if t.Delivery.Position < pending[head].Delivery.Position {
			pending[head] = *t
		}
		return nil
	})
	return pending, err
}

// Perform does what a task asks, and returns once its outcome is committed.
func (r *Runner) Perform(ctx context.Context, t rows.Task) error {
	// An attempt may emit only under a lease. Its own commit ends that, and must abort nothing.
	r.leases.mu.Lock()
	job := &Job{Task: t, runner: r, lease: r.leases.add(t, func() {})}
	r.leases.mu.Unlock()
	defer r.leases.end(job.lease)
	return job.perform(ctx)
}
