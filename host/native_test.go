package host_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/reprise-engine/reprise/host"
	"github.com/reprise-engine/reprise/sdk/client"
)

// nativeWorker registers as the worker of a project that has the workflow type, and the activity "carry".
func (s *stage) nativeWorker(id, workflowType string) rawWorker {
	s.t.Helper()
	w := s.rawWorker(id, "native")
	s.must(w.register(object{"supported_activity_types": []string{"carry"}, "native_workflow_types": []string{workflowType}}))
	return w
}

func carried(text string) object { return object{"result": text} }

var noRoom = object{"room": 0}

func TestNativeActivitiesTakeOneCommitEach(t *testing.T) {
	staged(t, func(s *stage) {
		worker := s.nativeWorker("w", "script")
		waiting := inBackground(func() rawReply { return worker.exchange() })
		s.untilWaiting(1)
		before := s.stat("commits")
		w := s.run("w", "carry a; carry b; carry c")
		reply := <-waiting
		for _, word := range []string{"A", "B", "C"} {
			reply = worker.exchange(outcomes(carried(word), s.leasedAs(reply, 1)))
			s.equal("receipts", reply.receipts(), []string{"recorded"})
		}
		s.ended(reply, "empty")
		s.equal("result", s.result(w), "A B C")
		s.equal("commits", s.stat("commits")-before, 4)
	})
}

func TestExchangeCarriesManyAndItsRepeatGetsTheSame(t *testing.T) {
	s := newStage(t)
	worker := s.nativeWorker("w", "script")
	ids := func(r rawReply) (ids []string) {
		s.must(r)
		for _, task := range r.tasks() {
			ids = append(ids, fmt.Sprint(task["activity_attempt_id"], task["lease_expires_at"]))
		}
		return slices.Sorted(slices.Values(ids))
	}
	waiting := inBackground(func() rawReply { return worker.exchange(requestID("A")) })
	s.untilWaiting(1)
	w := s.run("w", "repeat 7 { go { carry x } }; join")
	written, claimed := <-waiting, worker.exchange(requestID("B"))
	s.equal("the tasks of a room of 3", []int{len(ids(written)), len(ids(claimed))}, []int{3, 3})
	s.equal("the repeat of A", ids(worker.exchange(requestID("A"))), ids(written))
	s.equal("the repeat of B", ids(worker.exchange(requestID("B"))), ids(claimed))

	report := outcomes(carried("x"), slices.Concat(written.tasks(), claimed.tasks())...)
	first := worker.exchange(report, requestID("C"))
	last := s.leasedAs(first, 1)
	s.until("six are recorded", func() bool { return len(strings.Fields(s.trace(w))) == 6 })
	again := worker.exchange(report, requestID("C"))
	s.sameLease(again, last)
	s.equal("the repeat's receipts", slices.Compact(again.receipts()), []string{"stale_attempt"})
	s.must(worker.exchange(outcomes(carried("x"), last), noRoom))
	s.equal("result", s.result(w), "x x x x x x x")
}

// A success needs no read of its task, so the host's memory of the lease must end with the registration.
func TestExchangeRefusesTheResultOfAReplacedWorker(t *testing.T) {
	s := newStage(t)
	worker := s.nativeWorker("w", "script")
	w := s.run("w", "carry a")
	first := s.leasedAs(worker.exchange(noWait), 1)
	s.nativeWorker("w", "script")
	s.equal("receipts", worker.exchange(outcomes(carried("late"), first), noRoom).receipts(), []string{"stale_attempt"})
	s.must(worker.exchange(outcomes(carried("A"), s.leasedAs(worker.exchange(noWait), 2)), noRoom))
	s.equal("result", s.result(w), "A")
}

func TestAttemptThatKeepsLosingItsWorkerBacksOff(t *testing.T) {
	s := newStage(t)
	worker := s.nativeWorker("w", "script")
	w := s.run("w", "carry a")
	for try := 1; try <= 3; try++ {
		s.leasedAs(worker.exchange(noWait), try)
		s.must(worker.deregister())
		s.nativeWorker("w", "script")
	}
	s.equal("losses once it has been handed back", s.describe(w).WaitingOn[0].Losses, int64(0))
	s.leasedAs(worker.exchange(noWait), 4)
	s.nativeWorker("w", "script")
	const losses = 10
	for try := 5; try < 4+losses; try++ {
		s.must(worker.heartbeat())
		s.leasedAs(worker.exchange(noWait), try)
		s.nativeWorker("w", "script")
		if try < 3+losses {
			s.clock.skip(5 * time.Minute)
		}
	}
	s.ended(worker.exchange(noWait), "empty")
	wait := s.describe(w).WaitingOn[0]
	s.equal("losses, delay, and whether the pause is long", []any{wait.Losses, wait.Delay, wait.NextRetryAt.Sub(s.clock.Now()) > 5*time.Minute},
		[]any{int64(losses), "backing_off", true})
	s.clock.skip(10 * time.Minute)
	s.must(worker.heartbeat())
	s.must(worker.exchange(outcomes(carried("A"), s.leasedAs(worker.exchange(noWait), 4+losses)), noRoom))
	s.equal("result", s.result(w), "A")
	_, events := s.raw(http.MethodGet, "/workflows/w/runs/"+w.RunID+"/history", "")
	s.contains(fmt.Sprint(events), "losses:10")
}

