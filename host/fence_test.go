package host_test

import (
	"math/rand/v2"
	"net/http"
	"testing"
	"time"

	"github.com/reprise-engine/reprise/plugins/store"
)

// fenceCase has the worker's old poll wait on host a, while the worker changes through b.
type fenceCase struct {
	*desk
	// origin is the host that makes the task.
	origin *node
	old    <-chan rawReply
	ready  func(*node)
}

var fenceCases = []struct {
	name string
	test func(*fenceCase)
}{
	{"F1 replaced", func(f *fenceCase) {
		f.goesStaleAfter(f.replace())
		f.replacementGetsTask()
	}},
	{"F2 another queue", func(f *fenceCase) {
		f.goesStaleAfter(f.replace(object{"task_queue": "other"}))
		f.staysForPeer(f.poll(f.b, "new", noWait, object{"task_queue": "other"}))
	}},
	{"F2 another build", func(f *fenceCase) {
		f.goesStaleAfter(f.replace(object{"build_id": "v2"}))
		f.staysForPeer(f.poll(f.b, "new", noWait))
	}},
	{"F3 other capabilities", func(f *fenceCase) {
		other := []string{"other"}
		f.goesStaleAfter(f.replace(object{"capabilities": other, "supported_workflow_types": other, "supported_activity_types": other}))
		f.staysForPeer(f.poll(f.b, "new", noWait))
	}},
	{"F4 heartbeats", func(f *fenceCase) {
		f.pass(10 * time.Second)
		f.makeTask()
		f.must(f.finish(f.worker, f.leasedAs(<-f.old, 1)))
	}},
	{"F5 replaced before a claim is retried", func(f *fenceCase) {
		replaced := make(chan rawReply, 1)
		f.claims.atNextClaim(func(func() error) error {
			replaced <- f.replace()
			return store.ErrUnavailable
		})
		f.makeTask()
		f.isStale(<-f.old)
		f.must(<-replaced)
		f.replacementGetsTask()
	}},
	{"F7 deregistered", func(f *fenceCase) {
		f.goesStaleAfter(f.worker.on(f.b).deregister())
		refusal := f.poll(f.b, "new", noWait)
		f.refusedWith(refusal, http.StatusPreconditionFailed, "worker_not_registered")
		f.staysForPeer(refusal)
	}},
}

func TestPollOfAReplacedWorkerIsFenced(t *testing.T) {
	onEveryBroker(t, func(p *hostPair) {
		p.runFenceCases(func(f *fenceCase) { f.origin = f.b })
		p.forKinds("F8 routes and reports", othersAreStillRefused)
		p.run("F6 replacements race claims", replacementsRaceClaims)
	})
}

// Without notices the old poll's host never hears of the change, so only the guard of the claim can stop it.
func TestFenceIsInTheClaim(t *testing.T) {
	t.Parallel()
	t.Run("claimed from the store", func(t *testing.T) {
		newHostPair(t, "memory").runFenceCases(func(f *fenceCase) { f.faults.mute.Store(true); f.origin = f.b })
	})
	t.Run("leased by the commit that makes it", func(t *testing.T) {
		newHostPair(t, "memory").runFenceCases(func(f *fenceCase) { f.faults.mute.Store(true); f.origin = f.a })
	})
}

func (p *hostPair) runFenceCases(arrange func(*fenceCase)) {
	for _, c := range fenceCases {
		p.forKinds(c.name, func(d *desk) {
			f := &fenceCase{desk: d, ready: d.prepare()}
			arrange(f)
			f.old = d.wait(d.a, "old")
			c.test(f)
		})
	}
	p.run("F1 replaced/update-validation through the workflow poll", func(p *hostPair) {
		d := p.newDesk(validationTasks)
		f := &fenceCase{desk: d, ready: d.prepare()}
		arrange(f)
		f.old = inBackground(func() rawReply { return d.worker.poll(workflowTasks, longWait, bothKinds) })
		d.a.untilWaiting(1)
		f.goesStaleAfter(f.replace())
		task := d.leasedAs(d.worker.poll(workflowTasks, noWait, bothKinds), 1)
		d.equal("task_kind", task["task_kind"], "update_validation")
	})
}

func (f *fenceCase) makeTask() {
	f.t.Helper()
	f.ready(f.origin)
	f.sweep()
}

