package httpapi

import (
	"net/http"

	"github.com/reprise-engine/reprise/host/internal/problem"
)

func query(c *call) (reply, error) {
	var body struct {
		commandBody
		At *int64 `json:"at_sequence"`
	}
	arguments, err := c.readCommand(&body)
	if err != nil {
		return reply{}, err
	}
	var at int64
	if body.At != nil {
		if at = *body.At; at < 1 {
			return reply{}, problem.Field("at_sequence", "is %d: events count from 1", at)
		}
	}
	runID, result, err := c.engine.Query(c.Context(), c.Target, at, c.name, arguments)
	view := object{"workflow_id": c.WorkflowID, "run_id": runID, "query_name": c.name}
	c.setValue(view, "result", result)
	return reply{http.StatusOK, view}, err
}

func stack(c *call) (reply, error) {
	runID, stack, err := c.engine.Stack(c.Context(), c.Target)
	return reply{http.StatusOK, object{"workflow_id": c.WorkflowID, "run_id": runID, "stack": stack}}, err
}

func logs(c *call) (reply, error) {
	runID, log, err := c.engine.Logs(c.Context(), c.Target)
	if err != nil {
		return reply{}, err
	}
	lines := []object{}
	for _, line := range log.Lines() {
		lines = append(lines, object{"sequence": line.Event, "timestamp": timestamp(line.Time.UnixMicro()), "text": line.Text})
	}
	return ok(object{"workflow_id": c.WorkflowID, "run_id": runID, "lines": lines, "truncated": log.Truncated})
}
