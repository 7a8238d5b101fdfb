// Package workerapi serves the routes that workers call, under /api/worker.
package workerapi

import (
	"github.com/reprise-engine/reprise/host/internal/access"
	"github.com/reprise-engine/reprise/host/internal/httpcall"
	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/workers"
	"github.com/reprise-engine/reprise/sdk/api"
)

type call = httpcall.Call

// Routes returns the workers' routes.
func Routes() []httpcall.Route {
	const decide, activity, query, validate = machine.Decide, machine.RunActivity, machine.Query, machine.Validate
	return []httpcall.Route{
		post("/register", register),
		post("/heartbeat", workerHeartbeat),
		httpcall.On("DELETE /worker/registrations/{name}", access.Worker, Deregister),
		post("/workflow-tasks/poll", poll(decide, runTask)),
		report("/workflow-tasks/{name}/history", decide, workflowTaskHistory),
		report("/workflow-tasks/{name}/heartbeat", decide, workflowTaskHeartbeat),
		report("/workflow-tasks/{name}/complete", decide, completeWorkflowTask),
		report("/workflow-tasks/{name}/fail", decide, failWorkflowTask),
		post("/activity-tasks/poll", poll(activity, activityTask)),
		post("/activity-tasks/exchange", exchange),
		report("/activity-tasks/{name}/emit", activity, emit),
		report("/activity-tasks/{name}/heartbeat", activity, activityHeartbeat),
		report("/activity-tasks/{name}/complete", activity, completeActivity),
		report("/activity-tasks/{name}/fail", activity, failActivity),
		post("/query-tasks/poll", poll(query, runTask)),
		report("/query-tasks/{name}/complete", query, completeQuery),
		report("/query-tasks/{name}/fail", query, failCall),
		post("/update-validation-tasks/poll", poll(validate, runTask)),
		report("/update-validation-tasks/{name}/approve", validate, approveUpdate),
		report("/update-validation-tasks/{name}/reject", validate, failCall),
	}
}

func post[Body, Reply any](path string, handle func(*call, *Body) (*Reply, error)) httpcall.Route {
	return httpcall.OnBody("POST /worker"+path, access.Worker, handle)
}

// report makes a route about a task of one kind. Body embeds api.Report.
func report[Body, Reply any](
	path string, kind machine.TaskKind, handle func(*call, workers.Report, *Body) (*Reply, error),
) httpcall.Route {
	return post(path, func(c *call, body *Body) (*Reply, error) {
		r, err := readReport(c, kind, any(body).(interface{ Common() *api.Report }).Common())
		if err != nil {
			return nil, err
		}
		return handle(c, r, body)
	})
}
