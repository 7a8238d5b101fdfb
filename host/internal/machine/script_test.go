package machine_test

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/cockroachdb/datadriven"

	"github.com/reprise-engine/reprise/host/internal/limits"
	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/wasm/abi"
	"github.com/reprise-engine/reprise/wasm/history"
)

// Each directive of a script is one turn. The lines under it are what the run's code answers to the
// first input, or under `decide`, what its worker answers. `go test -rewrite` writes the output.
func TestScripts(t *testing.T) {
	datadriven.Walk(t, "testdata", func(t *testing.T, path string) {
		defaults, err := limits.Limits{}.Resolve()
		if err != nil {
			t.Fatal(err)
		}
		s := &script{state: machine.State{Namespace: "default", ID: "w"}, limits: defaults, now: epoch, attempts: map[int64]*machine.Attempt{}}
		datadriven.RunTest(t, path, s.run)
	})
}

const epoch = int64(1_000_000_000_000_000)

type script struct {
	state  machine.State
	limits limits.Limits
	now    int64
	steps  int64
	stored []history.Event
	// attempts holds the last that was queued for each step.
	attempts map[int64]*machine.Attempt
}

type args map[string]string

func parseArgs(words []string) args {
	parsed := args{}
	for _, word := range words {
		key, value, _ := strings.Cut(word, "=")
		parsed[key] = value
	}
	return parsed
}

func (a args) has(key string) bool { _, ok := a[key]; return ok }

func (a args) number(key string) int64 {
	n, _ := strconv.ParseInt(a[key], 10, 64)
	return n
}

func (a args) duration(key string) time.Duration {
	d, _ := time.ParseDuration(a[key])
	return d
}

func (a args) payload(key, fallback string) history.Payload {
	if a.has(key) {
		fallback = a[key]
	} else if a.has(key + "-bytes") {
		fallback = strings.Repeat("1", int(a.number(key+"-bytes")))
	}
	return history.JSONPayload([]byte(fallback))
}

func (a args) failure() *abi.Error {
	if !a.has("error") {
		return nil
	}
	return &abi.Error{Message: a["error"], Type: a["type"], NonRetryable: a.has("non-retryable")}
}

func (s *script) run(t *testing.T, d *datadriven.TestData) string {
	var words []string
	for _, arg := range d.CmdArgs {
		words = append(words, arg.String())
	}
	a := parseArgs(words)
	s.now += a.duration("after").Microseconds()
	if d.Cmd == "limit" {
		for _, setting := range s.limits.Settings() {
			if a.has(setting.Name) {
				*setting.Value = a.number(setting.Name)
			}
		}
		return ""
	}
	turn := s.state.Begin(s.now, &s.limits)
	var out strings.Builder
	if err := s.input(t, turn, d, a); err != nil {
		fmt.Fprintf(&out, "refused %s: %v\n", problem.ReasonOf(err), err)
	}
	for answer := d.Input; ; answer = "" {
		input, waiting := turn.NextInput()
		if !waiting {
			break
		}
		if input.Early {
			fmt.Fprintf(&out, "early signal %s\n", input.Name)
		}
		s.react(t, turn, &input, answer)
	}
	turn.Dispatch()
	effects := turn.Effects()
	s.checkReload(t, &effects)
	if a.has("last-events") {
		effects.Events = effects.Events[len(effects.Events)-int(a.number("last-events")):]
	}
	printEffects(&out, &effects)
	if out.Len() == 0 {
		return "nothing\n"
	}
	return out.String()
}

