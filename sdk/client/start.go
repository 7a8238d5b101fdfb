package client

import (
	"context"
	"net/http"
	"time"

	"github.com/reprise-engine/reprise/sdk/internal/endpoint"
)

// Start opens a run of a workflow type, and returns once it is stored. See
// [Args] for the forms that input takes.
//
// A workflow ID that has been started before is refused with the reason
// "instance_already_started" and its run's ID. See also [IfIDTaken].
func (c *Client) Start(ctx context.Context, workflowType string, input any, opts ...Option) (*Workflow, error) {
	return c.start(ctx, "/workflows", workflowType, input, opts, &outcome{})
}

// Execute is Start and then [Workflow.Result], but takes only one request if the
// workflow ends within a second. The workflow is nil until that request has been
// answered, so to find a run after ctx has been cancelled, give it an [ID].
func (c *Client) Execute(ctx context.Context, workflowType string, input, out any, opts ...Option) (*Workflow, error) {
	var reply outcome
	path := "/workflows?wait_seconds=1"
	if deadline, has := ctx.Deadline(); has && time.Until(deadline) < 2*time.Second {
		path = "/workflows" // The wait would keep the caller from learning of the start.
	}
	w, err := c.start(ctx, path, workflowType, input, opts, &reply)
	switch {
	case err != nil:
		return nil, err
	case reply.Status == StatusRunning:
		return w, w.Result(ctx, out)
	}
	return w, reply.decode(out)
}

func (c *Client) start(ctx context.Context, path, workflowType string, input any, opts []Option, reply *outcome) (*Workflow, error) {
	b := startBody(workflowType, input, forStart, opts)
	// A caller's request ID must lead to the same workflow ID each time, so
	// then it is the server that derives one.
	if !has(opts, fieldRequestID) {
		id := endpoint.NewID()
		b.field(fieldRequestID, id)
		if !has(opts, fieldWorkflowID) {
			b.field(fieldWorkflowID, id)
		}
	}
	data, err := b.finish()
	if err != nil {
		return nil, err
	}
	if err := c.call(ctx, &request{method: http.MethodPost, path: path, body: data}, reply); err != nil {
		return nil, err
	}
	return &Workflow{ID: reply.WorkflowID, RunID: reply.RunID, client: c}, nil
}

func startBody(workflowType string, input any, kind commandKind, opts []Option) *body {
	b := newBody()
	b.field("workflow_type", workflowType)
	b.input(input)
	b.options(kind, opts)
	return b
}
