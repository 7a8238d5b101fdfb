package host_test

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/reprise-engine/reprise/sdk/client"
	"github.com/reprise-engine/reprise/wasm/replay"
)

// editionBytes is the test guest with that number for its verb "edition".
func (s *stage) editionBytes(number int) []byte {
	s.t.Helper()
	wasm, err := guestModule()
	s.check(err)
	return bytes.Replace(wasm, []byte("this is edition 1"), fmt.Append(nil, "this is edition ", number), 1)
}

// edition uploads it, and returns its hash.
func (s *stage) edition(number int) string {
	s.t.Helper()
	uploaded, err := s.Upload(s.ctx, s.editionBytes(number))
	s.check(err)
	return uploaded.Module
}

func (s *stage) upgrade(w *client.Workflow, module string, options client.UpgradeOptions, want string) *client.Mismatch {
	s.t.Helper()
	upgraded, err := s.Workflow(w.ID).Upgrade(s.ctx, module, options)
	s.check(err)
	s.equal(fmt.Sprintf("the outcome (mismatch: %+v)", upgraded.Mismatch), upgraded.Outcome, want)
	return upgraded.Mismatch
}

var plainly, asDryRun = client.UpgradeOptions{}, client.UpgradeOptions{DryRun: true}

const whichEdition = "edition 1 { note one }; edition 2 { note two }"

func TestAnUpgradedRunGoesOnInTheNewCodeOnEveryHost(t *testing.T) {
	staged(t, func(s *stage) {
		other := &stage{node: s.startHost(withoutNotices), service: s.service}
		first, second := s.edition(1), s.edition(2)
		w := s.run("w", "call charge; serve")
		other.untilTrace(w, "charge")

		before := s.dump()
		s.upgrade(w, second, asDryRun, client.OutcomeWouldUpgrade)
		s.upgrade(w, first, plainly, client.OutcomeNotNeeded)
		s.equal("the database", s.dump(), before)

		s.upgrade(w, second, plainly, client.OutcomeUpgraded)
		s.equal("module", s.describe(w).Module, second)
		s.equal("the other host's code", other.ask(w, whichEdition), "two")
		s.upgrade(w, first, plainly, client.OutcomeUpgraded)
		s.equal("the code after going back", other.ask(w, whichEdition), "one")

		s.upgrade(w, second, plainly, client.OutcomeUpgraded)
		other.do(w, "edition 2 { call ship }")
		s.untilTrace(w, "charge ship")
		mismatch := s.upgrade(w, first, plainly, client.OutcomeMismatch)
		s.equal("the step", mismatch.Step, int64(2))
		s.do(w, "return")
		s.equal("result", s.result(w), "charge ship")
		s.equal("calls", len(s.service.keys("charge")), 1)
		_, err := w.Upgrade(s.ctx, first, plainly)
		s.refused(err, "run_not_active")
	})
}

func TestABlockedRunResumesWithTheInputsThatWaited(t *testing.T) {
	staged(t, func(s *stage) {
		s.service.set("slow", held)
		w := s.run("w", "go { call slow }; serve")
		s.post(w, "in", "letter")
		s.do(w, "receive in; edition 1 { misbehave panic }; edition 3 { misbehave panic }; call ship; sleep 1h")
		s.untilStatus("w", client.StatusBlocked)
		s.service.set("slow", working)
		s.until("the result is recorded", func() bool { return strings.Contains(s.eventTypes(w), "ActivityCompleted") })
		s.do(w, "note waited")

		mended, stillBroken := s.edition(2), s.edition(3)
		before := s.dump()
		mismatch := s.upgrade(w, stillBroken, plainly, client.OutcomeMismatch)
		s.contains(mismatch.Cause+mismatch.Code, "stays blocked", "faults.go:", "the order has no items")
		s.upgrade(w, mended, asDryRun, client.OutcomeWouldUpgrade)
		s.equal("the database", slices.DeleteFunc(s.dump(), isDeployment), slices.DeleteFunc(before, isDeployment))

		s.upgrade(w, mended, plainly, client.OutcomeUpgraded)
		s.untilTrace(w, "letter slow ship")
		s.restart()
		s.clock.skip(time.Hour)
		s.untilTrace(w, "letter slow ship waited")
		s.hasMail("w", "consumed", "letter")
		s.equal("going back", s.upgrade(w, s.edition(1), plainly, client.OutcomeMismatch).Kind, "panic")
	})
}

