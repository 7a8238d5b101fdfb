package replay

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/reprise-engine/reprise/wasm/abi"
	"github.com/reprise-engine/reprise/wasm/history"
)

// Question is a query or an update for an exported run.
type Question struct {
	Name string
	// Arguments is a JSON list, and may be left out.
	Arguments json.RawMessage
	// At is the last event that the code is to have handled. Zero means all of them.
	At int64
}

// Query returns a query handler's answer. If the handler fails or is not there, the error is an *abi.Error.
func (c *Checker) Query(ctx context.Context, run *history.Export, q Question) (result json.RawMessage, err error) {
	err = c.ask(ctx, run, &q, func(guest *Guest, host *offlineHost) error {
		answer, err := guest.Inspect(ctx, abi.Event{Kind: abi.KindQuery, Name: q.Name, Body: q.Arguments}, host.Command)
		result = answer.Result
		return cmp.Or(err, answer.err())
	})
	return result, err
}

// DryRun returns what an update would return and do. If it would be rejected, the error is an *abi.Error.
func (c *Checker) DryRun(ctx context.Context, run *history.Export, q Question) (rehearsal Rehearsal, err error) {
	err = c.ask(ctx, run, &q, func(guest *Guest, host *offlineHost) error {
		if guest.closed || len(guest.waiting) > 0 {
			return errors.New("the run takes no update there, since it has ended or is blocked: name an earlier event")
		}
		validator, err := guest.Clone(ctx)
		if err != nil {
			return err
		}
		defer validator.Close()
		answer, err := validator.Inspect(ctx, abi.Event{Kind: abi.KindValidate, Name: q.Name, Body: q.Arguments}, host.Command)
		if err = cmp.Or(err, answer.err()); err != nil {
			return err
		}
		last := &run.Events[q.At-1]
		rehearsal, err = guest.Rehearse(ctx, &history.Event{
			Type: history.UpdateAccepted, RunID: run.RunID, Seq: int64(len(run.Events)) + 1, Time: last.Time,
			Name: q.Name, Payload: history.JSONPayload(q.Arguments),
		}, host.Command)
		return err
	})
	return rehearsal, err
}

// ask fills in the question's defaults, and calls do with the code as of its event.
func (c *Checker) ask(ctx context.Context, run *history.Export, q *Question, do func(*Guest, *offlineHost) error) error {
	last := int64(len(run.Events))
	if q.At = cmp.Or(q.At, last); q.At < 1 || q.At > last {
		return fmt.Errorf("there is no event %d: the run has events 1 to %d", q.At, last)
	}
	if len(q.Arguments) == 0 {
		q.Arguments = json.RawMessage("[]")
	}
	if !json.Valid(q.Arguments) || !isList(q.Arguments) {
		return errors.New("the arguments are not a JSON list")
	}
	guest, err := c.replay(ctx, run, Options{Until: q.At})
	if guest != nil {
		defer guest.Close()
	}
	if err != nil {
		return fmt.Errorf("replay the run up to event %d: %w", q.At, err)
	}
	return do(guest, &offlineHost{run: run, past: q.At < last, consumed: map[int]bool{}})
}

func (a *Answer) err() error {
	if refusal := cmp.Or(a.Failure, a.Refusal); refusal != nil {
		return refusal
	}
	if a.Result == nil {
		return errors.New("the workflow's code gave no answer: a query handler or a validator must not wait")
	}
	return nil
}
