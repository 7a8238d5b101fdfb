package client

import (
	"context"
	"errors"
	"slices"

	"github.com/reprise-engine/reprise/sdk/api"
	"github.com/reprise-engine/reprise/sdk/internal/endpoint"
)

// Update calls an update handler, waits for it as [Workflow.Result] waits for a
// run, and decodes its result likewise. [RequestID] gives the update's ID: a call
// with the ID of an accepted update gets that one's outcome.
//
// An [*Error] with the reason "update_validator_rejected" means that nothing
// happened, and one with "update_failed" that the handler failed. Its Failure has
// the workflow's error. A blocked run gives a [*RunError].
func (w *Workflow) Update(ctx context.Context, name string, input, out any, opts ...Option) error {
	u, err := w.newUpdate(name, input, opts)
	if err != nil {
		return err
	}
	return u.Result(ctx, out)
}

// StartUpdate is like Update, but returns once the update has been accepted.
func (w *Workflow) StartUpdate(ctx context.Context, name string, input any, opts ...Option) (*PendingUpdate, error) {
	u, err := w.newUpdate(name, input, opts)
	if err != nil {
		return nil, err
	}
	err = w.client.call(ctx, u.waitFor("accepted"), &api.UpdateState{})
	// A handler that failed at once was still accepted: its failure is for Result.
	if refusal, ok := errors.AsType[*Error](err); err != nil && (!ok || refusal.Reason != "update_failed") {
		return nil, asBlocked(err)
	}
	return u, nil
}

// PendingUpdate is an update that has been accepted.
type PendingUpdate struct {
	// ID, as the RequestID of the same update, gets its outcome from any process.
	ID string

	client *Client
	// request is repeated to ask for the outcome.
	request request
}

func (w *Workflow) newUpdate(name string, input any, opts []Option) (*PendingUpdate, error) {
	name, err := segment("the update's name", name)
	if err != nil {
		return nil, err
	}
	u := &PendingUpdate{client: w.client}
	opts = append([]Option{RequestID(endpoint.NewID())}, opts...)
	for _, o := range opts {
		if o.field == fieldRequestID {
			u.ID, _ = o.value.(string)
		}
	}
	b := newBody()
	b.input(input)
	b.options(forUpdate, opts)
	r, err := w.postRequest("/update/"+name, b)
	if err != nil {
		return nil, err
	}
	u.request = *r
	return u, nil
}

func (u *PendingUpdate) waitFor(stage string) *request {
	r := u.request
	r.body = slices.Concat([]byte(`{"wait_for":"`+stage+`",`), r.body[1:])
	return &r
}

// Result waits for the handler to end. See [Workflow.Update].
func (u *PendingUpdate) Result(ctx context.Context, out any) error {
	r := u.waitFor("completed")
	r.patient = true
	for {
		var reply api.UpdateState
		switch err := u.client.call(ctx, r, &reply); {
		case err != nil:
			return asBlocked(err)
		case reply.Blocked != nil:
			return &RunError{Status: StatusBlocked, Blocked: reply.Blocked}
		case reply.Status != "accepted":
			return decodeOutput(reply.Result, out)
		}
	}
}

// asBlocked makes a blocked run the same error before acceptance as after it.
func asBlocked(err error) error {
	if refusal, ok := errors.AsType[*Error](err); ok && refusal.Reason == "run_blocked" {
		return &RunError{Status: StatusBlocked, Blocked: &Blocked{Reason: refusal.Message}, refusal: err}
	}
	return err
}
