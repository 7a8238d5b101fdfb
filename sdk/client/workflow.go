package client

import (
	"context"
	"net/http"

	"github.com/reprise-engine/reprise/sdk/internal/endpoint"
)

// Workflow is a handle on a workflow. Get one from a Client. Each call acts on
// the run that is current then, so a handle outlasts continue-as-new and redrive;
// [Workflow.Run] picks one run instead. Its methods are safe for concurrent use.
type Workflow struct {
	ID string
	// RunID is the run that Start opened or Run picked, and is otherwise empty.
	RunID string

	pinned bool
	client *Client
}

// Workflow returns a handle on an ID, without calling the server.
func (c *Client) Workflow(id string) *Workflow { return &Workflow{ID: id, client: c} }

// Run returns a handle that is pinned to one run. Send, Messages, Follow and Runs
// concern the workflow ID, and so ignore the pin.
func (w *Workflow) Run(runID string) *Workflow {
	return &Workflow{ID: w.ID, RunID: runID, pinned: true, client: w.client}
}

func (w *Workflow) unpinned() *Workflow { return w.client.Workflow(w.ID) }

// command sends a request that acts once. It takes RequestID and the options of its own kind.
func (w *Workflow) command(ctx context.Context, route string, b *body, kind commandKind, opts []Option, reply any) error {
	if !has(opts, fieldRequestID) {
		b.field(fieldRequestID, endpoint.NewID())
	}
	b.options(kind, opts)
	return w.post(ctx, route, b, reply)
}

func (w *Workflow) post(ctx context.Context, route string, b *body, reply any) error {
	r, err := w.postRequest(route, b)
	if err != nil {
		return err
	}
	return w.client.call(ctx, r, reply)
}

func (w *Workflow) postRequest(route string, b *body) (*request, error) {
	path, err := w.path(route)
	if err != nil {
		return nil, err
	}
	data, err := b.finish()
	return &request{method: http.MethodPost, path: path, body: data}, err
}

// getRun is get for a route of the workflow, or of the run that it is pinned to.
func getRun[Reply any](ctx context.Context, w *Workflow, route string) (none Reply, _ error) {
	path, err := w.path(route)
	if err != nil {
		return none, err
	}
	return get[Reply](ctx, w.client, path)
}

func (w *Workflow) path(route string) (string, error) {
	id, err := segment("the workflow ID", w.ID)
	if err != nil || !w.pinned {
		return "/workflows/" + id + route, err
	}
	run, err := segment("the run ID", w.RunID)
	return "/workflows/" + id + "/runs/" + run + route, err
}
