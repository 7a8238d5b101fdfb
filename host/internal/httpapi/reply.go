package httpapi

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/plugins/store"
)

// object is a JSON object in a reply.
type object map[string]any

// encode returns one line of JSON, with its line end.
func (o object) encode() ([]byte, error) {
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(o)
	return line.Bytes(), err
}

// setOptional adds the fields that are not empty.
func (o object) setOptional(fields map[string]string) {
	for key, value := range fields {
		if value != "" {
			o[key] = value
		}
	}
}

type reply struct {
	status int
	body   object
}

func ok(body object) (reply, error) { return reply{http.StatusOK, body}, nil }

func (c *call) errorReply(err error) reply {
	refusal, refused := errors.AsType[*problem.Error](err)
	if !refused && (errors.Is(err, store.ErrUnavailable) || errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded)) {
		refusal, refused = problem.New(problem.Unavailable, "%v", err), true
	}
	if !refused {
		c.engine.Logger.Error("a request failed", "method", c.Method, "path", c.URL.Path, "error", err)
		return reply{http.StatusInternalServerError, object{"reason": "internal_error", "message": err.Error(), "error": err.Error()}}
	}
	body := object{"reason": refusal.Reason, "message": refusal.Message, "error": refusal.Message}
	if refusal.Field != "" {
		fields := object{refusal.Field: []string{refusal.Message}}
		body["errors"], body["validation_errors"] = fields, fields
	}
	if refusal.RunID != "" {
		body["workflow_id"], body["run_id"], body["command_status"] = c.WorkflowID, refusal.RunID, "rejected"
	}
	if refusal.Failure != nil {
		body["failure"] = refusal.Failure
	}
	switch refusal.Reason {
	case problem.AlreadyStarted:
		body["outcome"] = "rejected_duplicate"
	case problem.UpdateRejected:
		body["outcome"], body["update_status"], body["rejection_reason"] = "rejected_invalid_arguments", "rejected", refusal.Reason
	case problem.MessageConflict:
		body["outcome"], body["accepted"] = "rejected", false
	}
	maps.Copy(body, refusal.Facts)
	return reply{c.statusOf(refusal.Reason), body}
}

func (c *call) write(w http.ResponseWriter, r reply) {
	if operation := c.operation(); operation != "" {
		r.body["control_plane"] = c.controlPlane(operation)
	}
	header := w.Header()
	if maps.Copy(r.body, c.echo); c.onWorkerPlane() {
		r.body["protocol_version"], r.body["server_capabilities"] = workerProtocolVersion, serverCapabilities
		header.Set(workerProtocolHeader, workerProtocolVersion)
	} else {
		header.Set(controlPlaneHeader, controlPlaneVersion)
	}
	body, err := r.body.encode()
	if err != nil {
		c.write(w, c.errorReply(err))
		return
	}
	header.Set("Content-Type", "application/json")
	header.Set("Content-Length", strconv.Itoa(len(body)))
	header.Set("X-Content-Type-Options", "nosniff")
	if r.status == http.StatusServiceUnavailable || r.status == http.StatusTooManyRequests {
		header.Set("Retry-After", "1")
	}
	w.WriteHeader(r.status)
	_, _ = w.Write(body) // A client that has gone needs no telling.
}

// controlPlane is the block without which Durable Workflow's command line rejects a reply.
type controlPlane struct {
	Schema     string          `json:"schema"`
	Version    int             `json:"version"`
	Operation  string          `json:"operation"`
	WorkflowID string          `json:"workflow_id,omitempty"`
	Name       string          `json:"operation_name,omitempty"`
	NameField  string          `json:"operation_name_field,omitempty"`
	Contract   json.RawMessage `json:"contract"`
}

var controlPlaneContract = json.RawMessage(`{"schema":"durable-workflow.v2.control-plane-response.contract","version":1,` +
	`"legacy_field_policy":"reject_non_canonical","legacy_fields":{},"required_fields":[],"success_fields":[]}`)

// operation is empty if the reply needs no block. The command line wants one
// for every path under /workflows, and without it hides why a path has no route.
func (c *call) operation() string {
	switch {
	case c.route != nil:
		return c.route.operation
	case strings.HasPrefix(c.URL.Path, "/api/workflows"):
		return "unknown"
	default:
		return ""
	}
}

func (c *call) controlPlane(operation string) controlPlane {
	block := controlPlane{
		Schema: "durable-workflow.v2.control-plane-response", Version: 1,
		Operation: operation, WorkflowID: c.WorkflowID, Contract: controlPlaneContract,
	}
	if slices.Contains([]string{"signal", "query", "update"}, operation) {
		block.Name, block.NameField = c.name, operation+"_name"
	}
	return block
}

// timestamp formats microseconds since the epoch. Zero is null.
func timestamp(micros int64) any {
	if micros == 0 {
		return nil
	}
	return time.UnixMicro(micros).UTC().Format("2006-01-02T15:04:05.000000Z")
}

// optional is null for the empty string.
func optional(text string) any {
	if text == "" {
		return nil
	}
	return text
}
