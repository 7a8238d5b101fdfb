package engine

import (
	"context"
	"slices"
	"strconv"

	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/host/internal/storage"
	"github.com/reprise-engine/reprise/wasm/history"
)

// errUnvalidated sends an update out of its turn, to be shown to a worker first.
var errUnvalidated = problem.New(problem.ValidationNotClaimed, "the update has yet to be validated")

// workerUpdate is an update on its way to a run on a worker.
type workerUpdate struct {
	Target
	name      string
	arguments history.Payload
	// anonymous means that the caller gave no request ID.
	anonymous bool
	// verdict is the validator's, on the run that validatedOn names.
	verdict     *Verdict
	validatedOn string
}

// number is the Step of the update's validation task, so that repeats of the request share it.
func (u *workerUpdate) number() int64 {
	number, _ := strconv.ParseInt(storage.Digest(u.RequestID)[:15], 16, 64)
	return number
}

// admit records the update, or its rejection.
func (u *workerUpdate) admit(t *turn) (Accepted, error) {
	contract, err := t.contract()
	if err != nil {
		return Accepted{}, err
	}
	if err := machine.CheckUpdate(contract, u.name, u.arguments); err != nil {
		return Accepted{}, err
	}
	if contract == nil || contract.Validators == nil {
		return Accepted{}, validationFailure(problem.New(problem.NoValidatorContract,
			"no worker has said which updates of %q have validators: it must register them in workflow_command_contracts", t.Run.Type))
	}
	id := wireID(&machine.Task{TaskKey: machine.TaskKey{RunID: t.RunID, Kind: machine.Validate, Step: u.number()}})
	accepted, update := Accepted{RunID: t.RunID, CommandID: id}, machine.Update{ID: id, Name: u.name, Arguments: u.arguments}
	switch {
	case !slices.Contains(contract.Validators, u.name):
	case u.anonymous:
		return Accepted{}, validationFailure(problem.New(problem.ValidationNeedsID, "update %q has a validator, so it needs a request_id", u.name))
	case u.validatedOn != t.RunID:
		return Accepted{}, errUnvalidated
	case u.verdict.Failure != nil:
		if accepted.Rejection = u.verdict; u.verdict.Reason == problem.UpdateRejected {
			t.RejectUpdate(update, u.verdict.Failure)
		}
		return accepted, nil
	}
	t.AcceptUpdate(update, u.arguments)
	return accepted, nil
}

// contract is the run's own, or for one that started before any worker did, that of a worker which can take it.
func (t *turn) contract() (*history.Contract, error) {
	if t.Run.Contract != nil {
		return t.Run.Contract, nil
	}
	workers, err := t.actor.engine.roster.Live(t.ctx, t.Namespace, t.Now())
	for _, w := range workers {
		if w.Serves(t.Run.RouteOf(machine.Query)) {
			return w.Contracts[t.Run.Type], nil
		}
	}
	return nil, err
}

func (u *workerUpdate) validate(ctx context.Context, e *Engine) error {
	// An update that was accepted earlier changes nothing until its task has run.
	s, err := e.standingOf(ctx, u.Target, func(t *turn) bool { return len(t.Run.Updates) == 0 })
	if err != nil || !s.OnWorker() {
		return err
	}
	asked := s.inquiry(u.Namespace, machine.Validate, u.number(), u.name, u.arguments)
	asked.Route.Update, u.validatedOn = u.name, s.RunID
	u.verdict, err = e.ask(ctx, asked, validationWait, true)
	return asValidationFailure(err)
}

// explainConflict gives the refusal of a reused request ID the name that it has for a validated update.
func (u *workerUpdate) explainConflict(ctx context.Context, e *Engine, conflict error) error {
	s, err := e.standingOf(ctx, u.Target, func(*turn) bool { return true })
	if err == nil && s.contract != nil && slices.Contains(s.contract.Validators, u.name) {
		return asValidationFailure(conflict)
	}
	return conflict
}

func asValidationFailure(err error) error {
	if !problem.IsRefusal(err) {
		return err
	}
	refusal := *problem.Of(err)
	if refusal.Reason == problem.RequestIDConflict {
		refusal.Reason = problem.ValidationConflict
	}
	return validationFailure(&refusal)
}

func validationFailure(refusal *problem.Error) *problem.Error {
	if refusal.Reason == problem.UpdateRejected {
		return refusal
	}
	return refusal.With("outcome", "update_validation_failed").With("update_status", "rejected").With("rejection_reason", refusal.Reason)
}
