package client

import (
	"context"
	"net/http"
)

// Start opens a run of a workflow type, and returns once it is stored. See
// [Args] for the forms that input takes.
//
// A workflow ID that has been started before is refused with the reason
// "instance_already_started" and its run's ID. See also [IfIDTaken].
func (c *Client) Start(ctx context.Context, workflowType string, input any, opts ...Option) (*Workflow, error) {
	b := startBody(workflowType, input, forStart, opts)
	// A caller's request ID must lead to the same workflow ID each time, so
	// then it is the server that derives one.
	if !has(opts, fieldRequestID) {
		id := newID()
		b.field(fieldRequestID, id)
		if !has(opts, fieldWorkflowID) {
			b.field(fieldWorkflowID, id)
		}
	}
	data, err := b.finish()
	if err != nil {
		return nil, err
	}
	var reply struct {
		WorkflowID string `json:"workflow_id"`
		RunID      string `json:"run_id"`
	}
	if err := c.call(ctx, &request{method: http.MethodPost, path: "/workflows", body: data}, &reply); err != nil {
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
