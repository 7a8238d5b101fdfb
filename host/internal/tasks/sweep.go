package tasks

import (
	"context"
	"errors"
	"time"

	"github.com/reprise-engine/reprise/host/internal/notify"
	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/plugins/store"
)

const sweepPage = 256

// sweep claims the queue's due tasks. A task whose lease has run out is due
// like any other, so this is all that recovery takes.
func (r *Runner) sweep(ctx context.Context, p *pool) {
	for {
		// A slot comes first, so that no lease runs out while its task waits here.
		select {
		case p.slots <- struct{}{}:
		case <-ctx.Done():
			return
		}
		p.swapEarliest(func(int64) int64 { return never })
		next, err := r.claimDue(ctx, p)
		r.engine.LogFailure(ctx, "claim due tasks", err, "queue", p.queue)
		if !r.sleepUntil(ctx, p, next) {
			return
		}
	}
}

func (r *Runner) sleepUntil(ctx context.Context, p *pool, until int64) bool {
	for {
		until = p.swapEarliest(func(earliest int64) int64 { return min(earliest, until) })
		select {
		case <-r.engine.At(until):
			return true
		case <-p.wakeup:
		case <-ctx.Done():
			return false
		}
	}
}

// claimDue claims one page of tasks, and returns when to look again. It takes over the slot that its caller has.
func (r *Runner) claimDue(ctx context.Context, p *pool) (next int64, err error) {
	limit := min(cap(p.slots)-len(p.slots)+1, sweepPage)
	now := r.engine.Now()
	page, err := r.store.Tasks(ctx, store.TaskQuery{Queues: []string{p.queue}, Limit: limit})
	next = now + notify.Recheck.Microseconds()
	var due []rows.Task
	for _, row := range page {
		if row.DueAt > now {
			next = min(next, row.DueAt)
			break
		}
		t, readable := r.Decode(ctx, row)
		if !readable {
			continue
		}
		if r.leases.owns(&t) {
			// The host is late, not gone, and renews the lease. To claim the task
			// could start it again just after its outcome has been recorded.
			next = min(next, now+r.renewEvery().Microseconds())
			continue
		}
		next = now
		if len(due) > 0 && !p.tryAcquire() {
			break
		}
		due = append(due, t)
	}
	if len(due) == 0 {
		p.release()
		return next, err
	}
	if err := r.claim(p, due); err != nil {
		return now + notify.Recheck.Microseconds(), err
	}
	return next, nil
}

// claim leases the tasks, for each of which it has a slot, and starts those that it gets.
func (r *Runner) claim(p *pool, due []rows.Task) error {
	results, err := r.store.EditTasks(r.engine.Lifetime(), due, r.markLeased)
	for i, t := range due {
		if err == nil && results[i].OK() {
			r.engine.Metrics.Commits.Add(1)
			r.start(t)
		} else {
			p.release()
		}
	}
	return err
}

// Decode reads a task that is due. One that this host cannot read is postponed,
// out of the way of the others, and is otherwise kept as it is for a host that can.
// If it is damaged, its run is blocked.
func (r *Runner) Decode(ctx context.Context, row store.Task) (_ rows.Task, readable bool) {
	t, err := rows.DecodeTask(row)
	if err != nil {
		write := store.TaskWrite{Task: row, Expect: row.Version}
		write.Version, write.DueAt = rows.NewVersion(), r.engine.Now()+time.Minute.Microseconds()
		_, writeErr := r.store.ApplyOne(ctx, store.Change{Namespace: row.Namespace, Tasks: []store.TaskWrite{write}})
		r.engine.LogFailure(ctx, "read a task", errors.Join(err, writeErr))
		if run, _ := r.store.RunRow(ctx, row.Namespace, row.RunID); run.ID != "" {
			r.engine.BlockIfDamaged(ctx, rows.Address{Namespace: row.Namespace, WorkflowID: run.WorkflowID}, err)
		}
	}
	return t, err == nil
}
