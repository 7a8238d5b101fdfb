package host_test

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/reprise-engine/reprise/sdk/client"
)

// offers sends a payload by each way into a workflow, and returns the errors.
func (s *stage) offers(w *client.Workflow, payload any) map[string]error {
	_, startErr := s.Start(s.ctx, "echo", payload)
	_, sendErr := w.Send(s.ctx, "in", payload)
	return map[string]error{
		"start": startErr, "message": sendErr, "signal": w.Signal(s.ctx, "in", payload),
		"query": w.Query(s.ctx, "do", payload, nil), "update": w.Update(s.ctx, "do", payload, nil),
	}
}

// refusesPayload checks that no way in takes the payload, and that none stores anything.
func (s *stage) refusesPayload(payload any, reason string, message ...string) {
	s.t.Helper()
	w := s.run("target", "wait in")
	for way, err := range s.offers(w, payload) {
		s.t.Log("by", way)
		s.refused(err, reason, message...)
	}
	s.equal("history", s.eventTypes(w), "StartAccepted WorkflowStarted")
	s.hasMail(w.ID, "pending")
	s.signal(w, "in", "small")
	s.equal("result", s.result(w), "small")
}

func testPayloadLimit(t *testing.T) {
	l := limitOf(t, "max-payload-bytes", 64<<10, 4<<20)
	s := newStage(t, l.set)
	const quotes = 2
	text := strings.Repeat("x", l.value-quotes)
	s.equal("an input, an activity and a result", resultOf[string](s.node, s.start("echo", text)), text)
	signalled, mailed := s.run("signalled", "wait in"), s.run("mailed", "receive in")
	s.signal(signalled, "in", text)
	s.post(mailed, "in", text)
	s.equal("a signal and a message", []string{s.result(signalled), s.result(mailed)}, []string{text, text})

	over := fmt.Sprintf("is %d bytes", l.value+1)
	s.refusesPayload(text+"x", "payload_too_large", over, l.named())

	w := s.run("maker", "serve")
	s.do(w, fmt.Sprint("effect ", len(text), "; note fits"))
	s.do(w, fmt.Sprint("effect ", len(text)+1, "; note over; return"))
	s.blockedBy(w, "limit", over, l.named())
	s.resume(w, l.at(l.value+1))
	s.equal("result", s.result(w), "fits over")
}

func testDepthLimit(t *testing.T) {
	l := limitOf(t, "max-payload-depth", 128, 128)
	s := newStage(t, l.set)
	nested := func(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }
	deepest := json.RawMessage(nested(l.value))
	s.equal("result", resultOf[json.RawMessage](s.node, s.start("echo", deepest)), deepest)
	s.refusesPayload(json.RawMessage(nested(l.value+1)), "validation_failed", fmt.Sprintf("nested %d deep", l.value+1), l.named())

	// This is deeper than Go's decoder goes.
	status, reply := s.raw(http.MethodPost, "/workflows", `{"workflow_type":"echo","input":[`+nested(1_000_000)+`]}`)
	s.equal("status", status, http.StatusUnprocessableEntity)
	s.contains(reply["message"].(string), l.named())
}

// endless is a body that counts what is read of it.
type endless struct{ read int }

func (e *endless) Read(p []byte) (int, error) {
	clear(p)
	e.read += len(p)
	return len(p), nil
}

// refusesEndlessBody calls the host without a socket, whose buffers would hide how much it reads.
func (s *stage) refusesEndlessBody(path string, l limit) {
	s.t.Helper()
	for declared, wantRead := range map[int64]int{-1: l.value + 1, 1 << 40: 0} {
		body, reply := &endless{}, httptest.NewRecorder()
		request := httptest.NewRequestWithContext(s.ctx, http.MethodPost, s.url+"/api"+path, body)
		request.ContentLength = declared
		s.handler.ServeHTTP(reply, request)
		s.equal("status", reply.Code, http.StatusRequestEntityTooLarge)
		s.contains(reply.Body.String(), fmt.Sprint(max(declared, int64(wantRead)), " bytes"), l.named())
		s.equal("bytes read", body.read, wantRead)
	}
}

func testRequestLimit(t *testing.T) {
	l := limitOf(t, "max-request-bytes", 64<<10, 16<<20)
	s := newStage(t, l.set)
	const start = `{"workflow_type":"script","workflow_id":"a","input":["note ran"]}`
	largest := start + strings.Repeat(" ", l.value-len(start))
	s.refusesEndlessBody("/workflows", l)
	_, err := s.Start(s.ctx, "script", strings.Repeat(" ", l.value), client.ID("a"))
	s.refused(err, "payload_too_large", l.named())
	reply := httptest.NewRecorder()
	s.handler.ServeHTTP(reply, httptest.NewRequestWithContext(s.ctx, http.MethodPost, s.url+"/api/workflows", strings.NewReader(largest+" ")))
	s.contains(reply.Body.String(), fmt.Sprintf("is %d bytes", l.value+1), l.named())

	s.answers(http.MethodPost, "/workflows", largest, http.StatusCreated, nil)
	s.equal("result", s.result(s.Workflow("a")), "ran")
}

