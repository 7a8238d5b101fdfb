package machine

import (
	"errors"

	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/wasm/abi"
	"github.com/reprise-engine/reprise/wasm/history"
)

// BlockedByLimit is the kind of block for code that went over a limit.
const BlockedByLimit = "limit"

// BlockedByDamage is the kind of block for a run that has a damaged row.
const BlockedByDamage = "damaged"

// Reaction is the code's answer to one input.
type Reaction struct {
	Commands []history.Event
	WakeAt   int64
	Backlog  abi.Backlog
}

// NextInput returns the oldest event that the run's code has not been given.
func (t *Turn) NextInput() (history.Event, bool) {
	if len(t.unhandled) == 0 {
		return history.Event{}, false
	}
	next := t.unhandled[0]
	t.unhandled = t.unhandled[1:]
	return next, true
}

// React records the code's answer to an input: all of it, or none of it and
// the run is blocked.
func (t *Turn) React(input *history.Event, r Reaction) {
	if err := t.CheckCommands(r.Commands); err != nil {
		t.BlockAt(input, history.Blocked{Kind: BlockedByLimit, Reason: err.Error()})
		return
	}
	for _, command := range r.Commands {
		t.applyCommand(command)
	}
	t.setBacklog(r.Backlog)
	if t.Open {
		t.setWakeAt(r.WakeAt)
	}
}

func (t *Turn) applyCommand(command history.Event) {
	switch command.Type {
	case history.ActivityScheduled:
		t.scheduleActivity(command)
	case history.ChildWorkflowScheduled, history.SignalSent:
		t.record(command)
		t.Issue(t.Run.Calls[command.Step], command)
	case history.MessageSent:
		t.sendMessage(command)
	case history.StepCancelRequested:
		t.cancelStep(command)
	case history.UpdateCompleted:
		t.finishUpdate(command)
	default:
		if command.Type.Closes() {
			t.close(command)
		} else {
			t.record(command)
		}
	}
}

func (t *Turn) cancelStep(command history.Event) {
	activity, isActivity := t.Run.Activities[command.Step]
	call := t.Run.Calls[command.Step]
	t.record(command)
	if isActivity && !activity.CancelRequested {
		t.stopActivity(activity)
	} else if call.IsChild() {
		t.stopChild(call, history.CancelRequested, "the parent cancelled it")
	}
}

// BlockAt is Block for code that could not handle an input.
func (t *Turn) BlockAt(input *history.Event, why history.Blocked) {
	why.Handled = input.Seq - 1
	if input.Early {
		why.Handled = t.Run.StartSeq - 1
	}
	t.Block(why)
}

// Block stops giving inputs to the run's code. They are still recorded, and
// activities that were scheduled go on.
func (t *Turn) Block(why history.Blocked) {
	t.setWakeAt(0)
	t.record(history.Event{Type: history.WorkflowBlocked, Blocked: &why})
}

// BlockDamaged blocks a run that has a damaged row. It does nothing unless the run is running.
func (t *Turn) BlockDamaged(reason string) {
	if !t.Open || t.Run.Status != Running {
		return
	}
	why := history.Blocked{Kind: BlockedByDamage, Reason: reason, Handled: t.Run.Seq}
	if t.Run.OnWorker() {
		why.Handled = max(t.Decision.Oldest-1, 0)
		t.closeDecision()
	}
	t.Block(why)
}

// CheckCommands returns the limit that an answer goes over, if any.
func (t *Turn) CheckCommands(commands []history.Event) error {
	var bytes int64
	open, attributes := t.Run.OpenSteps(), t.Run.SearchAttributes
	for i := range commands {
		command := &commands[i]
		if err := t.checkCommand(command); err != nil {
			return err
		}
		if bytes += command.Size(); command.Type == history.SearchAttributesUpserted {
			attributes = mergeAttributes(attributes, command.Payload.Data)
			if err := t.limits.CheckAttributes("the run's search attributes", attributes); err != nil {
				return err
			}
		}
		if kind := command.Type; kind == history.ActivityScheduled || kind == history.ChildWorkflowScheduled || kind == history.SignalSent {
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
	l, of := t.limits, " of "+string(command.Type)
	err := errors.Join(
		l.CheckOptionalName("the name"+of, command.Name), l.CheckOptionalName("the target"+of, command.Target),
		l.CheckOptionalName("the queue"+of, command.Queue))
	switch {
	case err != nil || command.Type.ReadsInbox():
		return err
	case command.Message != nil:
		return errors.Join(l.CheckEnvelope(&command.Message.Envelope), l.CheckValue("the message", command.Payload.Data))
	case command.Error != nil:
		return errors.Join(l.CheckError("the error"+of, command.Error), l.CheckValue("the result"+of, command.Payload.Data))
	case command.Type.HasEffect() || command.Type == history.WorkflowContinuedAsNew:
		return errors.Join(l.CheckArguments("the input"+of, command.Payload.Data), t.checkUnread(command.Unread))
	default:
		return l.CheckValue("the result"+of, command.Payload.Data)
	}
}

// checkUnread applies the limits to the signals that a run hands on, since its code could have made them up.
func (t *Turn) checkUnread(signals []abi.UnreadSignal) error {
	l := t.limits
	if count := int64(len(signals)); count > l.HistoryEvents {
		return l.Over(&l.HistoryEvents, problem.HistoryFull, "the run hands on %d signals", count)
	}
	for _, signal := range signals {
		if err := errors.Join(l.CheckName("the name of an unread signal", signal.Name), l.CheckArguments("the input of an unread signal", signal.Arguments)); err != nil {
			return err
		}
	}
	return nil
}
