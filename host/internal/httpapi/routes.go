// Package httpapi turns HTTP requests into calls of the engine.
package httpapi

import (
	"net/http"
	"strings"

	"github.com/reprise-engine/reprise/host/internal/access"
	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/node"
	"github.com/reprise-engine/reprise/host/internal/problem"
)

// route is one method on one path. A segment in braces matches any text.
type route struct {
	method string
	path   string
	role   access.Role
	scope  scope
	handle func(*call) (reply, error)
	// operation names the route in the control_plane block of its replies.
	operation string
	// bringsWork lets a host that is overloaded refuse the route.
	bringsWork bool

	// pattern is the method and the whole path.
	pattern  string
	segments []string
}

// on makes a route of "METHOD /path", below /api.
func on(pattern string, role access.Role, handle func(*call) (reply, error)) route {
	method, path, _ := strings.Cut(pattern, " ")
	return route{method: method, path: path, role: role, handle: handle}.below("/api")
}

func (r route) below(prefix string) route {
	r.pattern, r.segments = r.method+" "+prefix+r.path, strings.Split(prefix+r.path, "/")
	return r
}

func (r route) as(operation string) route {
	r.operation = operation
	return r
}

func (r route) bringingWork() route {
	r.bringsWork = true
	return r
}

func (r route) within(s scope) route {
	r.scope = s
	return r
}

func routes() []route {
	const read, operate, admin = access.Read, access.Operate, access.Admin
	table := []route{
		on("GET /", access.AnyRole, serveFile("web/index.html")).within(public).below(""),
		on("GET /web/{name}", access.AnyRole, serveFile("web/")).within(public).below(""),
		on("GET /metrics", read, metrics).within(allNamespaces).below(""),
		on("GET /openapi.yaml", access.AnyRole, serveFile("openapi.yaml")).within(public),
		on("GET /live", access.AnyRole, live).within(public),
		on("GET /health", access.AnyRole, health).within(public),
		on("GET /ready", access.AnyRole, ready).within(public),
		on("GET /stats", read, stats).within(allNamespaces),
		on("GET /cluster/info", access.AnyRole, clusterInfo).within(anyNamespace),

		on("GET /whoami", access.AnyRole, whoAmI).within(anyNamespace),
		on("GET /tokens", admin, listTokens).within(allNamespaces),
		on("POST /tokens", admin, createToken).within(allNamespaces),
		on("DELETE /tokens/{name}", admin, revokeToken).within(allNamespaces),

		on("GET /namespaces", read, listNamespaces).within(anyNamespace),
		on("POST /namespaces", admin, createNamespace).within(allNamespaces),
		on("GET /namespaces/{name}", read, describeNamespace).within(ofNamespace),
		on("PUT /namespaces/{name}", admin, updateNamespace).within(ofNamespace),
		on("DELETE /namespaces/{name}", admin, deleteNamespace).within(allNamespaces),

		on("GET /modules", read, listModules),
		on("POST /modules", admin, deploy),
		on("GET /secrets", admin, listSecrets),
		on("PUT /secrets/{name}", admin, setSecret),
		on("DELETE /secrets/{name}", admin, deleteSecret),
		on("GET /search-attributes", read, listAttributes),
		on("POST /search-attributes", admin, defineAttribute),
		on("DELETE /search-attributes/{name}", admin, undefineAttribute),
		on("GET /activity-limits", read, listActivityLimits),
		on("PUT /activity-limits/{name}", operate, setActivityLimit),
		on("DELETE /activity-limits/{name}", operate, liftActivityLimit),

		on("GET /schedules", read, listSchedules),
		on("POST /schedules", operate, createSchedule),
		on("GET /schedules/{name}", read, describeSchedule),
		on("PUT /schedules/{name}", operate, updateSchedule),
		on("DELETE /schedules/{name}", operate, deleteSchedule),
		on("GET /schedules/{name}/history", read, scheduleHistory),
		on("POST /schedules/{name}/pause", operate, pauseSchedule),
		on("POST /schedules/{name}/resume", operate, resumeSchedule),
		on("POST /schedules/{name}/trigger", operate, triggerSchedule),
		on("POST /schedules/{name}/backfill", operate, backfillSchedule),

		on("GET /workers", read, listWorkers),
		on("GET /workers/{name}", read, describeWorker),
		on("DELETE /workers/{name}", admin, deregister),
		on("GET /task-queues", read, listTaskQueues),
		on("GET /task-queues/{name}", read, describeTaskQueue),
		on("GET /task-queues/{name}/build-ids", read, listBuilds),
		on("POST /task-queues/{name}/build-ids/drain", operate, editRollout(drainBuild)),
		on("POST /task-queues/{name}/build-ids/resume", operate, editRollout(resumeBuild)),
		on("POST /task-queues/{name}/build-ids/promote", operate, editRollout(promoteBuild)),
	}
	// The busiest come first, since a request is held against each in turn.
	return append(append(workflowRoutes(), workerRoutes()...), table...)
}

