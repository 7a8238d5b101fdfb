package engine_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/reprise-engine/reprise/host/internal/catalog"
	"github.com/reprise-engine/reprise/host/internal/engine"
	"github.com/reprise-engine/reprise/host/internal/expect"
	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/plugins/store"
	"github.com/reprise-engine/reprise/wasm/abi"
	"github.com/reprise-engine/reprise/wasm/history"
)

// command is one that takes a request ID.
type command struct {
	verb string
	// prepare brings the run of w to where it takes the command.
	prepare func(*host)
	// send makes the request, with other content if n is not zero.
	send func(h *host, to engine.Target, n int) (any, error)
	// content is what release 95cfc5a made the receipt's digest of, stored the receipt's other members, and want
	// the answer that they stand for. RUN is the ID of the run.
	content      []string
	stored, want string
}

func listOf(n int) history.Payload { return history.JSONPayload(fmt.Appendf(nil, "[%d]", n)) }

func failRun(h *host) { expect.NoError(h.t, h.signal(w, "fail")) }

// failAttempt leaves an activity that waits for its second attempt.
func failAttempt(h *host) {
	expect.NoError(h.t, h.Do(h.t.Context(), w.Address, engine.Needs{}, func(t *engine.Turn) error {
		activity := history.Event{Type: history.ActivityScheduled, Step: 1, Name: "a", Payload: noArgument}
		t.Machine.React(nil, machine.Reaction{Commands: []history.Event{activity}})
		key := machine.TaskKey{RunID: t.Machine.RunID, Kind: machine.RunActivity, Step: 1}
		t.Machine.FinishAttempt(key, 1, machine.Outcome{Error: &abi.Error{}})
		return nil
	}))
}

var commands = []command{{
	verb: "start", prepare: failRun,
	send: func(h *host, to engine.Target, n int) (any, error) {
		return h.Start(h.t.Context(), to, machine.Start{Type: "job", Arguments: listOf(n), Policy: abi.ReuseClosed})
	},
	content: []string{rows.Digest("job", "[0]", "", "", string(abi.ReuseClosed), "", "", "", "0", "0")},
	stored:  `"existing":true,"on_worker":true`, want: "{RunID:RUN Existing:true OnWorker:true}",
}, {
	verb: "signal",
	send: func(h *host, to engine.Target, n int) (any, error) {
		return h.Signal(h.t.Context(), to, "end", listOf(n), nil)
	},
	content: []string{"end", "[0]", ""},
	stored:  `"command":"c","started":true`,
	want:    "{Receipt:{RunID:RUN CommandID:c} Started:true Unheard:false Listening:[]}",
}, {
	verb: "send",
	send: func(h *host, to engine.Target, n int) (any, error) {
		return h.Send(h.t.Context(), to, abi.Envelope{Stream: "in", Channel: "mail"}, listOf(n), nil)
	},
	content: []string{"in", "", "", "", "mail", "", "[0]", ""},
	stored:  `"command":"c","existing":true,"started":true,"position":3,"cursor":2`,
	want:    "{Receipt:{RunID:RUN CommandID:c} Duplicate:true Started:true Position:3 Cursor:2}",
}, {
	verb: "update",
	send: func(h *host, to engine.Target, n int) (any, error) {
		return h.Update(h.t.Context(), to, "set", listOf(n), 0)
	},
	content: []string{"set", "[0]"},
	stored:  `"command":"c"`, want: "{RunID:RUN ID:c Outcome:<nil> Blocked:<nil>}",
}, {
	verb:    "cancel",
	send:    func(h *host, to engine.Target, n int) (any, error) { return h.Cancel(h.t.Context(), to, fmt.Sprint(n)) },
	content: []string{"0"},
	stored:  `"command":"c","on_worker":true`, want: "{Receipt:{RunID:RUN CommandID:c} OnWorker:true}",
}, {
	verb: "terminate",
	send: func(h *host, to engine.Target, n int) (any, error) {
		return h.Terminate(h.t.Context(), to, fmt.Sprint(n))
	},
	content: []string{"0"},
	stored:  `"command":"c"`, want: "{Receipt:{RunID:RUN CommandID:c} OnWorker:false}",
}, {
	verb:   "repair",
	send:   func(h *host, to engine.Target, _ int) (any, error) { return h.Repair(h.t.Context(), to) },
	stored: `"command":"c","existing":true`, want: "{Receipt:{RunID:RUN CommandID:c} NotNeeded:true}",
}, {
	verb: "retry", prepare: failAttempt,
	send:    func(h *host, to engine.Target, n int) (any, error) { return h.RetryNow(h.t.Context(), to, int64(n)) },
	content: []string{"0"},
	stored:  `"command":"c","step":2`, want: "{Receipt:{RunID:RUN CommandID:c} Activities:2}",
}, {
	verb: "redrive", prepare: failRun,
	send: func(h *host, to engine.Target, n int) (any, error) {
		return h.Redrive(h.t.Context(), to, int64(n), false)
	},
	content: []string{"0"},
	stored:  `"step":4`, want: "{RunID:RUN Step:4}",
}, {
	verb: "upgrade",
	send: func(h *host, to engine.Target, n int) (any, error) {
		settings := &catalog.Settings{Env: map[string]string{"N": fmt.Sprint(n)}}
		u, err := h.Upgrade(h.t.Context(), to, engine.Upgrade{Module: h.run(w).Module, Settings: settings})
		return []any{u.Run.RunID, u.Run.Module, u.Run.Status, u.BlockedAgain, u.Needless}, err
	},
	content: []string{`{"Module":"MODULE","Settings":{"env":{"N":"0"}},"AllowChangedArgs":false,"DryRun":false}`},
	stored:  `"from":{"module":"m","status":"blocked","blocked_again":true}`, want: "[RUN m blocked true false]",
}}

