package machine

import (
	"errors"

	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/wasm/history"
)

// BlockedByLimit is the kind of block for code that went over a limit.
const BlockedByLimit = "limit"

// Reaction is the code's answer to one input.
type Reaction struct {
	Commands      []history.Event
	WakeAt        int64
	UnreadSignals int64
}

// NextInput returns the oldest event that the run's code has not been given.
func (t *Turn) NextInput() (history.Event, bool) {
	if len(t.undelivered) == 0 {
		return history.Event{}, false
	}
	next := t.undelivered[0]
	t.undelivered = t.undelivered[1:]
	return next, true
}

// React records the code's answer to the input with the given Seq: all of it,
// or none of it and the run is blocked.
func (t *Turn) React(input int64, r Reaction) {
	if err := t.checkCommands(r.Commands); err != nil {
		t.Block(history.Blocked{Kind: BlockedByLimit, Reason: err.Error(), Handled: input - 1})
		return
	}
	for _, command := range r.Commands {
		switch command.Type {
		case history.ActivityScheduled:
			t.scheduleActivity(command)
		case history.StepCancelRequested:
			t.cancelActivity(command)
		default:
			t.close(command)
		}
	}
	if t.Open {
		t.UnreadSignals = r.UnreadSignals
		t.setWakeAt(r.WakeAt)
	}
}

// Block stops giving inputs to the run's code. They are still recorded, and
// activities that were scheduled go on.
func (t *Turn) Block(why history.Blocked) {
	t.setWakeAt(0)
	t.record(history.Event{Type: history.WorkflowBlocked, Blocked: &why})
}

func (t *Turn) checkCommands(commands []history.Event) error {
	var bytes int64
	open := t.Run.OpenSteps()
	for i := range commands {
		command := &commands[i]
		if err := t.checkCommand(command); err != nil {
			return err
		}
		bytes += command.Size()
		if command.Type == history.ActivityScheduled {
			open++
		}
	}
	if open > t.limits.OpenSteps {
		return t.limits.Over(&t.limits.OpenSteps, problem.Backlog, "the run would have %d open steps", open)
	}
	// A run whose history is full may still end.
	if len(commands) == 1 && commands[0].Type.Closes() {
		return nil
	}
	return t.checkRoom(int64(len(commands)), bytes)
}

func (t *Turn) checkCommand(command *history.Event) error {
	switch command.Type {
	case history.ActivityScheduled:
		return errors.Join(
			t.limits.CheckName("an activity's name", command.Name),
			t.limits.CheckOptionalName("an activity's queue", command.Queue),
			t.limits.CheckArguments("an activity's input", command.Payload.Data))
	case history.WorkflowFailed:
		return t.limits.CheckError("the workflow's error", command.Error)
	default:
		return t.limits.CheckValue("the workflow's result", command.Payload.Data)
	}
}