func (s *script) input(t *testing.T, turn *machine.Turn, d *datadriven.TestData, a args) error {
	key := machine.TaskKey{RunID: s.state.RunID, Kind: machine.TaskKind(a["kind"]), Step: a.number("step")}
	if a.has("run") {
		key.RunID = a["run"]
	}
	switch d.Cmd {
	case "start":
		_, err := turn.Start(machine.Start{
			Type: "order", Arguments: a.payload("input", "[]"), Policy: abi.DuplicatePolicy(a["policy"]),
			Lineage: history.Lineage{RunTimeoutMS: a.duration("run-timeout").Milliseconds(), ExecutionTimeoutMS: a.duration("execution-timeout").Milliseconds()},
		}, machine.Identity{Module: "m", RunID: fmt.Sprint("r", s.state.Runs+1)})
		return err
	case "signal":
		turn.WakeIfDue()
		return turn.Signal(machine.Signal{RunID: a["run"], Name: a["name"], Arguments: a.payload("input", "[]")})
	case "terminate":
		return turn.Terminate(a["run"], a["reason"])
	case "cancel":
		return turn.Cancel(a["run"], a["reason"])
	case "update":
		if err := turn.CheckUpdate("", a.payload("input", "[]")); err != nil {
			return err
		}
		if err := machine.CheckUpdate(turn.Run.Contract, a["name"], a.payload("input", "[]")); err != nil {
			return err
		}
		turn.AcceptUpdate(machine.Update{ID: a["id"], Name: a["name"]}, a.payload("input", "[]"))
	case "outcome":
		step := history.StepRef{WorkflowID: "w", RunID: key.RunID, Step: key.Step}
		outcome := history.Event{Type: history.Type(a["event"]), Error: a.failure()}
		turn.TakeOutcome(&machine.Delivery{Step: step, Event: outcome})
	case "message":
		turn.NoteMessage(a["stream"])
	case "finish":
		key.Kind = machine.RunActivity
		turn.FinishAttempt(key, a.number("attempt"), machine.Outcome{Result: a.payload("result", "null"), Error: a.failure()})
	case "keep-failing":
		key.Kind = machine.RunActivity
		for attempt := int64(1); attempt <= a.number("attempts"); attempt++ {
			turn.FinishAttempt(key, attempt, machine.Outcome{Error: a.failure()})
		}
	case "fire":
		turn.Fire(key)
	default:
		return s.workerInput(t, turn, d, a)
	}
	return nil
}

func (s *script) react(t *testing.T, turn *machine.Turn, input *history.Event, answer string) {
	if input.Type == history.WorkflowStarted {
		s.steps = 0
	}
	reaction := machine.Reaction{WakeAt: s.state.WakeAt, Backlog: s.state.Backlog}
	for line := range strings.Lines(answer) {
		words := strings.Fields(line)
		a := parseArgs(words[1:])
		switch words[0] {
		case "sleep":
			reaction.WakeAt = s.now + a.duration("for").Microseconds()
		case "stay-awake":
			reaction.WakeAt = 0
		case "unread":
			reaction.Backlog = abi.Backlog{Signals: a.number("signals"), Bytes: a.number("bytes")}
			reaction.Backlog.Listening = strings.FieldsFunc(a["listening"], isPlus)
			if a.has("of") {
				reaction.Backlog.Unread = map[string]int64{}
			}
			for name := range strings.FieldsFuncSeq(a["of"], isPlus) {
				reaction.Backlog.Unread[name]++
			}
		case "panic":
			turn.Block(history.Blocked{Kind: "panic", Reason: "boom", Handled: input.Seq - 1})
			return
		default:
			command := commandOf(t, words[0], a)
			command.Cause = input.Seq
			if command.Type.TakesStep() {
				s.steps++
				command.Step = s.steps
			}
			reaction.Commands = append(reaction.Commands, command)
		}
	}
	turn.React(input, reaction)
	if last := len(reaction.Commands) - 1; turn.Run.ContinuedTo != "" {
		turn.Continue(&reaction.Commands[last], machine.Identity{Module: "m", RunID: turn.Run.ContinuedTo})
	}
}

func isPlus(r rune) bool { return r == '+' }

func commandOf(t *testing.T, verb string, a args) history.Event {
	switch verb {
	case "activity":
		return history.Event{Type: history.ActivityScheduled, Name: a["name"], Payload: a.payload("input", "[]"), Policy: &abi.Policy{
			MaxAttempts: a.number("max-attempts"), TotalTimeoutMS: a.duration("total-timeout").Milliseconds(),
			FirstBackoffMS: a.duration("first").Milliseconds(), LongestBackoffMS: a.duration("longest").Milliseconds(),
			NonRetryableTypes: slices.Collect(strings.FieldsSeq(a["never-retry"])),
		}}
	case "cancel":
		return history.Event{Type: history.StepCancelRequested, Step: a.number("step")}
	case "child":
		return history.Event{Type: history.ChildWorkflowScheduled, Name: "item", Target: a["id"], Payload: a.payload("input", "[]"),
			Child: &abi.ChildPolicy{ParentClose: abi.ParentClosePolicy(a["on-close"])}}
	case "send":
		return history.Event{Type: history.MessageSent, Name: a["stream"], Target: a["to"], Repeat: a.has("repeat"),
			Message: &abi.Message{Envelope: abi.Envelope{Stream: a["stream"]}}}
	case "receive":
		return history.Event{Type: history.MessagesReceived, Name: a["stream"], Count: a.number("found")}
	case "finish-update":
		return history.Event{Type: history.UpdateCompleted, Update: a.number("update"), Payload: a.payload("result", "null")}
	case "continue":
		command := history.Event{Type: history.WorkflowContinuedAsNew, TargetRun: a["as"], Payload: a.payload("input", "[]")}
		for name := range strings.FieldsFuncSeq(a["unread"], isPlus) {
			command.Unread = append(command.Unread, abi.UnreadSignal{Name: name, Arguments: []byte("[]")})
		}
		return command
	case "cancelled":
		return history.Event{Type: history.WorkflowCancelled}
	case "complete":
		return history.Event{Type: history.WorkflowCompleted, Payload: a.payload("result", "null")}
	case "fail":
		return history.Event{Type: history.WorkflowFailed, Error: a.failure()}
	}
	t.Fatalf("unknown command %q", verb)
	return history.Event{}
}

