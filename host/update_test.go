package host_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/reprise-engine/reprise/sdk/client"
)

func TestUpdateIsAwaitedUntilAcceptedOrCompleted(t *testing.T) {
	staged(t, func(s *stage) {
		s.service.set("charge", held)
		w := s.run("a", "await ship")
		c := change{Check: "note validated", Do: s.expand("call charge; wait go; call ship")}
		for range 2 {
			_, err := w.StartUpdate(s.ctx, "do", c, client.RequestID("u"))
			s.check(err)
		}
		s.equal("trace once accepted", s.trace(w), "")
		s.service.set("charge", working)
		s.signal(w, "go", "go")
		s.equal("the run's result", s.result(w), "charge go ship")
		s.restart()
		result, err := s.tryUpdate(w, c, client.RequestID("u"))
		s.check(err)
		s.equal("the repeat, after the run has closed", result, "charge go ship")
		s.equal("updates recorded", strings.Count(s.eventTypes(w), "UpdateAccepted"), 1)
		_, err = s.tryUpdate(w, change{Do: "note other"}, client.RequestID("u"))
		s.refused(err, "request_id_conflict")
	})
}

func TestRejectedUpdateIsValidatedAgain(t *testing.T) {
	staged(t, func(s *stage) {
		w := s.run("a", "serve")
		c, before := change{Check: "require open", Do: "note done"}, s.eventTypes(w)
		_, err := s.tryUpdate(w, c, client.RequestID("u"))
		s.refused(err, "update_validator_rejected", "open")
		s.equal("history", s.eventTypes(w), before)
		s.do(w, "note open")
		result, err := s.tryUpdate(w, c, client.RequestID("u"))
		s.check(err)
		s.equal("result", result, "done")
	})
}

func TestUpdateStatusesOverHTTP(t *testing.T) {
	s := newStage(t)
	w := s.run("a", "serve")
	post := func(name, body string, status int, want map[string]any) {
		t.Helper()
		s.answers(http.MethodPost, "/workflows/a/update/"+name, body, status, want)
	}
	post("do", `{"input":[{"Do":"note x"}],"wait_for":"completed"}`, 200, map[string]any{"update_status": "completed", "result": "x"})
	post("do", `{"input":[{"Do":"stall"}]}`, 202, map[string]any{"update_status": "accepted", "wait_timed_out": false})
	post("do", `{"input":[{"Do":"stall"}],"wait_for":"completed","wait_timeout_seconds":0.01}`, 202, map[string]any{"wait_timed_out": true})
	for range 2 {
		post("do", `{"input":[{"Do":"note y; fail"}],"request_id":"u"}`, 422, map[string]any{"update_status": "failed", "reason": "update_failed"})
	}
	post("do", `{"input":[{"Check":"fail"}]}`, 422, map[string]any{"update_status": "rejected", "reason": "update_validator_rejected"})
	post("do", `{"input":[{"Do":7}]}`, 422, map[string]any{"reason": "invalid_update_arguments"})
	post("missing", `{}`, 404, map[string]any{"reason": "unknown_update"})
	s.equal("trace", s.trace(w), "x y")
	post("do", `{"input":[{"Do":"misbehave panic"}],"wait_for":"completed"}`, 202, map[string]any{"update_status": "accepted", "wait_timed_out": false})
	post("do", `{}`, 409, map[string]any{"reason": "run_blocked"})
	s.check(w.Terminate(s.ctx, ""))
	post("do", `{}`, 409, map[string]any{"reason": "run_not_active"})
}

func TestUpdateFailsWhenItsRunEnds(t *testing.T) {
	staged(t, func(s *stage) {
		for _, ending := range []string{"return", "fail", "terminate"} {
			w, outcome := s.run(ending, "serve"), make(chan error, 1)
			go func() {
				_, err := s.tryUpdate(w, change{Do: "note begun; stall"})
				outcome <- err
			}()
			s.untilTrace(w, "begun")
			if ending == "terminate" {
				s.check(w.Terminate(s.ctx, ""))
			} else {
				s.do(w, ending)
			}
			s.refused(<-outcome, "update_failed", "the run ended")
		}
	})
}

func TestUpdateFindsItsHandlerInARunThatIsNotInMemory(t *testing.T) {
	s := newStage(t)
	w := s.run("a", "serve")
	s.restart()
	s.equal("result", s.update(w, "call charge"), "charge")
}
