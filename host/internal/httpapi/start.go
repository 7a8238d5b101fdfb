package httpapi

import (
	"cmp"
	"encoding/json"
	"errors"
	"net/http"
	"slices"

	"github.com/reprise-engine/reprise/host/internal/engine"
	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/wasm/abi"
	"github.com/reprise-engine/reprise/wasm/history"
)

var duplicatePolicies = []abi.DuplicatePolicy{abi.FailDuplicate, abi.UseExisting, abi.ReuseClosed, abi.ReuseFailed, abi.TerminateExisting}

type startBody struct {
	commandBody
	WorkflowID       *name               `json:"workflow_id"`
	Type             name                `json:"workflow_type"`
	Queue            name                `json:"task_queue"`
	Build            name                `json:"build_id"`
	Compatibility    name                `json:"compatibility"`
	Policy           abi.DuplicatePolicy `json:"duplicate_policy"`
	RunTimeout       float64             `json:"run_timeout_seconds"`
	ExecutionTimeout float64             `json:"execution_timeout_seconds"`
	BusinessKey      name                `json:"business_key"`
	Memo             json.RawMessage     `json:"memo"`
	SearchAttributes json.RawMessage     `json:"search_attributes"`

	// Durable Workflow's clients may send these, which have no effect.
	Priority       json.RawMessage `json:"priority,omitempty"`
	FairnessKey    json.RawMessage `json:"fairness_key,omitempty"`
	FairnessWeight json.RawMessage `json:"fairness_weight,omitempty"`
}

func start(c *call) (reply, error) {
	var body startBody
	arguments, err := c.readCommand(&body)
	if err != nil {
		return reply{}, err
	}
	if body.WorkflowID != nil {
		c.WorkflowID = string(*body.WorkflowID)
	} else {
		c.WorkflowID = engine.GenerateWorkflowID(c.RequestID)
	}
	spec, err := c.startOf(&body, arguments, abi.FailDuplicate)
	if err != nil {
		return reply{}, err
	}
	wait, err := c.wait()
	if err != nil {
		return reply{}, err
	}
	accepted, err := c.engine.Start(c.Context(), c.Target, *spec)
	if err != nil {
		return reply{}, err
	}
	status, outcome := http.StatusCreated, "started_new"
	if accepted.Existing {
		status, outcome = http.StatusOK, "returned_existing_active"
	}
	runStatus := machine.Running
	if accepted.OnWorker && !accepted.Existing && c.speaksProtocol() {
		runStatus = pending
	}
	view := object{
		"workflow_id": c.WorkflowID, "run_id": accepted.RunID, "workflow_type": spec.Type, "namespace": c.Namespace,
		"status": runStatus, "payload_codec": c.payloadCodec(), "outcome": outcome,
	}
	if c.query.Has("wait_seconds") {
		// The start stands whatever becomes of the wait, and the caller can ask again.
		if r, err := c.engine.Result(c.Context(), c.Address, accepted.RunID, wait); err == nil {
			view["status"] = r.Status
			c.addOutcome(view, &r)
		}
	}
	return reply{status, view}, nil
}

// orStart reads the start that a signal or a message may carry. It is nil if there is none.
func (c *call) orStart(body *startBody) (*machine.Start, error) {
	if body == nil {
		return nil, nil
	}
	if c.RunID != "" {
		return nil, problem.Field("start", "cannot be given together with a run")
	}
	if body.WorkflowID != nil && string(*body.WorkflowID) != c.WorkflowID {
		return nil, problem.Field("workflow_id", "in start is not the path's %q: leave it out", c.WorkflowID)
	}
	arguments, err := c.arguments(body.Input)
	if err != nil {
		return nil, err
	}
	return c.startOf(body, arguments, abi.ReuseClosed)
}

func (c *call) startOf(body *startBody, arguments history.Payload, defaultPolicy abi.DuplicatePolicy) (*machine.Start, error) {
	body.Policy = cmp.Or(body.Policy, defaultPolicy)
	spec, err := c.specOf(body, arguments)
	return spec, errors.Join(err, c.engine.Limits.CheckName("workflow_id", c.WorkflowID))
}

func (c *call) specOf(body *startBody, arguments history.Payload) (*machine.Start, error) {
	spec := &machine.Start{
		Type: string(body.Type), Arguments: arguments, Queue: string(body.Queue), Policy: cmp.Or(body.Policy, abi.FailDuplicate),
		Build:  string(cmp.Or(body.Build, body.Compatibility)),
		Labels: history.Labels{BusinessKey: string(body.BusinessKey)}, Lineage: history.Lineage{Trace: c.span},
	}
	var memoErr, attributesErr, runErr, executionErr, policyErr error
	spec.Labels.Memo, memoErr = c.labels("memo", body.Memo)
	spec.Labels.SearchAttributes, attributesErr = c.searchAttributes(body.SearchAttributes)
	spec.Lineage.RunTimeoutMS, runErr = millis("run_timeout_seconds", body.RunTimeout)
	spec.Lineage.ExecutionTimeoutMS, executionErr = millis("execution_timeout_seconds", body.ExecutionTimeout)
	if !slices.Contains(duplicatePolicies, spec.Policy) {
		policyErr = problem.Field("duplicate_policy", "is %q: it must be one of %v", spec.Policy, duplicatePolicies)
	}
	l := c.engine.Limits
	return spec, errors.Join(
		l.CheckName("workflow_type", spec.Type),
		l.CheckOptionalName("task_queue", spec.Queue), l.CheckOptionalName("build_id", spec.Build), l.CheckOptionalName("business_key", spec.Labels.BusinessKey),
		memoErr, attributesErr, runErr, executionErr, policyErr, c.checkArgumentsFor(spec.Type, arguments))
}

// checkArgumentsFor refuses at once what a later run of the type would, such as a schedule's.
func (c *call) checkArgumentsFor(workflowType string, arguments history.Payload) error {
	surplus := machine.CheckOneArgument(problem.InvalidInput, arguments)
	if surplus == nil {
		return nil
	}
	routes, err := c.engine.Catalog.ReadRoutes(c.Context(), c.Namespace)
	if err != nil {
		return err
	}
	if _, sandboxed := routes.Types[workflowType]; sandboxed {
		return surplus
	}
	return nil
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
