package engine

import (
	"context"
	"time"

	"github.com/reprise-engine/reprise/host/internal/storage"
	"github.com/reprise-engine/reprise/plugins/store"
)

func (e *Engine) markLeased(t *task) {
	if t.Lease != 0 && t.Attempt != nil {
		lost := *t.Attempt
		lost.Lost++
		t.Attempt = &lost
	}
	t.Lease, t.DueAt = storage.NewVersion(), e.now()+e.Lease.Microseconds()
}

// startTask works on a task that is leased to this host, and for which a slot is held.
func (e *Engine) startTask(t task) {
	ls, pool := e.leases, e.pools[t.queue]
	ls.mu.Lock()
	open := ls.open
	if open {
		if replaced := ls.held[t.ref()]; replaced != nil {
			replaced.abort()
		}
		ctx, abort := context.WithCancel(e.ctx)
		l := &lease{stored: t, abort: abort, stop: make(chan struct{})}
		ls.held[t.ref()] = l
		ls.working.Go(func() { e.work(ctx, l, t, pool) })
	}
	ls.mu.Unlock()
	if !open {
		pool.release()
		e.handBack([]*lease{{stored: t}})
	}
}

func (e *Engine) work(ctx context.Context, l *lease, t task, pool *pool) {
	growStack(0)
	release := pool.release
	err := e.perform(ctx, &t, l, func() { release = pool.leaveSlot() })
	release()
	e.logFailure(ctx, "finish a task, which will be tried again", err, "namespace", t.namespace, "workflow_id", t.WorkflowID, "task", t.ID())
	e.leases.end(l)
}

func (e *Engine) renewEvery() time.Duration { return e.Lease / 8 }

// renewLeases extends leases before they run out. That is also how a host
// learns that a turn on another has stopped or removed one of its tasks.
func (e *Engine) renewLeases(ctx context.Context) {
	for {
		select {
		case <-e.Clock.At(e.Clock.Now().Add(e.renewEvery())):
		case <-ctx.Done():
			return
		}
		now := e.now()
		ending := e.leases.endingBefore(now + e.Lease.Microseconds()*3/4)
		e.logFailure(ctx, "renew leases", e.renew(ctx, ending, now+e.Lease.Microseconds()))
	}
}

func (e *Engine) renew(ctx context.Context, tasks []task, until int64) error {
	results, err := e.rewrite(ctx, tasks, func(t *task) { t.DueAt = until })
	if err != nil {
		return err
	}
	for i := range tasks {
		row := &tasks[i]
		if results[i].OK() {
			e.counters.commits.Add(1)
		} else if row, err = e.readTask(ctx, row.ref()); err != nil {
			return err
		}
		e.leases.observe(tasks[i].ref(), tasks[i].Lease, row)
	}
	return nil
}

// rewrite edits tasks in the store, each only if nobody else has meanwhile.
func (e *Engine) rewrite(ctx context.Context, tasks []task, edit func(*task)) ([]store.Result, error) {
	if len(tasks) == 0 {
		return nil, nil
	}
	changes := make([]store.Change, len(tasks))
	for i := range tasks {
		edit(&tasks[i])
		changes[i] = tasks[i].change()
	}
	return e.Storage.Apply(ctx, changes...)
}

// drainLeases lets running tasks finish within the grace period, and hands back the rest.
func (e *Engine) drainLeases() {
	e.leases.setOpen(false)
	finished := make(chan struct{})
	go func() {
		e.leases.working.Wait()
		close(finished)
	}()
	select {
	case <-finished:
		return
	case <-time.After(e.Grace):
	}
	unfinished := e.leases.abortAll()
	<-finished
	e.handBack(unfinished)
}

// handBack ends leases early, so that the next host need not wait for them to run out.
func (e *Engine) handBack(leases []*lease) {
	for len(leases) > 0 {
		tasks, now := make([]task, len(leases)), e.now()
		for i, l := range leases {
			tasks[i] = l.withProgress(l.stored)
		}
		results, err := e.rewrite(e.ctx, tasks, func(t *task) { t.DueAt = now })
		e.logFailure(e.ctx, "hand back unfinished tasks", err)
		var moved []*lease
		for i, result := range results {
			if l := leases[i]; result.Outcome == store.TaskConflict {
				// A renewal or a stop may have come between.
				if row, _ := e.readTask(e.ctx, l.stored.ref()); row != nil && row.Lease == l.stored.Lease {
					l.stored, moved = *row, append(moved, l)
				}
			}
		}
		leases = moved
	}
}
