package machine

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/wasm/abi"
	"github.com/reprise-engine/reprise/wasm/history"
)

// Answer is a worker's reply to a workflow task.
type Answer struct {
	// Seen is the last event that the worker was shown.
	Seen     int64
	Commands []Command
	// Cursors are the MessageCursorAdvanced events that come with the commands.
	Cursors []history.Event
	// Streams are those on which the code now waits for a message.
	Streams []string
	// Unseen are the signals after Seen, which a run that continues as new hands on.
	Unseen []history.Event
}

// Command is the event that a worker asks for, still without its step.
type Command struct {
	history.Event
	// DelayMS is the length of a timer or the time-out of a wait, if there is one.
	DelayMS *int64
	// Position is the step that the worker expects a member of a parallel group to take.
	Position int64
}

// CheckAnswer refuses an answer that Decide could not record whole.
func (t *Turn) CheckAnswer(a *Answer) error {
	var bytes int64
	open, attributes := t.Run.OpenSteps(), t.Run.SearchAttributes
	finished := map[string]bool{}
	for i := range a.Commands {
		switch c := &a.Commands[i]; {
		case c.Type.Closes() && i < len(a.Commands)-1:
			return problem.Field("commands", "go on after the one that closes the run")
		case c.Type == history.UpdateCompleted:
			if t.updateSeq(c.ID) == 0 || finished[c.ID] {
				return problem.Field("commands", "finish the update %q, which is not open", c.ID)
			}
			finished[c.ID] = true
		case c.Type == history.SearchAttributesUpserted:
			attributes = mergeAttributes(attributes, c.Payload.Data)
			if err := t.limits.CheckAttributes("the run's search attributes", attributes); err != nil {
				return err
			}
		case opensStep(c.Type) && (c.Position == 0 || c.Position > t.Run.LastStep):
			open++
		}
		bytes += a.Commands[i].Size()
	}
	switch l := t.limits; {
	case bytes > l.CommandBytes:
		return l.Over(&l.CommandBytes, problem.TooLarge, "the task has %d bytes of commands", bytes)
	case open > l.OpenSteps:
		return l.Over(&l.OpenSteps, problem.TooLarge, "the run would have %d open steps", open)
	case len(a.Commands) == 0 || (len(a.Commands) == 1 && a.Commands[0].Type.Closes()):
		return nil
	}
	return t.checkRoom(int64(len(a.Commands)), bytes)
}

// Decide records an answer to the open task that has passed CheckAnswer.
func (t *Turn) Decide(a *Answer) {
	movesOn := slices.ContainsFunc(a.Commands, func(c Command) bool { return c.Type != history.UpdateCompleted })
	if d := &t.Decision; movesOn || d.Update == "" {
		if d.Offered, d.Oldest = 0, a.Seen+1; d.Newest <= a.Seen {
			d.Oldest, d.Newest, t.Backlog.Signals = 0, 0, 0
		}
		t.Backlog.Signals = min(t.Backlog.Signals, t.Run.Seq-a.Seen)
	}
	t.closeDecision()
	commands := t.withoutResent(a)

	t.seen = a.Seen
	if movesOn {
		t.satisfyWait()
		t.awaitStreams(a.Streams)
	}
	for _, cursor := range a.Cursors {
		t.record(cursor)
	}
	for i := range commands {
		t.applyWorkerCommand(&commands[i])
	}
	t.unseenSignals = a.Unseen
	if t.Open && len(commands) > 0 && movesOn && t.Run.openSteps == 0 {
		// The commands were all over at once, and the code has yet to go on from them.
		t.wakeWorker()
	}
	t.seen, t.lastWait = 0, Step{}
	t.endOverdueWait()
}

// withoutResent drops the commands that repeat steps which were pending in the
// history that the worker saw. Some SDKs send those whenever they are woken.
func (t *Turn) withoutResent(a *Answer) []Command {
	type content struct {
		kind      history.Type
		name      string
		arguments [sha256.Size]byte
	}
	pending, ungrouped := t.Run.pendingBatches(a.Seen), map[content]int{}
	for _, step := range t.Run.Steps {
		if pending[step.batch] && step.Group == 0 && !opensWait(step.Type) {
			ungrouped[content{step.Type, step.Name, step.arguments}]++
		}
	}
	return slices.DeleteFunc(slices.Clone(a.Commands), func(c Command) bool {
		if c.Position != 0 {
			step := t.Run.Steps[c.Position]
			return step.Type == c.Type && step.Name == c.Name && step.Group == c.Group
		}
		if len(ungrouped) == 0 {
			return false
		}
		key := content{c.Type, c.Name, sha256.Sum256(c.Payload.Data)}
		ungrouped[key]--
		return ungrouped[key] >= 0
	})
}

func (t *Turn) applyWorkerCommand(c *Command) {
	command := c.Event
	if command.Type != history.UpdateCompleted && !command.Type.Closes() {
		command.Step = t.Run.LastStep + 1
	}
	stepID := fmt.Sprintf("%s-%d", t.RunID, command.Step)
	switch command.Type {
	case history.ActivityScheduled:
		command.Fields = With(command.Fields, "activity_execution_id", stepID)
	case history.ChildWorkflowScheduled:
		command.Target, command.Queue = stepID, cmp.Or(command.Queue, t.Run.Queue)
	case history.TimerScheduled:
		command.Fields = With(command.Fields, "timer_id", stepID)
		t.startTimer(command, *c.DelayMS)
		return
	case history.ConditionWaitOpened, history.SignalWaitOpened:
		t.openWait(command, stepID, c.DelayMS)
		return
	case history.UpdateCompleted:
		command.Update = t.updateSeq(command.ID)
		update := t.Run.Updates[command.Update]
		command.Name = update.Name
		t.record(history.Event{Type: history.UpdateApplied, ID: update.ID, Name: update.Name, Payload: update.Arguments})
	}
	t.applyCommand(command)
}

func (t *Turn) updateSeq(id string) int64 {
	for seq, update := range t.Run.Updates {
		if update.ID == id {
			return seq
		}
	}
	return 0
}

func (t *Turn) awaitStreams(names []string) {
	var streams map[string]int64
	for _, name := range names[:min(len(names), abi.MaxReported)] {
		since, awaited := t.Decision.Streams[name]
		if !awaited {
			since = t.now
		}
		set(&streams, name, since)
	}
	t.Decision.Streams = streams
}
