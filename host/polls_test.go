package host_test

import (
	"net/http"
	"testing"
	"time"
)

// Each step goes to the other host than the one before, so no answer can come from a host's memory.
func TestPollsCanBeRetried(t *testing.T) {
	onEveryBroker(t, func(p *hostPair) {
		p.run("records stay bounded", recordsStayBounded)
		p.forKinds("P1-P5 a lease is remembered until its task is done", leaseIsRemembered)
		p.forKinds("P6-P8 an empty answer is remembered", emptyIsRemembered)
		p.forKinds("P9 twins share one claim", twinsShareOneClaim)
		p.run("P10-P11 the newest query poll wins", newestQueryPollWins)
		p.forKinds("P12 the task is done", func(d *desk) {
			task := d.leaseA()
			d.must(d.finish(d.worker, task))
			d.addTask(d.a)
			d.another(d.retryDeadA(), task)
		})
		p.forKinds("P12 the lease has run out", leaseHasRunOut)
		p.run("P12 the deadline has passed", deadlineHasPassed)
		p.forKinds("P12 the registration is gone", func(d *desk) {
			task := d.leaseA()
			d.must(d.replace())
			d.equal("task", d.leasedAs(d.retryDeadA(), 2).id(), task.id())
		})
		p.run("P13 request IDs have a scope", requestIDsHaveAScope)
		p.forKinds("P14 the broker loses a claim", func(d *desk) { retryWithoutRecord(d, func() { d.faults.losses.Add(1) }) })
		p.forKinds("P14 the broker loses a wait", brokerLosesAWait)
	})
}

// No broker differs from another in these.
func TestPollsCanBeRetriedWithoutTheBroker(t *testing.T) {
	p := newHostPair(t, "memory")
	unheard := func(test func(*desk)) func(*desk) {
		return func(d *desk) {
			d.faults.mute.Store(true)
			test(d)
		}
	}
	p.forKinds("P9 notices are lost", unheard(twinsShareOneClaim))
	p.forKinds("P14 the broker is down", func(d *desk) { retryWithoutRecord(d, func() { d.faults.down.Store(true) }) })
	p.forKinds("P14 notices are lost too", unheard(brokerLosesAWait))
	p.forKinds("P14 both twins wait and notices are lost", unheard(func(d *desk) {
		first, second := d.prepare(), d.prepare()
		twins := d.waitTwice("E")
		d.faults.losses.Add(1)
		d.shareOneClaim(twins, first, second)
	}))
}

func TestOnlyQueryPollsEndEachOther(t *testing.T) {
	p := newHostPair(t, "memory")
	for _, kind := range taskKinds[1:] {
		p.run(string(kind), func(p *hostPair) {
			d := p.newDesk(kind)
			first, second := d.prepare(), d.prepare()
			older, newer := d.wait(d.a, "F"), d.wait(d.a, "G")
			first(d.a)
			second(d.a)
			d.another(<-newer, d.leasedAs(<-older, 1))
		})
	}
}

func TestRequestIDCannotChangeItsTaskKinds(t *testing.T) {
	d := newHostPair(t, "memory").newDesk(workflowTasks)
	d.ended(d.poll(d.a, "A", noWait, bothKinds), "empty")
	d.ended(d.poll(d.b, "A", noWait, object{"task_kinds": []string{"update_validation", "workflow"}}), "empty")
	refusal := d.poll(d.b, "A", noWait)
	d.refusedWith(refusal, http.StatusConflict, "poll_request_task_kinds_conflict")
	d.equal("poll_status", refusal.body["poll_status"], "conflict")
}

var bothKinds = object{"task_kinds": []string{"workflow", "update_validation"}}

// leaseA has the request A lease a new task.
func (d *desk) leaseA(fields ...object) rawTask {
	d.t.Helper()
	d.addTask(d.b)
	return d.leasedAs(d.poll(d.a, "A", append(fields, longWait)...), 1)
}

// retryDeadA repeats A, whose lease is dead, while a task is pending. It returns
// the poll that gets that task: the retry itself, or for queries the next request.
func (d *desk) retryDeadA() rawReply {
	d.t.Helper()
	retry := d.poll(d.b, "A", longWait)
	if d.kind != queryTasks {
		return retry
	}
	d.ended(retry, "empty")
	return d.poll(d.a, "B", noWait)
}

func leaseIsRemembered(d *desk) {
	task := d.leaseA()                            // P1
	d.sameLease(d.poll(d.b, "A", longWait), task) // P2
	d.ended(d.poll(d.a, "B", noWait), "empty")    // P3
	d.sameLease(d.poll(d.b, "A", longWait), task) // P4
	d.must(d.finish(d.worker, task))
	d.ended(d.poll(d.b, "A", noWait), "empty") // P5
}

func emptyIsRemembered(d *desk) {
	ready := d.prepare()
	waiting := d.wait(d.a, "C", object{"timeout_seconds": 20})
	d.clock.skip(20 * time.Second)
	d.ended(<-waiting, "empty") // P6
	ready(d.a)
	d.ended(d.poll(d.b, "C", longWait), "empty") // P7
	d.leasedAs(d.poll(d.a, "D", noWait), 1)      // P8
}