func TestAttemptUnderWayInTheSandboxIsNotDescribedAsNative(t *testing.T) {
	s := newStage(t)
	native, sandboxed := s.edition(1), s.edition(2)
	w := s.run("w", "wait go; carry slow takes=1h")
	s.upgrade(w, sandboxed, plainly, client.OutcomeUpgraded)
	s.signal(w, "go", "go")
	s.upgrade(w, native, plainly, client.OutcomeUpgraded)
	wait := s.describe(w).WaitingOn[0]
	s.equal("activity, queue and warning", []string{wait.Name, wait.Queue, wait.Warning}, []string{"carry", "", ""})
}

func TestOthersWaitingPollsDoNotKeepOutcomesOut(t *testing.T) {
	s := newStage(t, func(c *host.Config) { c.Limits.WaitingPolls = 1 })
	worker, other := s.nativeWorker("w", "script"), s.nativeWorker("other", "other")
	w := s.run("w", "carry a")
	task := s.leasedAs(worker.exchange(noWait), 1)
	waiting := inBackground(func() rawReply { return other.exchange() })
	s.untilWaiting(1)
	s.contains(worker.exchange(noWait).String(), "max-waiting-polls")
	s.equal("receipts", worker.exchange(outcomes(carried("A"), task)).receipts(), []string{"recorded"})
	s.equal("result", s.result(w), "A")
	s.must(other.deregister())
	<-waiting
}

func TestNativeActivityGoesOnlyToItsOwnProject(t *testing.T) {
	s := newStage(t)
	stranger := s.nativeWorker("stranger", "other")
	w := s.run("w", "carry a")
	s.ended(stranger.exchange(noWait), "empty")
	s.contains(s.describe(w).WaitingOn[0].Warning, `native activity "carry"`, "reprise worker")
	worker := s.nativeWorker("w", "script")
	s.equal("the warning", s.describe(w).WaitingOn[0].Warning, "")
	s.leasedAs(worker.exchange(noWait), 1)

	s.run("remote", "remote carry b")
	s.ended(stranger.exchange(noWait), "empty")
	s.leasedAs(worker.exchange(noWait), 1)
}

func TestNativeTaskHasTheDeploymentsSettings(t *testing.T) {
	s := newStage(t)
	s.deploy(guestModule, client.DeployOptions{Env: map[string]string{"REGION": "eu"}, DropSettings: true})
	s.run("w", "carry a")
	s.equal("env", s.leasedAs(s.nativeWorker("w", "script").exchange(noWait), 1)["env"], object{"REGION": "eu"})
}

func TestUpgradeMovesPendingAttemptsBetweenKinds(t *testing.T) {
	staged(t, func(s *stage) {
		native, sandboxed := s.edition(1), s.edition(2)
		worker := s.nativeWorker("w", "script")
		w := s.run("w", "go { carry held }; wait go; go { carry waiting }; join; carry again fails=1 pause=1h")
		held := s.leasedAs(worker.exchange(noWait), 1)
		s.signal(w, "go", "go")
		s.upgrade(w, sandboxed, plainly, client.OutcomeUpgraded)
		s.until("the third has failed in the sandbox", func() bool {
			waits := s.describe(w).WaitingOn
			return len(waits) > 0 && waits[0].Step == 3 && waits[0].Attempt == 2
		})
		s.equal("receipts", worker.exchange(outcomes(object{"error": object{"message": "late"}}, held), noRoom).receipts(), []string{"stale_attempt"})

		s.upgrade(w, native, plainly, client.OutcomeUpgraded)
		s.ended(worker.exchange(noWait), "empty")
		s.clock.skip(time.Hour)
		s.must(worker.heartbeat())
		s.must(worker.exchange(outcomes(carried("AGAIN"), s.leasedAs(worker.exchange(noWait), 2)), noRoom))
		s.equal("result", slices.Sorted(strings.FieldsSeq(s.result(w))), []string{"AGAIN", "go", "held", "waiting"})
	})
}

