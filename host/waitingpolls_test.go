package host_test

import (
	"context"
	"sync/atomic"
	"testing"
	"time"

	"github.com/reprise-engine/reprise/host"
	"github.com/reprise-engine/reprise/plugins/store"
)

// countedStore counts the calls of one host that polls can cause.
type countedStore struct {
	store.Store
	calls atomic.Int64
	// queueReads are those of the calls that read queues, and leaseReads those that have looked for a request's lease.
	queueReads, leaseReads atomic.Int64
}

func (s *countedStore) wrap(c *host.Config) { s.Store, c.Store = c.Store, s }

func (s *countedStore) Commit(ctx context.Context, changes []store.Change) ([]store.Result, error) {
	s.calls.Add(1)
	return s.Store.Commit(ctx, changes)
}

func (s *countedStore) Tasks(ctx context.Context, q store.TaskQuery) ([]store.Task, error) {
	if s.calls.Add(1); q.Queues != nil {
		s.queueReads.Add(1)
	} else if q.PollKey != "" {
		defer s.leaseReads.Add(1)
	}
	return s.Store.Tasks(ctx, q)
}

func (s *countedStore) CountTasks(ctx context.Context, q store.TaskQuery) (int64, error) {
	s.calls.Add(1)
	return s.Store.CountTasks(ctx, q)
}

func (s *countedStore) Workers(ctx context.Context, q store.WorkerQuery) ([]store.Worker, error) {
	s.calls.Add(1)
	return s.Store.Workers(ctx, q)
}

func (s *countedStore) Workflows(ctx context.Context, q store.WorkflowQuery) ([]store.Workflow, error) {
	s.calls.Add(1)
	return s.Store.Workflows(ctx, q)
}

func (s *countedStore) Runs(ctx context.Context, q store.RunQuery) ([]store.Run, error) {
	s.calls.Add(1)
	return s.Store.Runs(ctx, q)
}

func (s *countedStore) Events(ctx context.Context, q store.EventQuery) ([]store.Event, error) {
	s.calls.Add(1)
	return s.Store.Events(ctx, q)
}

func (s *countedStore) Records(ctx context.Context, q store.RecordQuery) ([]store.Record, error) {
	s.calls.Add(1)
	return s.Store.Records(ctx, q)
}

func TestWaitingPollsCostTheStoreNothingEach(t *testing.T) {
	const (
		workers = 10
		// Each second a host reads its own three queues, and those of all its polls.
		sweepReads = 4
		// callsForATask covers the turn that makes it, the claim and the delivery.
		callsForATask = 12
	)
	polls, counted := sized(200, 5000), &countedStore{}
	d := newHostPair(t, "memory", counted.wrap).newDesk(activityTasks)
	fromA, fromB := d.prepare(), d.prepare()

	replies := make(chan rawReply, polls)
	for range workers {
		w := d.worker
		w.id = freshName("worker")
		d.must(d.register(w))
		seated := counted.leaseReads.Load() + int64(polls/workers)
		for range polls / workers {
			go func() { replies <- w.poll(activityTasks, longWait, requestID(freshName("poll"))) }()
		}
		// That read is the last that a poll makes before it waits.
		d.until("the polls have looked", func() bool { return counted.leaseReads.Load() >= seated })
	}

	// costs allows for the sweeps of however many seconds pass, and goes on for a few to catch polls that wake late.
	costs := func(what string, allowed int, do func()) {
		began, before := d.clock.Now(), counted.calls.Load()
		do()
		for range 3 {
			swept := counted.queueReads.Load() + sweepReads
			d.clock.skip(time.Second)
			d.until("the host has swept", func() bool { return counted.queueReads.Load() >= swept })
		}
		calls, seconds := int(counted.calls.Load()-before), int(d.clock.Now().Sub(began).Seconds())
		t.Logf("%s, with %d polls: %d calls in %d s", what, polls, calls, seconds)
		d.atMost("calls of the store for "+what, calls, allowed+sweepReads*(seconds+2))
	}
	costs("waiting", 0, func() {})
	costs("a task from this host", callsForATask, func() { fromA(d.a); d.leasedAs(<-replies, 1) })
	costs("a task from another host", callsForATask, func() { fromB(d.b); d.leasedAs(<-replies, 1) })
	d.equal("polls that wait", d.a.stat("waiting_polls"), polls-2)
}
