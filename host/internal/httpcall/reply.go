package httpcall

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/reprise-engine/reprise/host/internal/budget"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/plugins/store"
	"github.com/reprise-engine/reprise/sdk/api"
)

// WriteError answers with the refusal in err, or else with status 500.
func (c *Call) WriteError(err error) {
	refusal := problem.Of(err)
	switch {
	case refusal != nil:
	case errors.Is(err, store.ErrUnavailable), errors.Is(err, context.Canceled),
		errors.Is(err, context.DeadlineExceeded):
		refusal = problem.New(problem.Unavailable, "%v", err)
	case rows.DamageIn(err) != nil:
		c.Engine.Logger.Error("a request has met a damaged row", "method", c.Method, "path", c.URL.Path, "error", err)
		refusal = problem.New(problem.Damaged, "%v", err)
	default:
		c.Engine.Logger.Error("a request failed", "method", c.Method, "path", c.URL.Path, "error", err)
		c.Status = http.StatusInternalServerError
		c.Write(&api.Refusal{Reason: "internal_error", Message: err.Error(), Error: err.Error()})
		return
	}
	body := &api.Refusal{Reason: string(refusal.Reason), Message: refusal.Message, Error: refusal.Message}
	body.RunID, body.Failure = refusal.RunID, refusal.Failure
	if refusal.Field != "" {
		body.Errors = map[string][]string{refusal.Field: {refusal.Message}}
		body.ValidationErrors = body.Errors
	}
	if refusal.RunID != "" {
		body.WorkflowID, body.CommandStatus = &c.WorkflowID, "rejected"
	}
	switch refusal.Reason {
	case problem.AlreadyStarted:
		body.Outcome = "rejected_duplicate"
	case problem.UpdateRejected:
		body.Outcome, body.UpdateStatus, body.RejectionReason = "rejected_invalid_arguments", "rejected", body.Reason
	case problem.MessageConflict:
		body.Outcome, body.Accepted = "rejected", new(false)
	}
	c.Status = c.StatusOf(refusal.Reason)
	c.write(body, refusal.Facts)
}

// Write answers with the struct that reply points to.
func (c *Call) Write(reply any) { c.write(reply, nil) }

func (c *Call) write(reply any, facts map[string]any) {
	parts, header := []any{reply}, c.Writer.Header()
	if operation := c.operation(); operation != "" {
		parts = append(parts, &api.WorkflowFrame{ControlPlane: c.controlPlane(operation)})
	}
	if c.FromWorker() {
		parts = append(parts, &c.Frame)
		header.Set(WorkerProtocolHeader, WorkerProtocolVersion)
	} else {
		header.Set(ControlPlaneHeader, ControlPlaneVersion)
	}
	body, err := Encode(parts...)
	if err == nil && len(facts) > 0 {
		var members map[string]json.RawMessage
		err = errors.Join(json.Unmarshal(body, &members), json.Unmarshal(Marshal(facts), &members))
		body = Marshal(members)
	}
	if err != nil {
		c.WriteError(err)
		return
	}
	body = append(body, '\n')
	header.Set("Content-Type", "application/json")
	header.Set("Content-Length", strconv.Itoa(len(body)))
	header.Set("X-Content-Type-Options", "nosniff")
	if c.Status == http.StatusServiceUnavailable || c.Status == http.StatusTooManyRequests {
		header.Set("Retry-After", "1")
	}
	c.Writer.WriteHeader(c.Status)
	budget.Of(c.Context()).DropPage()
	_, _ = c.Out().Write(body) // The error would only say that the client has gone.
}

var controlPlaneContract = json.RawMessage(`{"schema":"durable-workflow.v2.control-plane-response.contract",` +
	`"version":1,"legacy_field_policy":"reject_non_canonical","legacy_fields":{},"required_fields":[],"success_fields":[]}`)

// operation is empty if the reply needs no block. Durable Workflow's command line wants one
// for every path under /workflows, and without it does not show why a path has no route.
func (c *Call) operation() string {
	switch {
	case c.Route != nil:
		return c.Route.Operation
	case strings.HasPrefix(c.URL.Path, "/api/workflows"):
		return "unknown"
	default:
		return ""
	}
}

func (c *Call) controlPlane(operation string) api.ControlPlane {
	block := api.ControlPlane{
		Schema: "durable-workflow.v2.control-plane-response", Version: 1,
		Operation: operation, WorkflowID: c.WorkflowID, Contract: controlPlaneContract,
	}
	if slices.Contains([]string{"signal", "query", "update"}, operation) {
		block.Name, block.NameField = c.Name, operation+"_name"
	}
	return block
}
