package host_test

import (
	"context"
	"errors"
	"net/http"
	"testing"
	"time"

	"github.com/reprise-engine/reprise/plugins/store"
)

// hangUp has a poll's caller go away once its claim is committed, and returns
// when the poll has stopped waiting. meanwhile runs before the host goes on.
func (d *desk) hangUp(id string, meanwhile func()) {
	d.t.Helper()
	ctx, hangUp := context.WithCancel(d.ctx)
	defer hangUp()
	claimed, resume := make(chan context.Context, 1), make(chan struct{})
	d.claims.atNextClaim(func(commit func() error) error {
		err := commit()
		claimed <- *d.claims.lastAdmitted.Load()
		select {
		case <-resume:
		case <-d.ctx.Done():
		}
		return err
	})
	w := d.worker
	w.ctx = ctx
	reply := inBackground(func() rawReply { return w.poll(d.kind, longWait, requestID(id)) })
	select {
	case r := <-reply:
		d.t.Fatalf("the poll ended without a claim: %s", r)
	case request := <-claimed:
		hangUp()
		<-request.Done()
	}
	meanwhile()
	close(resume)
	d.a.untilWaiting(0)
}

func TestLostClaimUsesUpNoAttempt(t *testing.T) {
	p := newHostPair(t, "memory")
	for _, c := range []struct {
		name string
		lose func(*desk)
		// next is the number of the attempt that follows.
		next int
	}{
		{"the worker hangs up before the reply", func(d *desk) { d.hangUp("A", func() {}) }, 1},
		{"the lease runs out", func(d *desk) {
			d.leased(d.poll(d.a, "A", noWait, object{"lease_seconds": 20}))
			d.pass(20 * time.Second)
		}, 2},
		{"the worker restarts", func(d *desk) { d.leased(d.poll(d.a, "A", noWait)); d.must(d.replace()) }, 2},
		{"the worker deregisters", func(d *desk) { d.leased(d.poll(d.a, "A", noWait)); d.must(d.worker.deregister()) }, 2},
		{"the worker falls silent", func(d *desk) {
			d.leased(d.poll(d.a, "A", noWait))
			for range 3 {
				d.clock.skip(25 * time.Second)
				d.must(d.peer.heartbeat())
			}
		}, 2},
	} {
		p.run(c.name, func(p *hostPair) {
			d := p.newDesk(activityTasks)
			d.addTask(d.b) // Its policy allows two attempts.
			c.lose(d)
			for attempt, retried := range []bool{true, false} {
				task := d.leasedAs(d.peer.poll(activityTasks, longWait), c.next+attempt)
				failed := d.must(d.peer.report(task, "fail", object{"failure": object{"message": "declined"}}))
				d.equal("is retried", failed["next_task_id"] != nil, retried)
				d.clock.skip(time.Second)
			}
		})
	}
}

func TestClaimOutlivesAFaultOnItsWay(t *testing.T) {
	p := newHostPair(t, "memory")
	p.forKinds("the retry comes before the host sees the hang-up", func(d *desk) {
		d.addTask(d.b)
		var task rawTask
		d.hangUp("A", func() { task = d.leasedAs(d.poll(d.b, "A", longWait), 1) })
		// Were the task taken back, this poll would get it.
		d.ended(d.peer.on(d.a).poll(d.kind, object{"timeout_seconds": 0.1}), "empty")
		d.must(d.finish(d.worker, task))
	})
	p.forKinds("the store's reply is lost", func(d *desk) {
		d.addTask(d.b)
		d.claims.atNextClaim(func(commit func() error) error { return errors.Join(commit(), store.ErrUnavailable) })
		d.must(d.finish(d.worker, d.leasedAs(d.poll(d.a, "A", noWait), 1)))
	})
	p.forKinds("the host never learns the outcome", func(d *desk) {
		d.addTask(d.b)
		d.claims.atNextClaim(func(commit func() error) error { return errors.Join(commit(), context.DeadlineExceeded) })
		d.refusedWith(d.poll(d.a, "A", noWait), http.StatusServiceUnavailable, "unavailable")
		d.must(d.finish(d.worker, d.leasedAs(d.poll(d.b, "A", noWait), 1)))
	})
}

func TestLastingLockPressureIsARefusalThatLosesNoTask(t *testing.T) {
	d := newHostPair(t, "memory").newDesk(queryTasks)
	d.addTask(d.b)
	d.claims.every.Store(new(claimHook(func(func() error) error { return store.ErrUnavailable })))
	refusal := d.poll(d.a, "A", longWait)
	d.refusedWith(refusal, http.StatusServiceUnavailable, "unavailable")
	d.equal("Retry-After", refusal.header.Get("Retry-After"), "1")
	d.leasedAs(d.poll(d.b, "A", noWait), 1)
}
