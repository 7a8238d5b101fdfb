package machine_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/cockroachdb/datadriven"

	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/wasm/abi"
	"github.com/reprise-engine/reprise/wasm/history"
)

// contract is what `start-on-worker contract` declares, for signals, queries and updates alike.
func contract() *history.Contract {
	names, handlers := []string{"pay", "log", "free"}, []history.Handler{
		{Name: "pay", Parameters: []history.Parameter{
			{Name: "amount", Type: "int", Required: true}, {Name: "note", Type: "?string"},
		}},
		{Name: "log", Parameters: []history.Parameter{{Name: "lines", Type: "string", Variadic: true}}},
	}
	return &history.Contract{
		Signals: names, Queries: names, Updates: names,
		SignalHandlers: handlers, QueryHandlers: handlers, UpdateHandlers: handlers,
	}
}

// workerInput has the directives that concern only runs on workers.
func (s *script) workerInput(t *testing.T, turn *machine.Turn, d *datadriven.TestData, a args) (err error) {
	switch d.Cmd {
	case "start-on-worker":
		id := machine.Identity{RunID: fmt.Sprint("r", s.state.Runs+1), Queue: "q"}
		id.Pin = history.Pin{Build: a["build"], Fingerprint: a["fingerprint"]}
		if a.has("contract") {
			id.Contract = contract()
		}
		start := machine.Start{Type: "order", Arguments: a.payload("input", "[]"), Policy: abi.ReuseClosed}
		_, err = turn.Start(start, id)
	case "decide":
		err = decide(t, turn, a, d.Input)
	case "fail-task":
		turn.RetryDecision(a.failure(), turn.Decision.Tried+1)
	case "cannot-replay":
		turn.BlockDecision(a.failure())
	case "repair":
		var needed bool
		if needed, err = turn.Repair(a["run"]); err == nil && needed != turn.Changed() {
			t.Errorf("the repair reports %t, but does otherwise", needed)
		}
	case "expire-queued":
		key := machine.TaskKey{RunID: s.state.RunID, Kind: machine.RunActivity, Step: a.number("step")}
		turn.ExpireQueued(key, a.number("attempt"))
	case "query":
		err = machine.CheckQuery(turn.Run.Contract, a["name"], a.payload("input", "[]"))
	case "offer-message":
		if err = turn.CheckMessage(a.payload("input", "[]")); err == nil {
			err = turn.OfferMessage(a["stream"], a["id"], a.number("position"), a.payload("input", "[]"))
		}
	case "offer-cursor":
		turn.OfferCursor(a["stream"], a.number("through"))
	default:
		t.Fatalf("unknown directive %q", d.Cmd)
	}
	return err
}

// decide answers the open workflow task, as a worker that has seen the whole history or that up to `seen`.
func decide(t *testing.T, turn *machine.Turn, a args, commands string) error {
	if !turn.Decision.Open {
		t.Fatal("no workflow task is open")
	}
	answer := &machine.Answer{Seen: turn.LastSeq}
	if a.has("seen") {
		answer.Seen = a.number("seen")
	}
	if a.has("stream") {
		answer.Cursors = append(answer.Cursors, machine.CursorAdvanced(a["stream"], 0, a.number("through")))
	}
	for line := range strings.Lines(commands) {
		words := strings.Fields(line)
		answer.Commands = append(answer.Commands, workerCommandOf(t, words[0], parseArgs(words[1:])))
	}
	err := turn.CheckAnswer(answer)
	if err == nil {
		turn.Decide(answer)
	}
	return err
}

func workerCommandOf(t *testing.T, verb string, a args) (c machine.Command) {
	switch verb {
	case "timer":
		c.Type = history.TimerScheduled
	case "await-condition":
		c.Type, c.Fields = history.ConditionWaitOpened, machine.With(nil, "condition_wait_occurrence_id", a["id"])
	case "await-signal":
		c.Type, c.Name = history.SignalWaitOpened, a["name"]
	case "finish-update":
		c.Type, c.ID, c.Payload = history.UpdateCompleted, a["id"], a.payload("result", "null")
	case "activity", "child":
		c.Event = commandOf(t, verb, a)
		c.Remote, c.Queue = verb == "activity", a["queue"]
		c.Retry = &history.Retry{QueueTimeoutMS: a.duration("queue-timeout").Milliseconds()}
		for text := range strings.FieldsFuncSeq(a["pauses"], isPlus) {
			pause, _ := time.ParseDuration(text)
			c.Retry.BackoffMS = append(c.Retry.BackoffMS, pause.Milliseconds())
		}
		if verb == "child" && a.has("max-attempts") {
			c.Policy = &abi.Policy{MaxAttempts: a.number("max-attempts")}
		}
	default:
		c.Event = commandOf(t, verb, a)
	}
	if a.has("for") {
		c.DelayMS = new(a.duration("for").Milliseconds())
	}
	c.Group, c.Position = a.number("group"), a.number("position")
	return c
}
