package httpapi

import (
	"cmp"
	"errors"
	"net/http"
	"slices"

	"github.com/reprise-engine/reprise/host/internal/engine"
	"github.com/reprise-engine/reprise/host/internal/httpcall"
	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/sdk/api"
	"github.com/reprise-engine/reprise/wasm/abi"
	"github.com/reprise-engine/reprise/wasm/history"
)

var duplicatePolicies = []abi.DuplicatePolicy{
	abi.FailDuplicate, abi.UseExisting, abi.ReuseClosed, abi.ReuseFailed, abi.TerminateExisting,
}

func start(c *call, body *api.StartRequest) (*api.StartReply, error) {
	if body.WorkflowID != nil {
		c.WorkflowID = string(*body.WorkflowID)
	} else {
		c.WorkflowID = engine.GenerateWorkflowID(c.RequestID)
	}
	spec, err := startOf(c, body, c.Input, abi.FailDuplicate)
	wait, waitErr := c.Wait()
	if err = cmp.Or(err, waitErr); err != nil {
		return nil, err
	}
	started, err := c.Engine.Start(c.Context(), c.Target, *spec)
	if err != nil {
		return nil, err
	}
	reply := &api.StartReply{
		Result: api.Result{RunRef: runRef(c, started.RunID), Status: string(machine.Running)},
		Type:   spec.Type, Namespace: c.Namespace, PayloadCodec: c.PayloadCodec(), Outcome: "returned_existing_active",
	}
	if !started.Existing {
		c.Status, reply.Outcome = http.StatusCreated, "started_new"
		if started.OnWorker && c.SpeaksProtocol() {
			reply.Status = "pending"
		}
	}
	if c.Query.Has("wait_seconds") {
		// The run has started even if the wait fails, and the caller can ask again.
		if r, err := c.Engine.Result(c.Context(), c.Address, started.RunID, wait); err == nil {
			reply.Result = resultView(c, &r)
			reply.RunID = started.RunID
		}
	}
	return reply, nil
}

// orStart reads the start that a signal or a message may carry. It is nil if there is none.
func orStart(c *call, body *api.StartRequest) (*machine.Start, error) {
	if body == nil {
		return nil, nil
	}
	if c.RunID != "" {
		return nil, problem.Field("start", "cannot be given together with a run")
	}
	if body.WorkflowID != nil && string(*body.WorkflowID) != c.WorkflowID {
		return nil, problem.Field("workflow_id", "in start is not the path's %q: leave it out", c.WorkflowID)
	}
	arguments, err := c.Arguments(body.Input)
	if err != nil {
		return nil, err
	}
	return startOf(c, body, arguments, abi.ReuseClosed)
}

func startOf(
	c *call, body *api.StartRequest, arguments history.Payload, defaultPolicy abi.DuplicatePolicy,
) (*machine.Start, error) {
	body.Policy = cmp.Or(body.Policy, string(defaultPolicy))
	spec, err := specOf(c, body, arguments)
	return spec, errors.Join(err, c.Engine.Limits.CheckName("workflow_id", c.WorkflowID))
}

func specOf(c *call, body *api.StartRequest, arguments history.Payload) (*machine.Start, error) {
	spec := &machine.Start{
		Type: string(body.Type), Arguments: arguments, Queue: string(body.Queue),
		Policy: cmp.Or(abi.DuplicatePolicy(body.Policy), abi.FailDuplicate),
		Build:  string(cmp.Or(body.Build, body.Compatibility)),
		Labels: history.Labels{BusinessKey: string(body.BusinessKey)}, Lineage: history.Lineage{Trace: c.Span},
	}
	var memoErr, attributesErr, runErr, executionErr, policyErr error
	spec.Labels.Memo, memoErr = c.Labels("memo", body.Memo)
	spec.Labels.SearchAttributes, attributesErr = searchAttributes(c, body.SearchAttributes)
	spec.Lineage.RunTimeoutMS, runErr = httpcall.Millis("run_timeout_seconds", body.RunTimeout)
	spec.Lineage.ExecutionTimeoutMS, executionErr = httpcall.Millis("execution_timeout_seconds", body.ExecutionTimeout)
	if !slices.Contains(duplicatePolicies, spec.Policy) {
		policyErr = problem.Field("duplicate_policy", "is %q: it must be one of %v", spec.Policy, duplicatePolicies)
	}
	l := c.Engine.Limits
	return spec, errors.Join(
		l.CheckName("workflow_type", spec.Type),
		l.CheckOptionalName("task_queue", spec.Queue), l.CheckOptionalName("build_id", spec.Build),
		l.CheckOptionalName("business_key", spec.Labels.BusinessKey),
		memoErr, attributesErr, runErr, executionErr, policyErr, checkArgumentsFor(c, spec.Type, arguments))
}

// checkArgumentsFor refuses at once what a later run of the type would, such as a schedule's.
func checkArgumentsFor(c *call, workflowType string, arguments history.Payload) error {
	surplus := machine.CheckOneArgument(problem.InvalidInput, arguments)
	if surplus == nil {
		return nil
	}
	routes, err := c.Engine.Catalog.ReadRoutes(c.Context(), c.Namespace)
	if err != nil {
		return err
	}
	if _, sandboxed := routes.Types[workflowType]; sandboxed {
		return surplus
	}
	return nil
}