// padded adds a custom section, which brings a module to exactly that size.
func padded(wasm []byte, size int) []byte {
	const header = 6 // The section's ID, and its length in five bytes.
	length := size - len(wasm) - header
	spelled := binary.AppendUvarint(nil, uint64(length)|1<<28)
	spelled[4] = 0
	return slices.Concat(wasm, []byte{0}, spelled, make([]byte, length))
}

func testModuleLimit(t *testing.T) {
	wasm, err := guestModule()
	if err != nil {
		t.Fatal(err)
	}
	l := limitOf(t, "max-module-bytes", len(wasm), 64<<20)
	s := newStage(t, l.set)
	if *full {
		wasm = padded(wasm, l.value)
	}
	largest, err := s.Deploy(s.ctx, wasm, client.DeployOptions{})
	s.check(err)

	_, err = s.Deploy(s.ctx, append(slices.Clone(wasm), 0), client.DeployOptions{})
	s.refused(err, "payload_too_large", fmt.Sprintf("is %d bytes", l.value+1), l.named())
	s.refusesEndlessBody("/modules", l)

	s.restart()
	w := s.run("a", "note ran")
	s.equal("result", s.result(w), "ran")
	s.equal("module", s.describe(w).Module, largest.Module)
}

func testNameLimit(t *testing.T) {
	l := limitOf(t, "max-name-bytes", 255, 255)
	s := newStage(t, l.set)
	// The limit is in bytes. Two names that differ only in their last byte must stay apart.
	stem := strings.Repeat("é", l.value/2)
	longest, twin := stem+"a", stem+"b"
	w, other := s.run(longest, "wait "+longest+"; receive "+longest), s.run(twin, "note twin")

	for name, want := range map[string][]string{
		longest + "a": {fmt.Sprintf("is %d bytes long", l.value+1), l.named()}, " \t": {"blank"}, "a\xff": {"UTF-8"},
	} {
		_, startErr := s.Start(s.ctx, "script", "", client.ID(name))
		_, streamErr := w.Send(s.ctx, name, "refused")
		_, keyErr := w.Send(s.ctx, longest, "refused", client.Key(name))
		for _, err := range []error{
			startErr, streamErr, keyErr, w.Signal(s.ctx, name, "refused"), w.Signal(s.ctx, longest, "refused", client.RequestID(name)),
			s.SetSecret(s.ctx, name, []byte("refused")),
		} {
			s.refused(err, "validation_failed", want...)
		}
	}
	s.check(w.Signal(s.ctx, longest, "signalled", client.RequestID(longest)))
	s.send(w, longest, "mailed", client.Key(longest))
	s.equal("results", []string{s.result(w), s.result(other)}, []string{"signalled mailed", "twin"})

	parent := s.run("parent", "serve")
	s.do(parent, "child "+longest+"a { note child }")
	s.blockedBy(parent, "limit", fmt.Sprintf("is %d bytes long", l.value+1), l.named())
}

// A request that asks for more than the limit is not refused. It is answered at the limit, and asks again.
func testLongPollLimit(t *testing.T) {
	l := limitOf(t, "max-long-poll-ms", 100, 60_000)
	s := newStage(t, l.set)
	w, worker := s.run("a", "wait go"), s.rawWorker("w", "q")
	s.must(worker.register(orderWorker))
	// A wait that is not cut short outlasts this context.
	ctx, cancel := context.WithTimeout(s.ctx, patience)
	defer cancel()
	worker.ctx = ctx
	const hour = 3600
	waits := []func() rawReply{
		func() rawReply {
			return worker.send(http.MethodGet, fmt.Sprint("/workflows/a/result?wait_seconds=", hour))
		},
		func() rawReply {
			return worker.send(http.MethodGet, fmt.Sprint("/workflows/a/history?wait_new_event=1&next_page_token=OTk=&wait_seconds=", hour))
		},
		func() rawReply {
			return worker.post("/workflows/a/update/do", object{"input": []change{{Do: "await went"}}, "wait_for": "completed", "wait_timeout_seconds": hour})
		},
		func() rawReply { return worker.poll(workflowTasks, object{"timeout_seconds": hour}) },
	}
	s.inParallel(len(waits), len(waits), func(i int) error {
		// A slow machine only makes a wait longer.
		began := time.Now()
		err := waits[i]().failure()
		if took := time.Since(began); err == nil && took < time.Duration(l.value)*time.Millisecond {
			return fmt.Errorf("wait %d ended after only %s", i, took)
		}
		return err
	})
	s.signal(w, "go", "went")
	s.equal("result", s.result(w), "went")
}