func withID(requestID string) engine.Target {
	return engine.Target{Address: w.Address, RequestID: requestID}
}

// brandNewID is a UUID of this moment, for which the engine does not look for a receipt beforehand.
func brandNewID(h *host) string { return rows.NewRunID(h.Now(), 1) }

func TestRepeatOfACommandGetsTheFirstAnswerAndOtherContentAConflict(t *testing.T) {
	for _, c := range commands {
		t.Run(c.verb, func(t *testing.T) {
			onHost(t, func(t *testing.T, h *host) {
				h.start(w, "job")
				if c.prepare != nil {
					c.prepare(h)
				}
				first := expect.Must(c.send(h, withID("r"), 0))(t)
				for _, h := range []*host{h, h.other()} {
					commits := during(&h.Metrics.Commits, func() {
						expect.Equal(t, "the repeat's answer", expect.Must(c.send(h, withID("r"), 0))(t), first)
						if c.content != nil {
							expect.Refused(t, expect.ErrOf(c.send(h, withID("r"), 1)), problem.RequestIDConflict)
						}
					})
					expect.Equal(t, "commits", commits, 0)
				}
			})
		})
	}
}

func (h *host) putReceipt(verb, members string, content ...string) {
	key := store.RecordKey{Kind: "request", Key: rows.Digest("default", "w") + rows.Digest(verb, "r")}
	data := fmt.Appendf(nil, `{"run":%q,%s,"content":%q}`, h.run(w).RunID, members, rows.Digest(content...))
	expect.Must(h.Store.Write(h.t.Context(), "default", rows.Put(key, store.Absent, data)))(h.t)
}

