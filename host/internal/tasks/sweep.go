package tasks

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/reprise-engine/reprise/host/internal/notify"
	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/plugins/store"
)

// A queue is read in small pages, since most of what follows its due tasks is of no use, until one is full of them.
const firstPage, sweepPage = 32, 256

// sweep claims due tasks, from the pool's queue and from its backlogs in turn. A task whose
// lease has run out is due like any other, so this is all that recovery takes.
func (r *Runner) sweep(ctx context.Context, p *pool) {
	for limit := firstPage; ctx.Err() == nil; {
		now := r.engine.Now()
		at := p.takeSweep(now)
		if at <= now {
			limit = r.sweepQueue(ctx, p, limit)
		}
		if read, found := p.nextBacklog(); found {
			if err := r.sweepBacklog(ctx, p, read); err != nil {
				r.engine.LogFailure(ctx, "claim due tasks", err, "queue", p.queue)
				r.engine.Pause(ctx, notify.Recheck, nil)
			}
		} else if at > now {
			select {
			case <-r.engine.At(min(at, now+time.Hour.Microseconds())):
			case <-p.wakeup:
			case <-ctx.Done():
			}
		}
	}
}

// sweepQueue takes a page of due tasks off the pool's queue, and returns the size for the next.
func (r *Runner) sweepQueue(ctx context.Context, p *pool, limit int) int {
	now := r.engine.Now()
	next := now + notify.Recheck.Microseconds()
	page, err := r.store.Tasks(ctx, store.TaskQuery{Queues: []string{p.queue}, Limit: limit})
	more := len(page) == limit || mayBeCutShort(page)
	if i := slices.IndexFunc(page, func(row store.Task) bool { return row.DueAt > now }); i >= 0 {
		page, more, next = page[:i], false, min(next, page[i].DueAt)
	}
	if err == nil {
		var c claims
		c, err = r.claim(ctx, p, page)
		if c.late {
			next = min(next, now+r.renewEvery().Microseconds())
		}
		if err == nil && more && len(c.tasks) > 0 {
			next = now
		}
	}
	r.engine.LogFailure(ctx, "claim due tasks", err, "queue", p.queue)
	p.sweepBy(next)
	if more {
		return sweepPage
	}
	return firstPage
}

func (r *Runner) sweepBacklog(ctx context.Context, p *pool, read backlogRead) error {
	page, err := r.store.Tasks(ctx, store.TaskQuery{Queues: []string{read.Queue()}, DueBy: r.engine.Now(), Limit: read.limit})
	if err != nil {
		return err
	}
	c, err := r.claim(ctx, p, page)
	switch more := len(page) == read.limit || mayBeCutShort(page); {
	case c.left != nil:
		p.note(*c.left)
	case err == nil && (!more || len(c.tasks) == 0):
		p.caughtUp(read)
	}
	return err
}

func mayBeCutShort(page []store.Task) bool {
	size := 0
	for _, row := range page {
		size += len(row.Data)
	}
	return store.MayEndPage(size)
}

// claims is what becomes of a page of due tasks.
type claims struct {
	// tasks are to be written. Each has a slot, or a refusal if it goes to a backlog, or neither if it is put off.
	tasks    []rows.Task
	slots    []*slot
	refusals []refusal
	// left is that of the first task which stays in its backlog.
	left *refusal
	// late means that one of this host's own leases has run out.
	late bool
}

func (c *claims) add(t rows.Task, s *slot, no refusal) {
	c.tasks, c.slots, c.refusals = append(c.tasks, t), append(c.slots, s), append(c.refusals, no)
}

// claim leases and starts the tasks that there is room for, and moves the rest out of the way.
func (r *Runner) claim(ctx context.Context, p *pool, due []store.Task) (c claims, err error) {
	for _, row := range due {
		if t, readable := r.Decode(ctx, row); readable {
			r.decide(p, &c, t)
		}
	}
	for _, no := range c.refusals {
		if no.Of != "" && err == nil {
			err = r.storeBacklog(ctx, no.Backlog)
		}
	}
	var results []store.Result
	if err == nil {
		results, err = r.store.EditTasks(r.engine.Lifetime(), c.tasks, func(*rows.Task) {})
	}
	for i, t := range c.tasks {
		if err != nil || !results[i].OK() {
			c.slots[i].release()
			continue
		}
		r.engine.Metrics.Commits.Add(1)
		switch {
		case c.slots[i] != nil:
			r.start(t, c.slots[i])
		case c.refusals[i].Of != "":
			r.backlogged(c.refusals[i])
		default:
			r.Queued(&t)
		}
	}
	return c, err
}

func (r *Runner) decide(p *pool, c *claims, t rows.Task) {
	if r.leases.owns(&t) {
		// The host is late, not gone, and renews the lease. To claim the task
		// could start it again just after its outcome has been recorded.
		c.late = true
		return
	}
	if t.Lease != 0 && p.queue != rows.InputQueue {
		now := r.engine.Now()
		attempt, dueAt := t.Attempt.AfterLoss(now)
		t.Attempt = attempt
		if dueAt > now || t.Stop {
			requeue(&t, dueAt, now)
			c.add(t, nil, refusal{})
			return
		}
		t.Lease, t.LacksMemory = 0, false
	}
	// A slot comes first, so that no lease runs out while its task waits here.
	s, no := p.poolFor(&t).admit(&t)
	switch {
	case s != nil:
		r.markLeased(&t, p)
	case no.Queue() != t.Queue:
		t.Queue = no.Queue()
	default:
		c.left = cmp.Or(c.left, &no)
		return
	}
	c.add(t, s, no)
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