func (d *desk) isStale(r rawReply) {
	d.t.Helper()
	if d.kind == queryTasks {
		d.ended(r, "empty")
	} else {
		d.ended(r, "stale_worker_registration")
	}
}

// goesStaleAfter makes the task. If notices arrive, the old poll must end without one.
func (f *fenceCase) goesStaleAfter(change rawReply) {
	f.t.Helper()
	f.must(change)
	if f.faults.mute.Load() {
		f.makeTask()
		f.isStale(<-f.old)
	} else {
		f.isStale(<-f.old)
		f.makeTask()
	}
}

func (f *fenceCase) replacementGetsTask() {
	f.t.Helper()
	f.must(f.finish(f.worker, f.leasedAs(f.poll(f.b, "new", noWait), 1)))
}

func (f *fenceCase) staysForPeer(mismatched rawReply) {
	f.t.Helper()
	if mismatched.err != nil || mismatched.task() != nil {
		f.t.Fatalf("a worker that does not match got %s", mismatched)
	}
	f.leasedAs(f.peer.poll(f.kind, noWait), 1)
}

// A registration frees the leases of earlier ones before it is acknowledged.
// So a lease that the replacement cannot take over was granted too late.
func replacementsRaceClaims(p *hostPair) {
	const seed = 6
	random, won := rand.New(rand.NewPCG(seed, 0)), 0
	rounds := sized(4, 250)
	for _, kind := range taskKinds {
		d := p.newDesk(kind)
		for range rounds {
			d.must(d.peer.heartbeat())
			d.addTask(d.b)
			// Either side may get a start, of about the time that a commit takes.
			lead := time.Duration(random.NormFloat64()*3+1) * time.Millisecond
			replaced := make(chan rawReply, 1)
			d.claims.atNextClaim(func(commit func() error) error {
				time.AfterFunc(-lead, func() { replaced <- d.replace() })
				time.Sleep(lead)
				return commit()
			})
			old, attempt := d.poll(d.a, freshName("old"), noWait), 1
			if old.task() != nil {
				attempt, won = 2, won+1
			} else {
				d.isStale(old)
			}
			d.must(<-replaced)
			d.must(d.finish(d.worker, d.leasedAs(d.poll(d.b, freshName("new"), noWait), attempt)))
		}
	}
	p.t.Logf("with the seed %d, the claim came first in %d of %d races", seed, won, rounds*len(taskKinds))
}

func othersAreStillRefused(d *desk) {
	elsewhere, other := d.newNamespace(), []string{"other"}
	d.addTask(d.b)
	strangers := map[string]object{
		"namespace": nil, "build": {"build_id": "v2"}, "type": {"supported_workflow_types": other, "supported_activity_types": other},
	}
	if d.kind == queryTasks || d.kind == validationTasks {
		strangers["fingerprint"] = object{"workflow_definition_fingerprints": object{"order": "code2"}}
	}
	for name, change := range strangers {
		w := d.worker
		if w.id = name; name == "namespace" {
			w.namespace = elsewhere
		}
		d.must(d.register(w, change))
		d.ended(w.poll(d.kind, noWait), "empty")
	}

	reasons := map[taskKind]struct{ namespace, owner, attempt string }{
		workflowTasks:   {"task_not_found", "lease_owner_mismatch", "workflow_task_attempt_mismatch"},
		activityTasks:   {"task_not_found", "lease_owner_mismatch", "stale_attempt"},
		exchangedTasks:  {"task_not_found", "lease_owner_mismatch", "stale_attempt"},
		queryTasks:      {"query_task_not_found", "lease_owner_mismatch", "query_task_attempt_mismatch"},
		validationTasks: {"update_validation_task_not_found", "update_validation_lease_owner_mismatch", "stale_update_validation_completion"},
	}[d.kind]
	first := d.leasedAs(d.poll(d.a, "A", noWait), 1)
	d.must(d.replace())
	second := d.leasedAs(d.poll(d.a, "B", noWait), 2)
	worker, outsider := d.worker.on(d.b), d.worker
	outsider.namespace = elsewhere
	d.must(d.register(outsider))
	d.refusedWith(d.finish(outsider, second), http.StatusNotFound, reasons.namespace)
	d.refusedWith(d.finish(d.peer, second), http.StatusConflict, reasons.owner)
	d.refusedWith(d.finish(worker, first), http.StatusConflict, reasons.attempt)
	d.must(d.finish(worker, second))
}