func TestReceiptsOfAnEarlierReleaseAreUnderstood(t *testing.T) {
	onHost(t, func(t *testing.T, h *host) {
		runID := h.start(w, "job")
		for _, c := range commands {
			var content []string
			for _, part := range c.content {
				content = append(content, strings.ReplaceAll(part, "MODULE", h.module))
			}
			h.putReceipt(c.verb, c.stored, content...)
			got := fmt.Sprintf("%+v", expect.Must(c.send(h, withID("r"), 0))(t))
			expect.Equal(t, c.verb, got, strings.ReplaceAll(c.want, "RUN", runID))
		}
		expect.Equal(t, "events", expect.Must(h.Export(t.Context(), w))(t).LastSeq, 2)
	})
}

func TestRejectionThatAnEarlierReleaseStoredIsGivenAgain(t *testing.T) {
	onHost(t, func(t *testing.T, h *host) {
		h.start(w, "job")
		h.putReceipt("update", `"command":"c","rejection":{"failure":{"message":"too low"},`+
			`"reason":"update_validator_rejected","errors":{"n":["low"]}}`, "set", "[0]")
		_, err := h.Update(t.Context(), withID("r"), "set", listOf(0), 0)
		expect.Refused(t, err, problem.UpdateRejected, "too low")
		facts := expect.Must(json.Marshal(problem.Of(err).Facts))(t)
		expect.Equal(t, "facts", string(facts), `{"update_id":"c","validation_errors":{"n":["low"]}}`)
	})
}

func TestFirstStartKeepsItsReceiptInItsRun(t *testing.T) {
	onHost(t, func(t *testing.T, h *host) {
		first := h.start(withID("r"), "job")
		expect.Equal(t, "stored", h.run(w).Request, rows.Digest("r")+rows.Digest(
			rows.Digest("job", "[]", "", "", string(abi.ReuseClosed), "", "", "", "0", "0")))
		for range 2 {
			expect.Equal(t, "the repeat's run", h.other().start(withID("r"), "job"), first)
			expect.Refused(t, expect.ErrOf(h.tryStart(withID("r"), "sleeper", abi.ReuseClosed)), problem.RequestIDConflict)
			expect.Must(h.tryStart(w, "job", abi.TerminateExisting))(t)
		}
	})
}

func TestRepeatsInOneTurnActOnce(t *testing.T) {
	onHost(t, func(t *testing.T, h *host) {
		h.start(w, "job")
		release := h.stall()
		first, repeat := h.beginSignal(withID("r"), "a"), h.beginSignal(withID("r"), "a")
		other := h.beginSignal(withID("r"), "b")
		release()
		expect.NoError(t, errors.Join(<-first, <-repeat))
		expect.Refused(t, <-other, problem.RequestIDConflict)
		expect.Equal(t, "signals", h.signals(w), "a")
	})
}

func TestRepeatOfABrandNewRequestActsOnce(t *testing.T) {
	onHost(t, func(t *testing.T, h *host) {
		h.start(w, "job")
		ctx, once, in := t.Context(), withID(brandNewID(h)), abi.Envelope{Stream: "in"}
		first := expect.Must(h.Send(ctx, once, in, listOf(1), nil))(t)
		for _, h := range []*host{h, h.other()} {
			expect.Equal(t, "the repeat's answer", expect.Must(h.Send(ctx, once, in, listOf(1), nil))(t), first)
			expect.Refused(t, expect.ErrOf(h.Send(ctx, once, in, listOf(2), nil)), problem.RequestIDConflict)
		}
		expect.Equal(t, "messages", h.messages(w), "pending 1")
		// The first of these is the very reason why the run would refuse the second.
		expect.NoError(t, errors.Join(h.signal(once, "end"), h.signal(once, "end")))
	})
}

func TestRefusedRequestLeavesItsIDFree(t *testing.T) {
	onHost(t, func(t *testing.T, h *host) {
		expect.Refused(t, h.signal(withID("r"), "a"), problem.WorkflowNotFound)
		h.start(w, "job")
		expect.NoError(t, h.signal(withID("r"), "b"))
		expect.Equal(t, "signals", h.signals(w), "b")
	})
}
