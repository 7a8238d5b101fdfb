package host_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/reprise-engine/reprise/host"
	"github.com/reprise-engine/reprise/sdk/client"
)

func TestQueriesAndRejectedUpdatesLeaveTheDatabaseAsItWas(t *testing.T) {
	count := sized(30, 1000)
	staged(t, func(s *stage) {
		s.run("peer", "serve")
		w := s.run("a", "call x; publish out x; serve")
		s.post(w, "in", "m1")
		s.untilTrace(w, "x")
		before, files := s.dump(), s.dumpFiles()
		s.watched.take()
		for range count {
			s.equal("the query", s.ask(w, "everything"), outcomesOfARead)
			_, err := s.tryUpdate(w, change{Check: "everything; fail", Do: "note accepted"})
			s.refused(err, "update_validator_rejected", outcomesOfARead)
		}
		s.equal("changes", s.watched.take().changes, 0)
		s.equal("the database", s.dump(), before)
		s.equal("the database's files", s.dumpFiles(), files)
		s.do(w, "receive in; return")
		s.equal("result", s.result(w), "x m1")
	})
}

func TestQueryIsAnsweredByARunInAnyState(t *testing.T) {
	staged(t, func(s *stage) {
		for status, script := range map[string]string{
			client.StatusRunning: "", client.StatusCompleted: "return", client.StatusFailed: "fail",
			client.StatusBlocked: "note dropped; misbehave panic", client.StatusTerminated: "", client.StatusCancelled: "",
		} {
			w := s.run(status, "note one; serve")
			s.post(w, "in", "m1")
			s.do(w, "note two")
			s.do(w, script)
			switch status {
			case client.StatusTerminated:
				s.check(w.Terminate(s.ctx, ""))
			case client.StatusCancelled:
				s.check(w.Cancel(s.ctx, ""))
			}
			s.equal("status", s.describe(w).Status, status)
			s.equal(status, s.trace(w), "one two")
			s.equal(status+", by run ID", s.traceOfRun(w.ID, w.RunID), "one two")
			s.equal(status+", peeking", s.ask(w, "peek in 1"), "[m1]")
		}
		w := s.run("continued", "note first; serve")
		s.do(w, "continue { note second; serve }")
		runs := s.runs(w)
		s.equal("each run", []string{s.traceOfRun(w.ID, runs[0].RunID), s.traceOfRun(w.ID, runs[1].RunID)}, []string{"first", "second"})
	})
}

func TestFaultyHandlerHarmsNothing(t *testing.T) {
	staged(t, func(s *stage) {
		w := s.run("a", "note kept; serve")
		before := s.dump()
		s.equal("a handler that changes variables", s.ask(w, "note changed"), "changed")
		for script, part := range map[string]string{
			"note x; fail": "failed after: x", "note x; misbehave panic": "the order has no items",
			"note x; misbehave loop": "--max-fuel-ms", "note x; stall": "wait", "note x; wait never": "wait",
		} {
			s.refused(s.Workflow("a").Query(s.ctx, "do", script, nil), "query_rejected", part)
			_, err := s.tryUpdate(w, change{Check: script})
			s.refused(err, "update_validator_rejected", part)
		}
		s.refused(w.Query(s.ctx, "missing", nil, nil), "rejected_unknown_query", "missing")
		s.refused(w.Query(s.ctx, "do", 7, nil), "invalid_query_arguments")
		s.refused(s.Workflow("nobody").Query(s.ctx, "trace", nil, nil), "instance_not_found")
		s.equal("the database", s.dump(), before)
		s.do(w, "return")
		s.equal("result", s.result(w), "kept")
	}, func(c *host.Config) { c.Limits.FuelMillis = 200 })
}

func TestRandomNumbersOfAQueryLeaveTheRunsAlone(t *testing.T) {
	s := newStage(t)
	w := s.run("a", "random; serve")
	for range 3 {
		s.ask(w, "random; random")
		s.do(w, "random")
	}
	live := s.trace(w)
	s.equal("values", len(strings.Fields(live)), 4)
	s.restart()
	s.equal("values in a replay with no queries", s.trace(w), live)
}

func TestQuerySeesWhatAnotherHostAcknowledged(t *testing.T) {
	s := newStage(t, withoutNotices)
	w, other := s.run("a", "serve"), s.startHost(withoutNotices)
	var notes []string
	for i := range 5 {
		notes = append(notes, fmt.Sprint(i))
		other.signal(w, "do", fmt.Sprint("note ", i))
		s.equal("trace", s.trace(w), strings.Join(notes, " "))
		_, err := other.Workflow("a").Send(s.ctx, "in", "x")
		s.check(err)
		s.equal("pending", s.ask(w, "count in"), fmt.Sprint(i+1))
	}
}

func TestLogsAndStackAreMadeByReplay(t *testing.T) {
	staged(t, func(s *stage) {
		w := s.run("a", "log opened; serve")
		s.do(w, "log signalled")
		s.ask(w, "log queried")
		s.equal("lines", s.logLines(w), []string{"opened", "signalled"})
		stack, err := w.Stack(s.ctx)
		s.check(err)
		s.contains(stack, "main.awaitSignal", "script_flow.go")
		s.do(w, "log closing; return")
		s.equal("lines of the closed run", s.logLines(w), []string{"opened", "signalled", "closing"})
		s.equal("lines in the host's log", []int{strings.Count(s.log.String(), "msg=opened"), strings.Count(s.log.String(), "msg=queried")}, []int{1, 0})

		blocked := s.run("b", "misbehave panic")
		stack, err = blocked.Stack(s.ctx)
		s.check(err)
		s.contains(stack, "main.misbehave")
	})
}
