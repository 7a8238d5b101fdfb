package host_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/reprise-engine/reprise/sdk/client"
)

func TestSignalThatDoesNotFitIsRefused(t *testing.T) {
	cachedAndEvicted(t, func(t *testing.T, n *node) {
		w := n.start("collect", nil)
		// The first is refused by the run's own code, and later ones by a copy. Those beside them are kept.
		n.inParallel(40, 8, func(i int) error {
			if i%2 == 0 {
				return w.Signal(n.ctx, "add", 1)
			}
			status, reply := n.raw(http.MethodPost, "/workflows/"+w.ID+"/signal/add", `{"input":["one"]}`)
			if status != http.StatusUnprocessableEntity || reply["reason"] != "invalid_signal_arguments" {
				return fmt.Errorf("got %d %v", status, reply)
			}
			return nil
		})
		n.refused(w.Signal(n.ctx, "add", "one"), "invalid_signal_arguments", `"add"`, "want int")
		n.refused(w.Signal(n.ctx, "add", client.Args{1, 2}), "invalid_signal_arguments", "several arguments")
		n.equal("events", len(n.events(w)), 22)
		n.signal(w, "add", -1)
		n.equal("signals that were read", len(resultOf[[]int](n, w)), 20)
	})
}

func TestSignalThatStartsARunMustFitToo(t *testing.T) {
	n := newNode(t)
	w := n.Workflow("a")
	n.refused(w.Signal(n.ctx, "add", "one", client.OrStart("collect", nil)), "invalid_signal_arguments", "want int")
	_, err := w.Describe(n.ctx)
	n.refused(err, "instance_not_found")
}

func TestSignalBehindAFullChannelMustFitToo(t *testing.T) {
	s := newStage(t)
	w := s.run("a", "wait in; await never")
	s.inParallel(140, 8, func(int) error { return w.Signal(s.ctx, "in", "word") })
	s.refused(w.Signal(s.ctx, "in", 7), "invalid_signal_arguments", "want string")
	s.equal("unread", s.describe(w).UnreadSignals, map[string]int64{"in": 139})
}

func TestSignalThatDoesNotFitFailsItsSendersStep(t *testing.T) {
	staged(t, func(s *stage) {
		target := s.start("collect", nil, client.ID("target"))
		failure := s.failureOf(s.run("sender", "signal target add word"))
		s.equal("type", failure.Failure.Type, "invalid_signal_arguments")
		s.contains(failure.Failure.Message, "want int")
		s.equal("the target's history", s.eventTypes(target), "StartAccepted WorkflowStarted")
	})
}

func TestSignalThatNothingListensForIsKeptAndShown(t *testing.T) {
	staged(t, func(s *stage) {
		w := s.run("a", "wait first; wait second; wait last")
		send := func(name string, input any) client.SignalReceipt {
			receipt, err := w.SignalWithReceipt(s.ctx, name, input, client.RequestID(fmt.Sprint(name, input)))
			s.check(err)
			return receipt
		}
		for range 2 {
			receipt := send("frist", "x")
			s.equal("listening", receipt.Listening, []string{"first"})
			s.contains(receipt.Warning, `"frist" is kept unread`, `["first"]`)
		}
		send("second", 2)
		send("second", "two")
		s.equal("unread", s.describe(w).UnreadSignals, map[string]int64{"frist": 1, "second": 2})
		s.equal("the warning for a signal that is read", send("first", "one").Warning, "")
		s.equal("the warning for the signal that ends the run", send("last", "three").Warning, "")
		s.equal("result", s.result(w), "one two three")
		d := s.describe(w)
		s.equal("unread", d.UnreadSignals, map[string]int64{"frist": 1})
		s.equal("skipped", len(d.SkippedSignals), 1)
		s.contains(fmt.Sprint(d.SkippedSignals[0]), "{second 1 ", "want string")
		s.equal("log lines for the skipped signal", strings.Count(s.log.String(), "does not fit"), 1)
	})
}

func TestFullBacklogTakesTheSignalThatTheRunWaitsFor(t *testing.T) {
	s := newStage(t, limit{flag: "max-pending-inputs"}.at(2))
	w := s.run("a", "wait go; wait in; wait in")
	s.signal(w, "in", "one")
	s.signal(w, "in", "two")
	s.refused(w.Signal(s.ctx, "in", "three"), "backlog_full")
	s.signal(w, "go", "go")
	s.equal("result", s.result(w), "go one two")
}
