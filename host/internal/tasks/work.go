package tasks

import (
	"context"
	"time"

	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/plugins/store"
)

func (r *Runner) markLeased(t *rows.Task) {
	if t.Lease != 0 && t.Attempt != nil {
		t.Attempt = new(*t.Attempt)
		t.Attempt.Lost++
	}
	t.Lease, t.DueAt = rows.NewVersion(), r.engine.Now()+r.lease.Microseconds()
}

// start works on a task that is leased to this host, and for which it has a slot.
func (r *Runner) start(t rows.Task) {
	ls, pool := r.leases, r.pools[t.Queue]
	ls.mu.Lock()
	open := ls.open
	if open {
		ctx, abort := context.WithCancel(r.engine.Lifetime())
		job := &Job{Task: t, runner: r, lease: ls.add(t, abort)}
		ls.working.Go(func() { r.work(ctx, job, pool) })
	}
	ls.mu.Unlock()
	if !open {
		pool.release()
		r.handBack([]*lease{{stored: t}})
	}
}

func (r *Runner) work(ctx context.Context, j *Job, pool *pool) {
	release := pool.release
	j.leaveSlot = func() { release = pool.leaveSlot() }
	err := j.perform(ctx)
	release()
	r.engine.LogFailure(ctx, "finish a task, which will be tried again", err,
		"namespace", j.Namespace, "workflow_id", j.WorkflowID, "task", j.ID())
	r.engine.BlockIfDamaged(ctx, j.Address(), err)
	r.leases.end(j.lease)
}

func (r *Runner) renewEvery() time.Duration { return r.lease / 8 }

// renewLeases extends leases before they run out. That is also how a host
// learns that a turn on another has stopped or removed one of its tasks.
func (r *Runner) renewLeases(ctx context.Context) {
	for r.engine.Pause(ctx, r.renewEvery(), nil) {
		now := r.engine.Now()
		ending := r.leases.endingBefore(now + r.lease.Microseconds()*3/4)
		r.engine.LogFailure(ctx, "renew leases", r.renew(ctx, ending, now+r.lease.Microseconds()))
	}
}

func (r *Runner) renew(ctx context.Context, tasks []rows.Task, until int64) error {
	results, err := r.store.EditTasks(ctx, tasks, func(t *rows.Task) { t.DueAt = until })
	if err != nil {
		return err
	}
	for i := range tasks {
		row := &tasks[i]
		if results[i].OK() {
			r.engine.Metrics.Commits.Add(1)
		} else if row, err = r.store.Task(ctx, row.Ref()); rows.DamageIn(err) != nil {
			row = nil
		} else if err != nil {
			return err
		}
		r.leases.observe(tasks[i].Ref(), tasks[i].Lease, row)
	}
	return nil
}

// drainLeases lets running tasks finish within the grace period, and hands back the rest.
func (r *Runner) drainLeases() {
	r.leases.setOpen(false)
	finished := make(chan struct{})
	go func() {
		r.leases.working.Wait()
		close(finished)
	}()
	select {
	case <-finished:
		return
	case <-time.After(r.grace):
	}
	unfinished := r.leases.abortAll()
	<-finished
	r.handBack(unfinished)
}

// handBack ends leases early, so that the next host need not wait for them to run out.
func (r *Runner) handBack(leases []*lease) {
	for ctx := r.engine.Lifetime(); len(leases) > 0; {
		tasks, now := make([]rows.Task, len(leases)), r.engine.Now()
		for i, l := range leases {
			tasks[i] = l.next()
		}
		results, err := r.store.EditTasks(ctx, tasks, func(t *rows.Task) { t.DueAt = now })
		r.engine.LogFailure(ctx, "hand back unfinished tasks", err)
		var moved []*lease
		for i, result := range results {
			if l := leases[i]; result.Outcome == store.TaskConflict {
				// A renewal or a stop may have come between.
				if row, _ := r.store.Task(ctx, l.stored.Ref()); row != nil && row.Lease == l.stored.Lease {
					l.stored, moved = *row, append(moved, l)
				}
			}
		}
		leases = moved
	}
}
