package tasks

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/reprise-engine/reprise/host/internal/budget"
	"github.com/reprise-engine/reprise/host/internal/engine"
	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/plugins/store"
)

func (r *Runner) markLeased(t *rows.Task, p *pool) {
	t.Queue, t.Lease, t.DueAt = p.queue, rows.NewVersion(), r.leaseEnd()
	if p.queue == rows.Suspects {
		t.Queue = t.HomeQueue()
	}
}

// leaseEnd is that of a lease which begins or is renewed now. Each renewal is a write, so a host
// that has thousands of leases takes longer ones.
func (r *Runner) leaseEnd() int64 {
	const leasesPerTerm, mostTerms = 1000, 4
	return r.engine.Now() + r.lease.Microseconds()*min(1+r.leases.count()/leasesPerTerm, mostTerms)
}

// requeue ends the lease of an attempt in the sandbox.
func requeue(t *rows.Task, dueAt, now int64) {
	t.Lease, t.LacksMemory, t.Queue, t.DueAt = 0, false, t.HomeQueue(), dueAt
	if t.Stop {
		t.Queue, t.DueAt = rows.InputQueue, now
	}
}

// start works on a task that is leased to this host.
func (r *Runner) start(t rows.Task, s *slot) {
	// An attempt may wait for memory. Large arguments are read again once it has that.
	const maxKeptBytes = 256 << 10
	if t.Attempt != nil && len(t.Attempt.Arguments.Data) > maxKeptBytes {
		t.Attempt = new(*t.Attempt)
		t.Attempt.Arguments.Data = nil
	}
	ls := r.leases
	ls.mu.Lock()
	open := ls.open
	if open {
		ctx, abort := context.WithCancel(r.engine.Lifetime())
		job := &Job{Task: t, runner: r, lease: ls.add(t, abort), slot: s}
		ls.working.Go(func() { r.work(ctx, job) })
	}
	ls.mu.Unlock()
	if !open {
		s.release()
		r.handBack(0, t)
	}
}

func (r *Runner) work(ctx context.Context, j *Job) {
	isInput := j.Queue == rows.InputQueue
	if isInput {
		ctx = engine.WhenWaiting(ctx, j.Waiting)
	}
	if j.isSuspect() {
		defer time.AfterFunc(j.Attempt.Trial(), j.slot.wait).Stop()
	}
	err := j.perform(ctx)
	j.slot.release()
	if errors.Is(err, budget.ErrPutBack) && !isInput {
		if t, held := r.leases.end(j.lease); held {
			r.handBack(0, t)
		}
		return
	}
	// The commit that removes a task ends its context, which may be heard of first.
	if (err == nil || ctx.Err() != nil) && (j.Kind == machine.Wake || j.Kind == machine.FireTimer) {
		r.engine.Metrics.TimerFired(j.Namespace, r.engine.Now()-j.slot.dueAt)
	}
	r.engine.LogFailure(ctx, "finish a task, which will be tried again", err,
		"namespace", j.Namespace, "workflow_id", j.WorkflowID, "task", j.ID())
	r.engine.BlockIfDamaged(ctx, j.Address(), err)
	if t, held := r.leases.end(j.lease); held && err != nil && !isInput {
		// A lease that simply ran out would count as a loss.
		r.handBack(t.DueAt, t)
	}
}

func (r *Runner) renewEvery() time.Duration { return r.lease / 8 }

// renewLeases extends leases before they run out. That is also how a host
// learns that a turn on another has stopped or removed one of its tasks.
func (r *Runner) renewLeases(ctx context.Context) {
	for r.engine.Pause(ctx, r.renewEvery(), nil) {
		// The commits of turns get in between the pages.
		for page := range slices.Chunk(r.leases.toRenew(r.engine.Now()+r.lease.Microseconds()*3/4), sweepPage) {
			if err := r.renew(ctx, page, r.leaseEnd()); err != nil {
				r.engine.LogFailure(ctx, "renew leases", err)
				break
			}
		}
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
	r.handBack(0, unfinished...)
}

// handBack ends leases, so that the next host need not wait for them to run out, and counts no loss.
// The tasks are due now, or at notBefore.
func (r *Runner) handBack(notBefore int64, leased ...rows.Task) {
	for ctx := r.engine.Lifetime(); len(leased) > 0; {
		tasks, now := slices.Clone(leased), r.engine.Now()
		results, err := r.store.EditTasks(ctx, tasks, func(t *rows.Task) {
			t.DueAt = max(now, notBefore)
			if t.Attempt != nil && t.Queue != rows.InputQueue {
				t.Attempt = t.Attempt.Interrupted()
				requeue(t, t.DueAt, now)
			}
		})
		r.engine.LogFailure(ctx, "hand back unfinished tasks", err)
		var moved []rows.Task
		for i, result := range results {
			if result.OK() {
				r.Queued(&tasks[i])
			} else if was := leased[i]; result.Outcome == store.TaskConflict {
				// A renewal or a stop may have come between.
				if row, _ := r.store.Task(ctx, was.Ref()); row != nil && row.Lease == was.Lease {
					row.Attempt = was.Attempt
					moved = append(moved, *row)
				}
			}
		}
		leased = moved
	}
}