func isDeployment(row string) bool { return strings.Contains(row, "Kind:deployment") }

func TestARunThatWasBlockedCanFailAndBeRedriven(t *testing.T) {
	s := newStage(t)
	s.service.set("ship", broken)
	w := s.run("w", "wait go; edition 1 { misbehave panic }; call charge; call ship")
	s.signal(w, "go", "went")
	s.upgrade(w, s.edition(2), plainly, client.OutcomeUpgraded)
	s.untilFailed(w)
	s.service.set("ship", working)
	s.deploy(func() ([]byte, error) { return s.editionBytes(2), nil }, client.DeployOptions{AllowHTTP: []string{"127.0.0.1"}})
	s.redrive(w)
	s.equal("result", s.result(w), "went charge ship")
	s.equal("charges", len(s.service.keys("charge")), 1)
}

func TestAnUpgradeTakesPendingRetriesAndTimersAlong(t *testing.T) {
	s := newStage(t)
	s.service.set("flaky", broken)
	retrying := s.run("retrying", "try { call flaky attempts=2 }")
	s.until("a retry is pending", func() bool { return strings.Contains(s.eventTypes(retrying), "ActivityRetryScheduled") })
	s.upgrade(retrying, s.edition(2), withoutSettings, client.OutcomeUpgraded)

	sleeping := s.run("sleeping", "edition 1 { sleep 1000h }; edition 2 { sleep 1h }; note woke")
	s.upgrade(sleeping, s.edition(2), plainly, client.OutcomeUpgraded)
	s.clock.skip(time.Hour)
	s.equal("results", []string{s.result(retrying), s.result(sleeping)}, []string{"!not_allowed", "woke"})
}

// A tenth of the runs took a branch that the new code lacks. Another tenth take it while they are being upgraded.
func TestAnUpgradeUnderLiveSignalsMovesExactlyTheCompatibleRuns(t *testing.T) {
	const signals, branch = 4, "edition 1 { publish out old }"
	s := newStage(t)
	other, count := s.startHost(), sized(40, 1000)
	old, second := s.edition(1), s.edition(2)
	id := func(i int) string { return fmt.Sprint("w", i) }
	s.inParallel(count, 8, func(i int) error {
		script := "serve"
		if i%10 == 0 {
			script = branch + "; serve"
		}
		_, err := s.Start(s.ctx, "script", script, client.ID(id(i)))
		return err
	})

	outcomes := make([]string, count)
	s.inParallel(count, 8, func(i int) error {
		var signalling sync.WaitGroup
		var signalErr error
		signalling.Go(func() {
			for n := 0; n < signals && signalErr == nil; n++ {
				script := fmt.Sprint("note ", n, "; publish out ", n)
				if i%10 == 5 && n == i/10%signals {
					script += "; " + branch
				}
				signalErr = []*node{s.node, other}[n%2].Workflow(id(i)).Signal(s.ctx, "do", script)
			}
		})
		upgraded, err := s.Workflow(id(i)).Upgrade(s.ctx, second, plainly)
		signalling.Wait()
		outcomes[i] = upgraded.Outcome
		return errors.Join(err, signalErr)
	})

	s.restart()
	for i := range count {
		w := s.Workflow(id(i))
		s.do(w, whichEdition+"; return")
		result, tookBranch := s.result(w), strings.Count(s.eventTypes(w), "MessagePublished") > signals
		if i%10 != 5 {
			s.equal(w.ID+" took the branch", tookBranch, i%10 == 0)
		}
		want := []string{client.OutcomeUpgraded, second, "0 1 2 3 two"}
		if tookBranch {
			want = []string{client.OutcomeMismatch, old, "0 1 2 3 one"}
		}
		s.equal(w.ID, []string{outcomes[i], s.describe(w).Module, result}, want)
	}
}

