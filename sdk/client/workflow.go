package client

import (
	"context"
	"net/http"
)

// Workflow is a handle on a workflow. Get one from a Client. Its methods are
// safe for concurrent use.
type Workflow struct {
	ID string
	// RunID picks one run. If it is empty, each call acts on the run that is current then.
	RunID string

	client *Client
}

// Workflow returns a handle on the current run of an ID, without calling the server.
func (c *Client) Workflow(id string) *Workflow { return &Workflow{ID: id, client: c} }

// Signal sends a signal, and returns once it is in the run's history. See
// [Args] for the forms that input takes. A closed run refuses it with the
// reason "run_not_active".
func (w *Workflow) Signal(ctx context.Context, name string, input any, opts ...Option) error {
	name, err := segment("the signal's name", name)
	if err != nil {
		return err
	}
	b := newBody()
	b.input(input)
	return w.command(ctx, "/signal/"+name, b, opts)
}

// Terminate closes the run at once, and runs none of its code. The reason may be empty.
func (w *Workflow) Terminate(ctx context.Context, reason string, opts ...Option) error {
	b := newBody()
	b.field("reason", reason)
	return w.command(ctx, "/terminate", b, opts)
}

func (w *Workflow) command(ctx context.Context, route string, b *body, opts []Option) error {
	path, err := w.path(route)
	if err != nil {
		return err
	}
	for _, o := range opts {
		if o.field != fieldRequestID {
			return invalid("the option %s is only for a start", o.field)
		}
	}
	if len(opts) == 0 {
		b.field(fieldRequestID, newID())
	}
	b.options(opts)
	data, err := b.finish()
	if err != nil {
		return err
	}
	return w.client.call(ctx, &request{method: http.MethodPost, path: path, body: data}, nil)
}

func (w *Workflow) get(ctx context.Context, route string, reply any) error {
	path, err := w.path(route)
	if err != nil {
		return err
	}
	return w.client.call(ctx, &request{method: http.MethodGet, path: path}, reply)
}

func (w *Workflow) path(route string) (string, error) {
	id, err := segment("the workflow ID", w.ID)
	if err != nil || w.RunID == "" {
		return "/workflows/" + id + route, err
	}
	run, err := segment("the run ID", w.RunID)
	return "/workflows/" + id + "/runs/" + run + route, err
}
