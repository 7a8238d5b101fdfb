// Package httpapi routes HTTP requests, and serves the control plane: all routes but those of package workerapi.
package httpapi

import (
	"net/http"

	"github.com/reprise-engine/reprise/host/internal/access"
	"github.com/reprise-engine/reprise/host/internal/engine"
	"github.com/reprise-engine/reprise/host/internal/httpcall"
	"github.com/reprise-engine/reprise/host/internal/node"
	"github.com/reprise-engine/reprise/host/internal/ui"
	"github.com/reprise-engine/reprise/host/internal/workerapi"
)

func routes() []httpcall.Route {
	const read, operate, admin, anyRole = access.Read, access.Operate, access.Admin, access.AnyRole
	table := []httpcall.Route{
		httpcall.OnStream("GET /", anyRole, serveFile(ui.Files, "web/index.html")).Within(httpcall.Public).Below(""),
		httpcall.OnStream("GET /web/{name}", anyRole, serveFile(ui.Files, "web/")).Within(httpcall.Public).Below(""),
		httpcall.OnStream("GET /metrics", read, metrics).Within(httpcall.AllNamespaces).Below(""),
		httpcall.OnStream("GET /openapi.yaml", anyRole, serveFile(description, "openapi.yaml")).Within(httpcall.Public),
		httpcall.On("GET /live", anyRole, live).Within(httpcall.Public),
		httpcall.On("GET /health", anyRole, health).Within(httpcall.Public),
		httpcall.On("GET /ready", anyRole, ready).Within(httpcall.Public),
		httpcall.On("GET /stats", read, stats).Within(httpcall.AllNamespaces),
		httpcall.On("GET /cluster/info", anyRole, clusterInfo).Within(httpcall.AnyNamespace),

		httpcall.On("GET /whoami", anyRole, whoAmI).Within(httpcall.AnyNamespace),
		httpcall.On("GET /tokens", admin, listTokens).Within(httpcall.AllNamespaces),
		httpcall.OnBody("POST /tokens", admin, createToken).Within(httpcall.AllNamespaces),
		httpcall.On("DELETE /tokens/{name}", admin, revokeToken).Within(httpcall.AllNamespaces),

		httpcall.On("GET /namespaces", read, listNamespaces).Within(httpcall.AnyNamespace),
		httpcall.OnBody("POST /namespaces", admin, createNamespace).Within(httpcall.AllNamespaces),
		httpcall.On("GET /namespaces/{name}", read, describeNamespace).Within(httpcall.OfNamespace),
		httpcall.OnBody("PUT /namespaces/{name}", admin, updateNamespace).Within(httpcall.OfNamespace),
		httpcall.On("DELETE /namespaces/{name}", admin, deleteNamespace).Within(httpcall.AllNamespaces),

		httpcall.On("GET /modules", read, listModules),
		httpcall.On("POST /modules", admin, deploy),
		httpcall.On("GET /secrets", admin, listSecrets),
		httpcall.On("PUT /secrets/{name}", admin, setSecret),
		httpcall.On("DELETE /secrets/{name}", admin, deleteSecret),
		httpcall.On("GET /search-attributes", read, listAttributes),
		httpcall.OnBody("POST /search-attributes", admin, defineAttribute),
		httpcall.On("DELETE /search-attributes/{name}", admin, undefineAttribute),
		httpcall.On("GET /activity-limits", read, listActivityLimits),
		httpcall.OnBody("PUT /activity-limits/{name}", operate, setActivityLimit),
		httpcall.On("DELETE /activity-limits/{name}", operate, liftActivityLimit),

		httpcall.On("GET /schedules", read, listSchedules),
		httpcall.OnBody("POST /schedules", operate, createSchedule),
		httpcall.On("GET /schedules/{name}", read, describeSchedule),
		httpcall.OnBody("PUT /schedules/{name}", operate, updateSchedule),
		httpcall.On("DELETE /schedules/{name}", operate, deleteSchedule),
		httpcall.On("GET /schedules/{name}/history", read, scheduleHistory),
		httpcall.OnBody("POST /schedules/{name}/pause", operate, pauseSchedule),
		httpcall.OnBody("POST /schedules/{name}/resume", operate, resumeSchedule),
		httpcall.OnBody("POST /schedules/{name}/trigger", operate, triggerSchedule),
		httpcall.OnBody("POST /schedules/{name}/backfill", operate, backfillSchedule),

		httpcall.On("GET /workers", read, listWorkers),
		httpcall.On("GET /workers/{name}", read, describeWorker),
		httpcall.On("DELETE /workers/{name}", admin, workerapi.Deregister),
		httpcall.On("GET /task-queues", read, listTaskQueues),
		httpcall.On("GET /task-queues/{name}", read, describeTaskQueue),
		httpcall.On("GET /task-queues/{name}/build-ids", read, listBuilds),
		httpcall.OnBody("POST /task-queues/{name}/build-ids/drain", operate, editRollout(drainBuild)),
		httpcall.OnBody("POST /task-queues/{name}/build-ids/resume", operate, editRollout(resumeBuild)),
		httpcall.OnBody("POST /task-queues/{name}/build-ids/promote", operate, editRollout(promoteBuild)),
	}
	// The busiest come first, since a request is compared with each in turn.
	return append(append(workflowRoutes(), workerapi.Routes()...), table...)
}

