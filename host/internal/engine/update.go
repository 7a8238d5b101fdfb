package engine

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/planted"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/plugins/store"
	"github.com/reprise-engine/reprise/wasm/abi"
	"github.com/reprise-engine/reprise/wasm/history"
	"github.com/reprise-engine/reprise/wasm/payload"
)

// acceptedUpdate is an update's receipt. Its CommandID is the update's ID.
type acceptedUpdate struct {
	rows.Receipt
	// Rejection is set if what is committed is that a worker has turned the update down.
	Rejection *rows.CallAnswer `json:"rejection,omitempty"`
}

// UpdateState is how an accepted update stands.
type UpdateState struct {
	RunID string
	ID    string
	// Outcome is nil while the handler runs.
	Outcome *machine.UpdateOutcome
	// Blocked is set if the handler cannot go on.
	Blocked *history.Blocked
}

// Update validates an update and records it, unless its request's ID
// has been accepted before. Then it waits for up to wait for the outcome.
func (e *Engine) Update(ctx context.Context, to Target, name string, arguments history.Payload, wait time.Duration) (UpdateState, error) {
	accepted, err := e.acceptUpdate(ctx, to, name, arguments)
	if err != nil {
		return UpdateState{}, err
	}
	state := UpdateState{RunID: accepted.RunID, ID: accepted.CommandID}
	if accepted.Rejection != nil {
		refusal := validationFailure(accepted.Rejection.Refusal()).With("update_id", state.ID)
		refusal.RunID = state.RunID
		return state, refusal
	}
	err = e.Await(ctx, to.Address, wait, func(bool) (_ bool, err error) {
		if state.Outcome, err = e.UpdateOutcome(ctx, to.Address, state.ID); state.Outcome != nil || err != nil {
			return true, err
		}
		run, err := e.Store.Run(ctx, to.Address, state.RunID)
		state.Blocked = run.Blocked
		return state.Blocked != nil, err
	})
	return state, err
}

func (e *Engine) acceptUpdate(ctx context.Context, to Target, name string, arguments history.Payload) (acceptedUpdate, error) {
	u := &workerUpdate{Target: to, name: name, arguments: arguments, anonymous: to.RequestID == ""}
	if u.anonymous {
		u.RequestID = rows.NewID().String()
	}
	o := newOnce[acceptedUpdate](u.Target, "update", name, string(arguments.Data))
	for {
		accepted, err := o.submit(ctx, e, to, Needs{Code: true}, func(t *Turn) (acceptedUpdate, error) {
			if err := t.Machine.CheckUpdate(to.RunID, arguments); err != nil {
				return acceptedUpdate{}, err
			}
			if t.Machine.Run.OnWorker() {
				return u.admit(t)
			}
			if err := t.validate(name, arguments); err != nil {
				return acceptedUpdate{}, err
			}
			t.Machine.AcceptUpdate(machine.Update{ID: u.RequestID, Name: name}, arguments)
			return acceptedUpdate{Receipt: rows.Receipt{RunID: t.Machine.RunID, CommandID: u.RequestID}}, nil
		})
		if problem.ReasonOf(err) == problem.RequestIDConflict {
			return accepted, u.explainConflict(ctx, e, err)
		}
		if !errors.Is(err, errUnvalidated) {
			return accepted, err
		}
		if err := u.validate(ctx, e); err != nil {
			return accepted, err
		}
	}
}

func (t *Turn) validate(name string, arguments history.Payload) error {
	list, err := payload.JSON(arguments)
	if err != nil {
		return err
	}
	copied, err := t.copyGuest()
	if err != nil {
		return err
	}
	defer copied.Close()
	if planted.On(planted.ValidatorChangesRun) {
		copied = t.actor.guest
	}
	reasons := readReasons{unknown: problem.UnknownUpdate, invalid: problem.InvalidUpdateInput, rejected: problem.UpdateRejected}
	return reasons.of(copied.Inspect(t.ctx, abi.Event{Kind: abi.KindValidate, Name: name, Body: list}, t.readInbox))
}

type storedUpdate struct {
	Codec  history.Codec `json:"codec,omitempty"`
	Result []byte        `json:"result,omitempty"`
	Error  *abi.Error    `json:"error,omitempty"`
}

func updateRecord(at rows.Address, outcome machine.UpdateOutcome) (store.RecordWrite, error) {
	if outcome.Reopened {
		return rows.Delete(at.UpdateKey(outcome.ID)), nil
	}
	data, err := json.Marshal(storedUpdate{Codec: outcome.Result.Codec, Result: outcome.Result.Data, Error: outcome.Error})
	return rows.Put(at.UpdateKey(outcome.ID), store.Any, data), err
}

// UpdateOutcome reads how an accepted update ended. It is nil until then.
func (e *Engine) UpdateOutcome(ctx context.Context, at rows.Address, id string) (*machine.UpdateOutcome, error) {
	stored, version, err := rows.Load[storedUpdate](ctx, e.Store, at.Namespace, at.UpdateKey(id))
	if err != nil || version == store.Absent {
		return nil, err
	}
	return &machine.UpdateOutcome{ID: id, Result: history.Payload{Codec: stored.Codec, Data: stored.Result}, Error: stored.Error}, nil
}
