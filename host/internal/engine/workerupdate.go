package engine

import (
	"context"
	"slices"
	"strconv"

	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/host/internal/rows"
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
	// answer is the validator's, on the run that validatedOn names.
	answer      *rows.CallAnswer
	validatedOn string
}

// number is the Step of the update's validation task, so that repeats of the request share it.
func (u *workerUpdate) number() int64 {
	number, _ := strconv.ParseInt(rows.Digest(u.RequestID)[:15], 16, 64)
	return number
}

// admit records the update, or its rejection.
func (u *workerUpdate) admit(t *Turn) (acceptedUpdate, error) {
	contract, err := t.contract()
	if err != nil {
		return acceptedUpdate{}, err
	}
	if err := machine.CheckUpdate(contract, u.name, u.arguments); err != nil {
		return acceptedUpdate{}, err
	}
	if contract == nil || contract.Validators == nil {
		return acceptedUpdate{}, validationFailure(problem.New(problem.NoValidatorContract,
			"no worker has said which updates of %q have validators: it must register them in workflow_command_contracts", t.Machine.Run.Type))
	}
	id := machine.TaskKey{RunID: t.Machine.RunID, Kind: machine.Validate, Step: u.number()}.WireID()
	accepted, update := acceptedUpdate{Receipt: rows.Receipt{RunID: t.Machine.RunID, CommandID: id}}, machine.Update{ID: id, Name: u.name, Arguments: u.arguments}
	switch {
	case !slices.Contains(contract.Validators, u.name):
	case u.anonymous:
		return acceptedUpdate{}, validationFailure(problem.New(problem.ValidationNeedsID, "update %q has a validator, so it needs a request_id", u.name))
	case u.validatedOn != t.Machine.RunID:
		return acceptedUpdate{}, errUnvalidated
	case u.answer.Failure != nil:
		accepted.Rejection = u.answer
		if u.answer.Reason == problem.UpdateRejected {
			t.Machine.RejectUpdate(update, u.answer.Failure)
		}
		return accepted, nil
	}
	t.Machine.AcceptUpdate(update, u.arguments)
	return accepted, nil
}

// contract is the run's own, or for one that started before any worker did, that of a worker which can take it.
func (t *Turn) contract() (*history.Contract, error) {
	if t.Machine.Run.Contract != nil {
		return t.Machine.Run.Contract, nil
	}
	workers, err := t.actor.engine.Roster.Live(t.ctx, t.Machine.Namespace, t.Machine.Now())
	for _, w := range workers {
		if w.Serves(t.Machine.Run.RouteOf(machine.Query)) {
			return w.Contracts[t.Machine.Run.Type], nil
		}
	}
	return nil, err
}

func (u *workerUpdate) validate(ctx context.Context, e *Engine) (err error) {
	u.validatedOn, u.answer, err = e.Workers.Validate(ctx, u.Target, u.number(), u.name, u.arguments)
	return asValidationFailure(err)
}

// explainConflict gives the refusal of a reused request ID the name that it has for a validated update.
func (u *workerUpdate) explainConflict(ctx context.Context, e *Engine, conflict error) error {
	hasValidator, _ := Submit(ctx, e, u.Address, Needs{}, func(t *Turn) (bool, error) {
		m := t.Machine
		isTarget := m.Run != nil && (u.RunID == "" || u.RunID == m.RunID)
		return isTarget && m.Run.Contract != nil && slices.Contains(m.Run.Contract.Validators, u.name), nil
	})
	if hasValidator {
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