func workflowRoutes() []route {
	const read, operate = access.Read, access.Operate
	table := []route{
		on("POST /workflows", operate, start).as("start").bringingWork(),
		on("GET /workflows", read, list).as("list"),
		on("GET /workflows/{id}", read, describe).as("describe"),
		on("GET /workflows/{id}/runs", read, listRuns).as("list_runs"),
		on("GET /workflows/{id}/runs/{run}", read, describe).as("describe_run"),
		on("POST /workflows/{id}/message-streams/{name}/messages", operate, send).as("message_stream_append").bringingWork(),
		on("GET /workflows/{id}/message-streams", read, listInboxes).as("message_stream_list"),
		on("GET /workflows/{id}/message-streams/{name}", read, listInboxes).as("message_stream_describe"),
		on("GET /workflows/{id}/messages", read, listMessages).as("messages"),
		on("GET /workflows/{id}/streams/{name}", read, follow).as("follow"),
	}
	for _, run := range []string{" /workflows/{id}", " /workflows/{id}/runs/{run}"} {
		get, post := http.MethodGet+run, http.MethodPost+run
		table = append(table,
			on(get+"/result", read, result).as("result"),
			on(get+"/history", read, readHistory).as("history"),
			on(get+"/history/export", read, export).as("history_export"),
			on(get+"/logs", read, logs).as("logs"),
			on(get+"/stack", read, stack).as("stack"),
			on(post+"/query/{name}", read, query).as("query").bringingWork(),
			on(post+"/signal/{name}", operate, signal).as("signal").bringingWork(),
			on(post+"/update/{name}", operate, update).as("update").bringingWork(),
			on(post+"/cancel", operate, cancel).as("cancel"),
			on(post+"/terminate", operate, terminate).as("terminate"),
			on(post+"/redrive", operate, redrive).as("redrive"),
			on(post+"/repair", operate, repair).as("repair"),
			on(post+"/retry", operate, retryNow).as("retry"),
			on(post+"/upgrade", operate, upgrade).as("upgrade"),
		)
	}
	return table
}

func workerRoutes() []route {
	post := func(path string, handle func(*call) (reply, error)) route {
		return on("POST /worker"+path, access.Worker, handle)
	}
	return []route{
		post("/register", register),
		post("/heartbeat", workerHeartbeat),
		on("DELETE /worker/registrations/{name}", access.Worker, deregister),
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

// Routes lists every route, as "METHOD /path".
func Routes() (patterns []string) {
	for _, r := range routes() {
		patterns = append(patterns, r.pattern)
	}
	return patterns
}

// New returns the API of an engine.
func New(n *node.Node, guard *access.Guard) http.Handler {
	return &server{node: n, engine: n.Engine, guard: guard, routes: routes()}
}
