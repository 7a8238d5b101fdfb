package httpapi

import (
	"cmp"
	"encoding/json"
	"errors"
	"net/http"

	"github.com/reprise-engine/reprise/host/internal/engine"
	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/wasm/history"
)

type startBody struct {
	commandBody
	WorkflowID       *name                   `json:"workflow_id"`
	Type             name                    `json:"workflow_type"`
	Queue            name                    `json:"task_queue"`
	Policy           machine.DuplicatePolicy `json:"duplicate_policy"`
	BusinessKey      name                    `json:"business_key"`
	Memo             json.RawMessage         `json:"memo"`
	SearchAttributes json.RawMessage         `json:"search_attributes"`
}

func start(c *call) (reply, error) {
	var body startBody
	if err := c.readJSON(&body); err != nil {
		return reply{}, err
	}
	if body.WorkflowID != nil {
		c.WorkflowID = string(*body.WorkflowID)
	} else {
		c.WorkflowID = engine.GenerateWorkflowID(string(body.RequestID))
	}
	spec, err := c.startOf(&body)
	if err != nil {
		return reply{}, err
	}
	accepted, err := c.engine.Start(c.Context(), c.Target, spec)
	if err != nil {
		return reply{}, err
	}
	status, outcome := http.StatusCreated, "started_new"
	if accepted.Existing {
		status, outcome = http.StatusOK, "returned_existing_active"
	}
	return reply{status, object{
		"workflow_id": c.WorkflowID, "run_id": accepted.RunID, "workflow_type": spec.Type, "namespace": c.Namespace,
		"status": machine.Running, "payload_codec": payloadCodec, "outcome": outcome,
	}}, nil
}

func (c *call) startOf(body *startBody) (engine.Start, error) {
	spec := engine.Start{
		Type: string(body.Type), Queue: string(body.Queue), Policy: cmp.Or(body.Policy, machine.FailDuplicate),
		Labels: history.Labels{BusinessKey: string(body.BusinessKey)},
	}
	var inputErr, memoErr, attributesErr, policyErr error
	spec.Arguments, inputErr = c.accept(body.commandBody)
	spec.Labels.Memo, memoErr = c.labels("memo", body.Memo)
	spec.Labels.SearchAttributes, attributesErr = c.labels("search_attributes", body.SearchAttributes)
	if spec.Policy != machine.FailDuplicate && spec.Policy != machine.UseExisting {
		policyErr = problem.Field("duplicate_policy", "is %q: it must be %s or %s", spec.Policy, machine.FailDuplicate, machine.UseExisting)
	}
	l := c.engine.Limits
	return spec, errors.Join(
		l.CheckName("workflow_type", spec.Type), l.CheckName("workflow_id", c.WorkflowID),
		l.CheckOptionalName("task_queue", spec.Queue), l.CheckOptionalName("business_key", spec.Labels.BusinessKey),
		inputErr, memoErr, attributesErr, policyErr)
}

func (c *call) labels(field string, value json.RawMessage) (json.RawMessage, error) {
	if isEmpty(value) {
		return nil, nil
	}
	if value[0] != '{' {
		return nil, problem.Field(field, "must be a JSON object")
	}
	return value, c.engine.Limits.CheckValue(field, value)
}

func signal(c *call) (reply, error) {
	var body commandBody
	if err := c.readJSON(&body); err != nil {
		return reply{}, err
	}
	arguments, err := c.accept(body)
	if err := errors.Join(c.engine.Limits.CheckName("signal_name", c.name), err); err != nil {
		return reply{}, err
	}
	accepted, err := c.engine.Signal(c.Context(), c.Target, c.name, arguments)
	answer := c.commandReply(accepted, "signal_received")
	answer["signal_name"] = c.name
	return reply{http.StatusAccepted, answer}, err
}

func terminate(c *call) (reply, error) {
	var body struct {
		commandBody
		Reason string `json:"reason"`
	}
	if err := c.readJSON(&body); err != nil {
		return reply{}, err
	}
	_, err := c.accept(body.commandBody)
	if err := errors.Join(err, c.engine.Limits.CheckText("the reason", body.Reason)); err != nil {
		return reply{}, err
	}
	accepted, err := c.engine.Terminate(c.Context(), c.Target, body.Reason)
	return reply{http.StatusOK, c.commandReply(accepted, "terminated")}, err
}

func (c *call) commandReply(accepted engine.Accepted, outcome string) object {
	return object{
		"workflow_id": c.WorkflowID, "run_id": accepted.RunID, "command_id": accepted.CommandID,
		"command_status": "accepted", "outcome": outcome, "reason": nil,
	}
}