func TestModulesShowTheirOpenRuns(t *testing.T) {
	s := newStage(t)
	s.result(s.run("closed", "note done"))
	s.run("open", "serve")
	s.do(s.run("blocked", "serve"), "misbehave panic")
	s.upgrade(s.run("moved", "serve"), s.edition(2), plainly, client.OutcomeUpgraded)
	modules, err := s.Modules(s.ctx)
	s.check(err)
	var got []string
	for _, m := range modules {
		got = append(got, fmt.Sprint(m.Hash, m.OpenRuns, m.BlockedRuns, slices.Contains(m.DeployedFor, "script")))
	}
	s.equal("modules", got, []string{s.edition(2) + "1 0 false", s.edition(1) + "2 1 true"})
}

func TestArgumentsThatAnUpgradeAllowedAreNotHeldAgainstTheRunsOwnModule(t *testing.T) {
	s := newStage(t)
	w := s.run("w", "edition 1 { call a }; edition 2 { call b }; edition 3 { call b }; serve")
	s.untilTrace(w, "a")
	s.upgrade(w, s.edition(2), client.UpgradeOptions{AllowChangedArgs: true}, client.OutcomeUpgraded)

	run, _ := s.export(w)
	s.equal("the verdict on its own module", s.checker(2).Check(s.ctx, run).Verdict, replay.Passed)
	s.equal("the verdict on another", s.checker(3).Check(s.ctx, run).Verdict, replay.Failed)
	s.upgrade(w, s.edition(3), asDryRun, client.OutcomeMismatch)
	s.upgrade(w, s.edition(2), withoutSettings, client.OutcomeUpgraded)
}

func TestInputsThatWaitedOutlastASecondBlockAndAContinuation(t *testing.T) {
	staged(t, func(s *stage) {
		w := s.run("w", "edition 1 { misbehave panic }; call first; serve")
		s.untilStatus("w", client.StatusBlocked)
		s.do(w, "edition 2 { misbehave panic }; publish out once")
		s.do(w, "continue { serve }")
		s.do(w, "note last; return")

		s.upgrade(w, s.edition(2), plainly, client.OutcomeUpgraded)
		s.untilStatus("w", client.StatusBlocked)
		run, _ := s.export(w)
		s.equal("the verdict", s.checker(3).Check(s.ctx, run).Verdict, replay.Passed)
		s.upgrade(w, s.edition(3), plainly, client.OutcomeUpgraded)
		s.equal("result", s.result(s.Workflow("w")), "last")
		s.equal("calls", len(s.service.keys("first")), 1)
	})
}

func TestAnUpgradeSaysWhenALaterInputBlocksTheRunAgain(t *testing.T) {
	s := newStage(t)
	w := s.run("w", "serve")
	s.do(w, "edition 1 { misbehave panic }")
	s.do(w, "edition 2 { misbehave panic }")
	for _, edition := range []int{2, 3} {
		upgraded, err := w.Upgrade(s.ctx, s.edition(edition), plainly)
		s.check(err)
		s.equal("the outcome", []any{upgraded.Outcome, upgraded.BlockedAgain}, []any{client.OutcomeUpgraded, edition == 2})
	}
}

func TestARepeatedUpgradeActsOnceWhateverHasHappenedSince(t *testing.T) {
	s := newStage(t)
	first, second, w := s.edition(1), s.edition(2), s.run("w", "serve")
	repeat := func() {
		s.answers(http.MethodPost, "/workflows/w/upgrade", `{"request_id":"r","module":"`+second+`"}`, http.StatusOK,
			object{"outcome": "upgraded", "previous_module": first, "run_id": w.RunID})
	}
	repeat()
	repeat()
	s.upgrade(w, first, plainly, client.OutcomeUpgraded)
	repeat()
	s.equal("the edition", s.ask(w, whichEdition), "one")
	s.do(w, "return")
	repeat()
	s.answers(http.MethodPost, "/workflows/w/upgrade", `{"request_id":"r","module":"`+first+`"}`, http.StatusConflict, object{"reason": "request_id_conflict"})
}