// checkReload holds the state against what its stored history adds up to.
func (s *script) checkReload(t *testing.T, effects *machine.Effects) {
	for _, task := range effects.Tasks {
		if task.Attempt != nil {
			s.attempts[task.Step] = task.Attempt
		}
	}
	for _, e := range effects.Events {
		data, err := e.Encode()
		if err != nil {
			t.Fatal(err)
		}
		decoded, err := history.Decode(e.RunID, e.Seq, data)
		if err != nil {
			t.Fatal(err)
		}
		s.stored = append(s.stored, decoded)
	}
	if s.state.Run == nil {
		return
	}
	reloaded := &machine.Run{}
	for i := range s.stored {
		if s.stored[i].RunID == s.state.RunID {
			reloaded.Apply(&s.stored[i])
		}
	}
	for step, attempt := range s.attempts {
		if s.state.RetriesLeftOut {
			reloaded.CatchUp(step, attempt)
		}
	}
	if !reflect.DeepEqual(reloaded, s.state.Run) {
		t.Fatalf("the history adds up to\n%+v\nbut the state is\n%+v", reloaded, s.state.Run)
	}
}

func printEffects(out *strings.Builder, effects *machine.Effects) {
	at := func(micros int64) time.Duration { return time.Duration(micros-epoch) * time.Microsecond }
	field := func(name string, value any) {
		if !reflect.ValueOf(value).IsZero() {
			fmt.Fprintf(out, " %s=%v", name, value)
		}
	}
	for _, e := range effects.Events {
		fmt.Fprintf(out, "event %s/%d %s", e.RunID, e.Seq, e.Type)
		field("step", e.Step)
		field("name", e.Name)
		field("attempt", e.Attempt)
		field("payload", string(e.Payload.Data))
		field("reason", e.Reason)
		field("near-limit", e.NearLimit)
		field("timeout", string(e.Fields["timeout_kind"]))
		if e.Error != nil {
			fmt.Fprintf(out, " error=%q", e.Error.Message)
		}
		if e.Blocked != nil {
			fmt.Fprintf(out, " handled=%d reason=%q", e.Blocked.Handled, e.Blocked.Reason)
		}
		out.WriteString("\n")
	}
	for _, run := range effects.Runs {
		fmt.Fprintf(out, "run %s %s\n", run.RunID, run.Status)
	}
	for _, update := range effects.Updates {
		fmt.Fprintf(out, "update %s", update.ID)
		field("result", string(update.Result.Data))
		field("error", update.Error)
		out.WriteString("\n")
	}
	for _, task := range effects.Tasks {
		if task.Remove {
			fmt.Fprintf(out, "remove %s/%s\n", task.RunID, task.ID())
			continue
		}
		fmt.Fprintf(out, "task %s/%s due=%s", task.RunID, task.ID(), at(task.DueAt))
		if task.Delivery != nil {
			fmt.Fprintf(out, " to=%s position=%d", task.WorkflowID, task.Delivery.Position)
		}
		if task.Route != nil {
			field("queue", task.Route.Queue)
			field("build", task.Route.Build)
			field("fingerprint", task.Route.Fingerprint)
		}
		field("update", task.Update)
		field("tries", task.Tries)
		if task.Attempt != nil {
			fmt.Fprintf(out, " attempt=%d key=%s", task.Attempt.Number, task.Key())
		}
		out.WriteString("\n")
	}
}
