package host_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/reprise-engine/reprise/host"
	"github.com/reprise-engine/reprise/sdk/client"
)

func pendingAtMost(count int64) option {
	return func(c *host.Config) { c.Limits.PendingInputs = count }
}

func TestMessageWaitsForATargetThatHasNotStarted(t *testing.T) {
	s := newStage(t)
	s.result(s.run("a", "send b in m1; send b in m2"))
	s.settle()
	s.hasMail("b", "pending", "m1", "m2")
	_, err := s.Workflow("b").Describe(s.ctx)
	s.refused(err, "instance_not_found")
	s.equal("result", s.result(s.run("b", "receive in; receive in")), "m1 m2")
}

func TestReadyWakesItsWaiterAndConsumesNothing(t *testing.T) {
	staged(t, func(s *stage) {
		w := s.run("a", "ready in; count in")
		s.post(w, "other", "x")
		s.equal("before a message", s.trace(w), "")
		s.post(w, "in", "m1")
		s.equal("result", s.result(w), "ready 1")
	})
}

func TestSendOrStartAndSignalOrStartAreAtomic(t *testing.T) {
	s := newStage(t)
	for verb, offer := range map[string]func(id string, start client.Option) error{
		"receive": func(id string, start client.Option) error {
			_, err := s.Workflow(id).Send(s.ctx, "in", "x", start)
			return err
		},
		"wait": func(id string, start client.Option) error { return s.Workflow(id).Signal(s.ctx, "in", "x", start) },
	} {
		before := s.dump()
		s.refused(offer(verb, client.OrStart("missing", nil)), "unknown_workflow_type")
		s.refused(offer(verb, client.OrStart("script", 7)), "invalid_workflow_arguments")
		s.equal("the database after refused starts", s.dump(), before)

		s.watched.take()
		s.check(offer(verb, client.OrStart("script", verb+" in")))
		s.equal("changes", s.watched.take().changes, 1)
		s.equal("result", s.result(s.Workflow(verb)), "x")

		s.inParallel(8, 8, func(int) error { return offer(verb, client.OrStart("script", "repeat 8 { "+verb+" in }")) })
		s.equal("result of the race", s.result(s.Workflow(verb)), "x x x x x x x x")
		s.equal("runs", len(s.runs(s.Workflow(verb))), 2)
	}
}

func TestFullInboxHoldsUpOnlyItsLane(t *testing.T) {
	s := newStage(t, pendingAtMost(2))
	w := s.run("parent", "child kid { repeat 5 { send-next parent in }; send other in free; note done }; wait go; repeat 5 { receive-next in }")
	s.untilTrace(w, "(done)")
	s.equal("another target", s.result(s.run("other", "receive in")), "free")
	s.until("the inbox is full", func() bool { return s.messageCount("parent") >= 2 })
	s.hasMail("parent", "pending", "1", "2")
	_, err := s.Workflow("parent").Send(s.ctx, "in", 9)
	s.refused(err, "backlog_full", "--max-pending-inputs")
	s.signal(w, "go", "go")
	s.until("the lane has drained", func() bool {
		s.clock.skip(time.Second)
		return s.describe(w).IsTerminal
	})
	s.equal("result", s.result(w), "(done) go")
}

func TestLongBacklogIsDrainedWithoutBlockingTheRun(t *testing.T) {
	count := sized(6000, 100_000)
	s := newStage(t, func(c *host.Config) { c.Limits.Commands = int64(count / 2) })
	sender := s.run("a", "serve")
	for range count / 1000 {
		s.do(sender, "repeat 1000 { send-next b in }")
	}
	s.settle()
	s.equal("result", s.result(s.run("b", fmt.Sprint("count in; repeat ", count, " { receive-next in }; count in"))), fmt.Sprint(count, " 0"))
}

func TestMessageThatDoesNotDecodeIsConsumedAsAnError(t *testing.T) {
	s := newStage(t)
	w := s.run("a", "try { receive in }; receive in")
	s.send(w, "in", 7)
	s.post(w, "in", "m2")
	if result := s.result(w); !strings.HasPrefix(result, "!") || !strings.HasSuffix(result, " m2") {
		t.Fatalf("got %q, want an error and then m2", result)
	}
	s.hasMail("a", "consumed", "7", "m2")
}

