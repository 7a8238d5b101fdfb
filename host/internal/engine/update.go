package engine

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/host/internal/storage"
	"github.com/reprise-engine/reprise/plugins/store"
	"github.com/reprise-engine/reprise/wasm/abi"
	"github.com/reprise-engine/reprise/wasm/history"
	"github.com/reprise-engine/reprise/wasm/payload"
)

// An update's outcome is a record, so that a repeat finds it after the run has gone on or ended.
const kindUpdate = "update"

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
		refusal := validationFailure(accepted.Rejection.refusal()).With("update_id", state.ID)
		refusal.RunID = state.RunID
		return state, refusal
	}
	err = e.await(ctx, to.Address, wait, func(bool) (_ bool, err error) {
		if state.Outcome, err = e.readUpdate(ctx, to.Address, state.ID); state.Outcome != nil || err != nil {
			return true, err
		}
		run, err := e.readRun(ctx, to.Address, state.RunID)
		state.Blocked = run.Blocked
		return state.Blocked != nil, err
	})
	return state, err
}

func (e *Engine) acceptUpdate(ctx context.Context, to Target, name string, arguments history.Payload) (Accepted, error) {
	u := &workerUpdate{Target: to, name: name, arguments: arguments, anonymous: to.RequestID == ""}
	if u.anonymous {
		u.RequestID = storage.NewID().String()
	}
	o := newOnce(u.Target, "update", name, string(arguments.Data))
	for {
		accepted, err := e.command(ctx, to.Address, o, &request{needsGuest: true}, func(t *turn) (Accepted, error) {
			if err := t.CheckUpdate(to.RunID, arguments); err != nil {
				return Accepted{}, err
			}
			if t.Run.OnWorker() {
				return u.admit(t)
			}
			if err := t.validate(name, arguments); err != nil {
				return Accepted{}, err
			}
			t.AcceptUpdate(machine.Update{ID: u.RequestID, Name: name}, arguments)
			return Accepted{RunID: t.RunID, CommandID: u.RequestID}, nil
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

func (t *turn) validate(name string, arguments history.Payload) error {
	list, err := payload.JSON(arguments)
	if err != nil {
		return err
	}
	copied, err := t.copyGuest()
	if err != nil {
		return err
	}
	defer copied.Close()
	verdicts := verdicts{unknown: problem.UnknownUpdate, invalid: problem.InvalidUpdateInput, rejected: problem.UpdateRejected}
	return verdicts.of(copied.Inspect(t.ctx, abi.Event{Kind: abi.KindValidate, Name: name, Body: list}, t.readInbox))
}

type storedUpdate struct {
	Codec  history.Codec `json:"codec,omitempty"`
	Result []byte        `json:"result,omitempty"`
	Error  *abi.Error    `json:"error,omitempty"`
}

func updateKey(at Address, id string) store.RecordKey {
	return store.RecordKey{Kind: kindUpdate, Key: at.topic() + storage.Digest(id)}
}

func updateRecord(at Address, outcome machine.UpdateOutcome) (store.RecordWrite, error) {
	if outcome.Reopened {
		return storage.Delete(updateKey(at, outcome.ID)), nil
	}
	data, err := json.Marshal(storedUpdate{Codec: outcome.Result.Codec, Result: outcome.Result.Data, Error: outcome.Error})
	return storage.Put(updateKey(at, outcome.ID), store.Any, data), err
}

func (e *Engine) readUpdate(ctx context.Context, at Address, id string) (*machine.UpdateOutcome, error) {
	record, err := e.Storage.Record(ctx, at.Namespace, updateKey(at, id))
	if err != nil || record.Version == store.Absent {
		return nil, err
	}
	var stored storedUpdate
	if err := json.Unmarshal(record.Data, &stored); err != nil {
		return nil, fmt.Errorf("read the outcome of update %q: %w", id, err)
	}
	return &machine.UpdateOutcome{ID: id, Result: history.Payload{Codec: stored.Codec, Data: stored.Result}, Error: stored.Error}, nil
}
