// Package httpapi turns HTTP requests into calls of the engine.
package httpapi

import (
	"net/http"
	"strings"

	"github.com/reprise-engine/reprise/host/internal/engine"
	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/problem"
)

// route is one method on one path. A segment in braces matches any text.
type route struct {
	method string
	path   string
	handle func(*call) (reply, error)
	// operation names the route in the control_plane block of its replies.
	operation string
	// public routes need no token and no namespace.
	public bool
	// global routes need no namespace.
	global bool

	segments []string
}

func routes() []route {
	table := []route{
		{method: http.MethodGet, path: "/health", handle: health, public: true},
		{method: http.MethodGet, path: "/ready", handle: health, public: true},
		{method: http.MethodGet, path: "/stats", handle: stats},
		{method: http.MethodPost, path: "/workflows", handle: start, operation: "start"},
		{method: http.MethodGet, path: "/workflows", handle: list, operation: "list"},
		{method: http.MethodGet, path: "/workflows/{id}/runs", handle: listRuns, operation: "list_runs"},
		{method: http.MethodGet, path: "/workflows/{id}", handle: describe, operation: "describe"},
		{method: http.MethodGet, path: "/workflows/{id}/runs/{run}", handle: describe, operation: "describe_run"},
		{method: http.MethodPost, path: "/workflows/{id}/message-streams/{name}/messages", handle: send, operation: "message_stream_append"},
		{method: http.MethodGet, path: "/workflows/{id}/message-streams", handle: listInboxes, operation: "message_stream_list"},
		{method: http.MethodGet, path: "/workflows/{id}/message-streams/{name}", handle: listInboxes, operation: "message_stream_describe"},
		{method: http.MethodGet, path: "/workflows/{id}/messages", handle: listMessages, operation: "messages"},
		{method: http.MethodGet, path: "/workflows/{id}/streams/{name}", handle: follow, operation: "follow"},
		{method: http.MethodPost, path: "/modules", handle: deploy},
		{method: http.MethodGet, path: "/modules", handle: listModules},
		{method: http.MethodGet, path: "/secrets", handle: listSecrets},
		{method: http.MethodPut, path: "/secrets/{name}", handle: setSecret},
		{method: http.MethodDelete, path: "/secrets/{name}", handle: deleteSecret},
		{method: http.MethodGet, path: "/cluster/info", handle: clusterInfo, global: true},
		{method: http.MethodGet, path: "/namespaces", handle: listNamespaces, global: true},
		{method: http.MethodPost, path: "/namespaces", handle: createNamespace, global: true},
		{method: http.MethodGet, path: "/namespaces/{name}", handle: describeNamespace, global: true},
		{method: http.MethodGet, path: "/workers", handle: listWorkers},
		{method: http.MethodGet, path: "/workers/{name}", handle: describeWorker},
		{method: http.MethodDelete, path: "/workers/{name}", handle: deregister},
		{method: http.MethodGet, path: "/task-queues", handle: listTaskQueues},
		{method: http.MethodGet, path: "/task-queues/{name}", handle: describeTaskQueue},
	}
	table = append(table, workerRoutes()...)
	ofRun := []route{
		{method: http.MethodGet, path: "/result", handle: result, operation: "result"},
		{method: http.MethodGet, path: "/history", handle: readHistory, operation: "history"},
		{method: http.MethodGet, path: "/history/export", handle: export, operation: "history_export"},
		{method: http.MethodPost, path: "/upgrade", handle: upgrade, operation: "upgrade"},
		{method: http.MethodPost, path: "/signal/{name}", handle: signal, operation: "signal"},
		{method: http.MethodGet, path: "/logs", handle: logs, operation: "logs"},
		{method: http.MethodGet, path: "/stack", handle: stack, operation: "stack"},
		{method: http.MethodPost, path: "/query/{name}", handle: query, operation: "query"},
		{method: http.MethodPost, path: "/update/{name}", handle: update, operation: "update"},
		{method: http.MethodPost, path: "/cancel", handle: cancel, operation: "cancel"},
		{method: http.MethodPost, path: "/redrive", handle: redrive, operation: "redrive"},
		{method: http.MethodPost, path: "/repair", handle: repair, operation: "repair"},
		{method: http.MethodPost, path: "/terminate", handle: terminate, operation: "terminate"},
	}
	for _, prefix := range []string{"/workflows/{id}", "/workflows/{id}/runs/{run}"} {
		for _, r := range ofRun {
			r.path = prefix + r.path
			table = append(table, r)
		}
	}
	for i := range table {
		table[i].segments = strings.Split("/api"+table[i].path, "/")
	}
	return table
}

func workerRoutes() []route {
	post := func(path string, handle func(*call) (reply, error)) route {
		return route{method: http.MethodPost, path: "/worker" + path, handle: handle}
	}
	return []route{
		post("/register", register),
		post("/heartbeat", workerHeartbeat),
		{method: http.MethodDelete, path: "/worker/registrations/{name}", handle: deregister},
		post("/workflow-tasks/poll", poll(machine.Decide)),
		post("/workflow-tasks/{name}/history", workflowTaskHistory),
		post("/workflow-tasks/{name}/heartbeat", workflowTaskHeartbeat),
		post("/workflow-tasks/{name}/complete", completeWorkflowTask),
		post("/workflow-tasks/{name}/fail", failWorkflowTask),
		post("/activity-tasks/poll", poll(machine.RunActivity)),
		post("/activity-tasks/{name}/heartbeat", activityHeartbeat),
		post("/activity-tasks/{name}/complete", completeActivity),
		post("/activity-tasks/{name}/fail", failActivity),
		post("/query-tasks/poll", poll(machine.Query)),
		post("/query-tasks/{name}/complete", completeQuery),
		post("/query-tasks/{name}/fail", turnDown(machine.Query, problem.QueryRejected)),
		post("/update-validation-tasks/poll", poll(machine.Validate)),
		post("/update-validation-tasks/{name}/approve", approveUpdate),
		post("/update-validation-tasks/{name}/reject", turnDown(machine.Validate, problem.UpdateRejected)),
	}
}

// New returns the API of an engine. An empty token means loopback only.
func New(e *engine.Engine, token string) http.Handler {
	return &server{engine: e, token: token, routes: routes()}
}