func TestWorkersChunkIsStoredOnceAndOnlyUnderItsLease(t *testing.T) {
	s := newStage(t)
	worker := s.nativeWorker("w", "script")
	w := s.run("w", "carry a")
	emit := func(task rawTask, id, chunk string) rawReply {
		return worker.report(task, "emit", object{"stream": "out", "chunk": chunk, "request_id": id})
	}
	first := s.leasedAs(worker.exchange(noWait), 1)
	s.must(emit(first, "1", "one"))
	s.must(emit(first, "1", "one"))
	s.must(emit(first, "2", "two"))
	s.nativeWorker("w", "script")
	second := s.leasedAs(worker.exchange(noWait), 2)
	s.refusedWith(emit(first, "3", "late"), http.StatusConflict, "stale_attempt")
	s.must(emit(second, "4", "anew"))
	s.must(worker.exchange(outcomes(object{"result": "A", "emitted": true}, second), noRoom))
	var chunks []string
	for chunk, err := range w.Follow(s.ctx, "out", 0) {
		s.check(err)
		chunks = append(chunks, fmt.Sprint(chunk.Attempt, s.text(chunk.Payload)))
	}
	s.equal("chunks", chunks, []string{"1one", "1two", "2anew"})
}

func TestTryThatEmittedCannotEndAStepThatAnotherHasTakenOver(t *testing.T) {
	s := newStage(t)
	sandboxed, worker := s.edition(2), s.nativeWorker("w", "script")
	w := s.run("w", "carry a takes=1h attempt=2h")
	task := s.leasedAs(worker.exchange(noWait), 1)
	s.upgrade(w, sandboxed, plainly, client.OutcomeUpgraded)
	late := worker.exchange(outcomes(object{"result": "late", "emitted": true}, task), noRoom)
	s.equal("receipts", late.receipts(), []string{"stale_attempt"})
}

func TestExchangeRefusesWhatItDoesNotUnderstand(t *testing.T) {
	s := newStage(t)
	worker := s.nativeWorker("w", "script")
	s.run("w", "carry a")
	task := s.leasedAs(worker.exchange(noWait), 1)
	for _, bad := range []object{
		{"room": -1}, {"poll_request_id": " "}, outcomes(nil, task), outcomes(object{"result": 1, "error": object{}}, task),
		outcomes(carried("x"), slices.Repeat([]rawTask{task}, 257)...),
	} {
		s.refusedWith(worker.exchange(bad), http.StatusUnprocessableEntity, "validation_failed")
	}
	s.equal("receipts", worker.exchange(outcomes(object{"result": nil}, task)).receipts(), []string{"recorded"})
}

func TestExchangeOfQuickResultsReadsNothing(t *testing.T) {
	counted := &countedStore{}
	s := newStage(t, counted.wrap)
	worker, token := s.rawWorker("w", "native"), object{}
	registered := s.must(worker.register(object{"supported_activity_types": []string{"carry"}, "native_workflow_types": []string{"script"}}))
	token["registration_token"] = registered["registration_token"]
	const steps = 50
	w := s.run("w", fmt.Sprint("repeat ", steps, " { carry x }"))
	reply := worker.exchange(token)
	// An exchange looks in its queues unless another waits there.
	inBackground(func() rawReply { return worker.exchange(token) })
	s.untilWaiting(1)
	before := counted.calls.Load()
	for range steps {
		reply = worker.exchange(token, outcomes(carried("x"), s.leasedAs(reply, 1)))
	}
	calls := counted.calls.Load() - before
	s.equal(fmt.Sprint("whether ", calls, " calls of the store are little more than the commits"), calls < steps*3/2, true)
	s.equal("results", len(strings.Fields(s.result(w))), steps)
}

func TestRepeatThatAProxyMadeOfAnExchangeGetsItsTasks(t *testing.T) {
	s := newStage(t)
	worker := s.nativeWorker("w", "script")
	s.run("w", "carry a; carry b")
	body := outcomes(carried("A"), s.leasedAs(worker.exchange(), 1))
	next := s.leasedAs(worker.exchange(body, requestID("proxied")), 1)
	s.sameLease(worker.post("/worker/activity-tasks/exchange", body, requestID("proxied"), object{"worker_id": "w", "task_queue": "native", "room": 3}), next)
}