// waitTwice sends a request to host a, and again to b, which finds it in flight.
func (d *desk) waitTwice(id string) [2]<-chan rawReply {
	d.t.Helper()
	first, found := d.wait(d.a, id), d.faults.found.Load()
	second := inBackground(func() rawReply { return d.poll(d.b, id, longWait) })
	d.until("the twin has come", func() bool { return d.faults.found.Load() > found })
	return [2]<-chan rawReply{first, second}
}

// shareOneClaim makes a task on each twin's host, and checks that they take one between them.
func (d *desk) shareOneClaim(twins [2]<-chan rawReply, first, second func(*node)) {
	d.t.Helper()
	first(d.a)
	second(d.b)
	d.sweep()
	task := d.leasedAs(<-twins[0], 1)
	d.sameLease(<-twins[1], task)
	d.another(d.poll(d.b, "next", noWait), task)
}

func twinsShareOneClaim(d *desk) {
	first, second := d.prepare(), d.prepare()
	d.shareOneClaim(d.waitTwice("E"), first, second)
}

func newestQueryPollWins(p *hostPair) {
	d := p.newDesk(queryTasks)
	f := d.wait(d.a, "F")
	g := d.wait(d.b, "G", object{"timeout_seconds": 40})
	d.ended(<-f, "empty") // P11
	d.ended(d.poll(d.b, "F", longWait), "empty")
	d.equal("polls that wait after F's retry", d.b.stat("waiting_polls"), 1)
	d.pass(40 * time.Second)
	d.ended(<-g, "empty") // P10

	// A request that was given up has no answer, and its retry must not take the place back either.
	d.run("given up", func(p *hostPair) {
		gone := *d
		gone.hostPair, gone.worker.ctx = p, p.ctx
		gone.wait(p.a, "H")
	})
	newest := d.wait(d.b, "I")
	d.ended(d.poll(d.a, "H", longWait), "empty")
	d.addTask(d.a)
	d.leasedAs(<-newest, 1)
}

func leaseHasRunOut(d *desk) {
	task := d.leaseA(object{"lease_seconds": 20})
	d.pass(map[taskKind]time.Duration{queryTasks: 30, workflowTasks: 60, activityTasks: 20, exchangedTasks: 20, validationTasks: 5}[d.kind] * time.Second)
	if d.kind == queryTasks { // Its caller has given up by now.
		d.addTask(d.a)
		d.another(d.retryDeadA(), task)
		return
	}
	d.equal("task", d.leasedAs(d.retryDeadA(), 2).id(), task.id())
}

func deadlineHasPassed(p *hostPair) {
	d := p.newDesk(queryTasks)
	d.addTask(d.b)
	d.pass(15 * time.Second)
	task := d.leased(d.poll(d.a, "A", noWait))
	d.pass(15 * time.Second) // Half of the lease is left.
	d.addTask(d.a)
	d.another(d.retryDeadA(), task)
}

func requestIDsHaveAScope(p *hostPair) {
	for _, other := range []struct{ name, worker, queue, build, id string }{
		{"worker", "second", "q", "v1", "1A"},
		{"queue", "worker", "q2", "v1", "1A"},
		{"build", "worker", "q", "v2", "1A"},
		{"namespace", "worker", "q", "v1", "1A"},
		{"fields that join to the same text", "worker1", "q", "v1", "A"},
	} {
		p.run(other.name, func(p *hostPair) {
			first := p.newDesk(queryTasks)
			p.ended(first.poll(p.a, "1A", noWait), "empty")
			namespace := first.worker.namespace
			if other.name == "namespace" {
				namespace = p.newNamespace()
			}
			d := p.deskAt(queryTasks, namespace, other.queue, other.build)
			d.worker.id = other.worker
			d.must(d.replace())
			d.addTask(d.a)
			d.leasedAs(d.poll(d.b, other.id, noWait), 1)
		})
	}
}

func retryWithoutRecord(d *desk, lose func()) {
	task := d.leaseA()
	d.addTask(d.b)
	lose()
	d.sameLease(d.poll(d.b, "A", longWait), task)
	d.another(d.poll(d.a, "B", noWait), task)
}

// brokerLosesAWait has two polls with one ID that each take themselves for the first.
func brokerLosesAWait(d *desk) {
	first, second := d.prepare(), d.prepare()
	lost := d.wait(d.a, "E")
	d.faults.losses.Add(1)
	d.shareOneClaim([2]<-chan rawReply{lost, d.wait(d.b, "E")}, first, second)
}

func recordsStayBounded(p *hostPair) {
	d := p.newDesk(queryTasks)
	for range 12 {
		d.ended(d.poll(d.a, freshName("poll"), noWait), "empty")
		d.clock.skip(15 * time.Second)
	}
	count, err := d.broker.CountRecords(d.ctx)
	d.check(err)
	// An empty answer lasts 35 s, and one more record names the newest request.
	d.atMost("records", int(count), 4)
}
