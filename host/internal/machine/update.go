package machine

import (
	"fmt"

	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/wasm/abi"
	"github.com/reprise-engine/reprise/wasm/history"
)

// Update names one call of an update handler.
type Update struct {
	ID   string
	Name string
	// Arguments are kept for a run on a worker, which records them again when it applies the update.
	Arguments history.Payload
}

// UpdateOutcome is how an update ended. Error is nil if it has a Result.
type UpdateOutcome struct {
	ID     string
	Result history.Payload
	Error  *abi.Error
	// Reopened withdraws an outcome, since a redrive runs the handler on.
	Reopened bool
}

// CheckUpdate refuses an update that the run could not take, whatever its validator says.
func (t *Turn) CheckUpdate(runID string, arguments history.Payload) error {
	if err := t.RequireOpen(runID); err != nil {
		return err
	}
	if t.Run.Status == Blocked {
		return problem.New(problem.RunBlocked, "workflow %q is blocked, so it cannot take an update: %s", t.ID, t.Run.Blocked.Reason)
	}
	if !t.Run.OnWorker() {
		if err := CheckOneArgument(problem.InvalidUpdateInput, arguments); err != nil {
			return err
		}
	}
	if open := t.Run.OpenSteps(); open >= t.limits.OpenSteps {
		return t.limits.Over(&t.limits.OpenSteps, problem.Backlog, "the run has %d open steps and updates", open)
	}
	return t.checkRoom(2, int64(len(arguments.Data)))
}

// AcceptUpdate records an update that has passed CheckUpdate and its validator.
func (t *Turn) AcceptUpdate(u Update, arguments history.Payload) {
	t.record(history.Event{Type: history.UpdateAccepted, ID: u.ID, Name: u.Name, Payload: arguments})
}

func (t *Turn) finishUpdate(command history.Event) {
	if update, awaited := t.Run.Updates[command.Update]; awaited {
		command.ID = update.ID
		t.updates = append(t.updates, UpdateOutcome{ID: update.ID, Result: command.Payload, Error: command.Error})
	}
	t.record(command)
}

func (t *Turn) abandonUpdates(status Status) {
	for _, update := range InOrder(t.Run.Updates) {
		message := fmt.Sprintf("the run ended (%s) before update %q had finished", status, update.Name)
		if status == Failed {
			message += "; a redrive may still finish it, which a repeat of its ID would show"
		}
		t.updates = append(t.updates, UpdateOutcome{ID: update.ID, Error: &abi.Error{Type: abi.ErrorClosed, Message: message}})
	}
}

// RejectUpdate records that a worker's validator has turned an update down.
func (t *Turn) RejectUpdate(u Update, why *abi.Error) {
	t.record(history.Event{Type: history.UpdateRejected, ID: u.ID, Name: u.Name, Payload: u.Arguments, Error: storable(why)})
}