func TestMessageStreamRoutes(t *testing.T) {
	const streams = "/workflows/a/message-streams"
	s := newStage(t)
	post := func(body string, status int, want map[string]any) {
		t.Helper()
		s.answers(http.MethodPost, streams+"/in/messages", body, status, want)
	}
	post(`{"input":["m1"]}`, 404, map[string]any{"reason": "instance_not_found"})
	s.answers(http.MethodGet, "/workflows/a/messages", "", 200, map[string]any{"messages": []any{}})

	w := s.run("a", "receive in; serve")
	waiting := s.answers(http.MethodGet, streams+"/in", "", 200, nil)["stream"].(map[string]any)
	s.equal("the waiting run", waiting["pending_wait"].(map[string]any)["run_id"], w.RunID)
	post(`{"input":["m1"],"message_id":"k"}`, 202, map[string]any{"message_id": "k", "position": 1.0, "duplicate": false, "run_id": w.RunID})
	post(`{"input":["m2"],"correlation_id":"c","channel":"mail","metadata":{"a":1}}`, 202, map[string]any{"position": 2.0, "cursor_position": 1.0})
	post(`{"input":["m1"],"message_id":"k"}`, 200, map[string]any{"position": 1.0, "duplicate": true})
	post(`{"input":["other"],"message_id":"k"}`, 409, map[string]any{"reason": "message_identity_conflict"})
	for _, bad := range []string{`{"message_id":" "}`, `{"expires_at":"soon"}`, `{"metadata":[1]}`} {
		post(bad, 422, map[string]any{"reason": "validation_failed"})
	}
	s.has(s.answers(http.MethodGet, streams, "", 200, nil)["streams"].([]any)[0], map[string]any{
		"stream_name": "in", "last_position": 2.0, "cursor_position": 1.0, "pending_count": 1.0, "duplicate_count": 1.0, "pending_wait": nil,
	})
	s.answers(http.MethodGet, streams+"/unused", "", 404, map[string]any{"reason": "message_stream_not_found"})

	token := s.answers(http.MethodGet, "/workflows/a/messages?page_size=1", "", 200, nil)["next_page_token"].(string)
	page := s.answers(http.MethodGet, "/workflows/a/messages?page_size=1&next_page_token="+token, "", 200, map[string]any{"next_page_token": nil})
	s.has(page["messages"].([]any)[0], map[string]any{
		"direction": "inbound", "state": "pending", "payload": "m2", "correlation_id": "c", "channel": "mail", "metadata": map[string]any{"a": 1.0},
	})
	s.do(w, "return")
	post(`{"input":["m3"]}`, 409, map[string]any{"reason": "run_not_active"})
}

func TestSignalsReachOtherWorkflowsInOrder(t *testing.T) {
	staged(t, func(s *stage) {
		target := s.run("b", "wait s; take in 9; wait s")
		w := s.run("a", "send b in m1; signal b s first; signal b s second; try { signal b s third }; try { signal nobody s x }")
		s.equal("the target", s.result(target), "first [m1] second")
		s.equal("the sender", s.result(w), "!run_not_active !instance_not_found")
	})
}

func TestWorkflowCanWriteToItself(t *testing.T) {
	staged(t, func(s *stage) {
		s.equal("result", s.result(s.run("a", "send a in m1; signal a s hello; wait s; receive in; count in")), "hello m1 0")
	})
}

func TestSendersThroughSeveralHostsEachKeepTheirOrder(t *testing.T) {
	const senders, each = 3, 20
	s := newStage(t)
	hosts := []*node{s.node, s.startHost()}
	w := s.run("sink", fmt.Sprint("repeat ", senders*each, " { receive in }"))
	for i := range senders {
		s.run(fmt.Sprint(i), "serve")
	}
	s.inParallel(senders*each, senders, func(i int) error {
		return hosts[i/senders%2].Workflow(fmt.Sprint(i%senders)).Signal(s.ctx, "do", fmt.Sprintf("send sink in %d/%d", i%senders, i/senders))
	})
	next := map[string]int{}
	for text := range strings.FieldsSeq(s.result(w)) {
		sender, number, _ := strings.Cut(text, "/")
		s.equal("the next from "+sender, number, fmt.Sprint(next[sender]))
		next[sender]++
	}
	s.settle()
	s.equal("rows", s.messageCount("sink"), senders*each)
}
