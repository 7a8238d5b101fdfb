package httpapi

import "net/http"

func query(c *call) (reply, error) {
	arguments, err := c.readCommand(&commandBody{})
	if err != nil {
		return reply{}, err
	}
	runID, result, err := c.engine.Query(c.Context(), c.Target, c.name, arguments)
	view := object{"workflow_id": c.WorkflowID, "run_id": runID, "query_name": c.name}
	c.setValue(view, "result", result)
	return reply{http.StatusOK, view}, err
}

func stack(c *call) (reply, error) {
	runID, stack, err := c.engine.Stack(c.Context(), c.Target)
	return reply{http.StatusOK, object{"workflow_id": c.WorkflowID, "run_id": runID, "stack": stack}}, err
}

func logs(c *call) (reply, error) {
	log, err := c.engine.Logs(c.Context(), c.Target)
	if err != nil {
		return reply{}, err
	}
	lines := make([]object, len(log.Lines))
	for i, line := range log.Lines {
		lines[i] = object{"sequence": line.Seq, "timestamp": timestamp(line.Time), "text": line.Text}
	}
	return ok(object{"workflow_id": c.WorkflowID, "run_id": log.RunID, "lines": lines, "truncated": log.Truncated})
}