func workflowRoutes() []httpcall.Route {
	const read, operate = access.Read, access.Operate
	table := []httpcall.Route{
		httpcall.OnBody("POST /workflows", operate, start).As("start").BringingWork(),
		httpcall.On("GET /workflows", read, list).As("list"),
		httpcall.On("GET /workflows/{id}", read, describe).As("describe"),
		httpcall.On("GET /workflows/{id}/runs", read, listRuns).As("list_runs"),
		httpcall.On("GET /workflows/{id}/runs/{run}", read, describe).As("describe_run"),
		httpcall.OnBody("POST /workflows/{id}/message-streams/{name}/messages", operate, send).
			As("message_stream_append").BringingWork(),
		httpcall.On("GET /workflows/{id}/message-streams", read, listInboxes).
			As("message_stream_list"),
		httpcall.On("GET /workflows/{id}/message-streams/{name}", read, describeInbox).
			As("message_stream_describe"),
		httpcall.On("GET /workflows/{id}/messages", read, listMessages).As("messages"),
		httpcall.OnStream("GET /workflows/{id}/streams/{name}", read, follow).As("follow"),
	}
	for _, run := range []string{" /workflows/{id}", " /workflows/{id}/runs/{run}"} {
		get, post := http.MethodGet+run, http.MethodPost+run
		table = append(table,
			httpcall.On(get+"/result", read, result).As("result"),
			httpcall.On(get+"/history", read, readHistory).As("history"),
			httpcall.OnStream(get+"/history/export", read, export).As("history_export"),
			httpcall.On(get+"/logs", read, logs).As("logs"),
			httpcall.On(get+"/stack", read, stack).As("stack"),
			httpcall.OnBody(post+"/query/{name}", read, query).As("query").BringingWork(),
			httpcall.OnBody(post+"/signal/{name}", operate, signal).As("signal").BringingWork(),
			httpcall.OnBody(post+"/update/{name}", operate, update).As("update").BringingWork(),
			httpcall.OnBody(post+"/cancel", operate, stop((*engine.Engine).Cancel, "cancel_requested")).
				As("cancel"),
			httpcall.OnBody(post+"/terminate", operate, stop((*engine.Engine).Terminate, "terminated")).
				As("terminate"),
			httpcall.OnBody(post+"/redrive", operate, redrive).As("redrive"),
			httpcall.OnBody(post+"/repair", operate, repair).As("repair"),
			httpcall.OnBody(post+"/retry", operate, retryNow).As("retry"),
			httpcall.OnBody(post+"/upgrade", operate, upgrade).As("upgrade"),
			httpcall.On(http.MethodDelete+run, access.Admin, deleteRuns).As("delete"),
		)
	}
	return table
}

// Routes lists every route, as "METHOD /path".
func Routes() (patterns []string) {
	for _, r := range routes() {
		patterns = append(patterns, r.Pattern)
	}
	return patterns
}

// New returns the API of a node, with any further routes.
func New(n *node.Node, guard *access.Guard, more ...httpcall.Route) http.Handler {
	return &server{node: n, guard: guard, routes: append(routes(), more...)}
}
