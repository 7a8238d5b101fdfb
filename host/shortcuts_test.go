package host_test

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"github.com/reprise-engine/reprise/host"
	"github.com/reprise-engine/reprise/sdk/client"
)

// These test the paths that save a request or a read, and must give the same answers as those that do not.

// soonDue has a deadline that is near, and never reaches it.
type soonDue struct{ context.Context }

func (soonDue) Deadline() (time.Time, bool) { return time.Now().Add(1900 * time.Millisecond), true }

func TestStartCanWaitForTheResult(t *testing.T) {
	staged(t, func(s *stage) {
		s.answers(http.MethodPost, "/workflows?wait_seconds=60", `{"workflow_type": "script", "input": ["note quick"]}`,
			http.StatusCreated, object{"status": "completed", "output": "quick", "outcome": "started_new"})
		s.answers(http.MethodPost, "/workflows?wait_seconds=soon", `{"workflow_type": "script", "workflow_id": "never"}`, http.StatusUnprocessableEntity, nil)
		_, err := s.Workflow("never").Describe(s.ctx)
		s.refused(err, "instance_not_found")

		var result string
		w, err := s.Execute(s.ctx, "script", "continue { sleep 1500ms; note slow }", &result, client.ID("slow"))
		s.check(err)
		s.equal("a slow run that continued", []string{w.ID, result}, []string{"slow", "slow"})

		w, err = s.Execute(soonDue{s.ctx}, "script", "note hurried", &result)
		s.check(err)
		s.equal("with a deadline that is near", []any{w != nil, result}, []any{true, "hurried"})

		w, err = s.Execute(s.ctx, "script", "fail", nil)
		failure, failed := errors.AsType[*client.RunError](err)
		s.equal("a failure", failed && failure.Status == client.StatusFailed && failure.Failure != nil && w != nil, true)
		w, err = s.Execute(s.ctx, "script", "", nil, client.ID("slow"))
		s.refused(err, "instance_already_started")
		s.equal("the workflow of a refused start", w == nil, true)
	})
}

// heldClock runs until it is given a time to stay at, and has no alarms.
type heldClock struct {
	stalledClock
	now atomic.Pointer[time.Time]
}

func (c *heldClock) Now() time.Time { return *cmp.Or(c.now.Load(), new(time.Now())) }

func TestBacklogIsReadOnceForManyPolls(t *testing.T) {
	const tasks = 60
	counted := &countedStore{}
	clock := &heldClock{}
	d := newHostPair(t, "memory", counted.wrap, func(c *host.Config) { c.SetClock(clock) }).newDesk(activityTasks)
	for range tasks {
		d.addTask(d.b)
	}
	clock.now.Store(new(time.Now()))
	before, leased := counted.queueReads.Load(), map[string]bool{}
	for i := range tasks {
		// The other host takes one from under the first.
		n := map[bool]*node{false: d.a, true: d.b}[i == tasks/2]
		leased[d.leasedAs(d.poll(n, freshName("poll"), noWait), 1).id()] = true
	}
	d.equal("distinct tasks", len(leased), tasks)
	d.ended(d.poll(d.a, freshName("poll"), noWait), "empty")
	d.atMost("reads of the queue", int(counted.queueReads.Load()-before), tasks/3)
}
