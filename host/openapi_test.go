package host_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"go.yaml.in/yaml/v3"

	"github.com/reprise-engine/reprise/host"
	"github.com/reprise-engine/reprise/sdk/client"
)

// describedAPI sends requests, and checks them and their replies against the OpenAPI description.
type describedAPI struct {
	*node
	compiler *jsonschema.Compiler
	// unused has the routes that no request has gone to.
	unused map[string]bool
	token  string
}

func newDescribedAPI(n *node) *describedAPI {
	text, err := os.ReadFile("internal/httpapi/openapi.yaml")
	n.check(err)
	var document any
	n.check(yaml.Unmarshal(text, &document))
	d := &describedAPI{node: n, compiler: jsonschema.NewCompiler(), unused: map[string]bool{}}
	d.compiler.AssertFormat()
	n.check(d.compiler.AddResource("urn:api", document))
	for _, route := range host.Routes() {
		d.unused[route] = true
	}
	return d
}

// send fills the wildcards of a route with the values, and wants the status.
func (d *describedAPI) send(want int, route, body string, values ...any) map[string]any {
	d.t.Helper()
	method, path, _ := strings.Cut(route, " ")
	filled := fmt.Sprintf(strings.NewReplacer("{id}", "%s", "{run}", "%s", "{name}", "%s").Replace(path), values...)
	status, reply := d.raw(method, filled, body,
		"X-Durable-Workflow-Protocol-Version", "1.20", "Authorization", "Bearer "+d.token)
	if status != want {
		d.t.Fatalf("%s %s got status %d, want %d: %v", method, filled, status, want, reply)
	}
	path, _, _ = strings.Cut("/api"+path, "?")
	delete(d.unused, method+" "+path)
	validate := func(part string, value any) {
		d.t.Helper()
		escaped := url.PathEscape(strings.ReplaceAll(path, "/", "~1"))
		schema, err := d.compiler.Compile(fmt.Sprintf(
			"urn:api#/paths/%s/%s/%s/content/application~1json/schema", escaped, strings.ToLower(method), part))
		d.check(err)
		if err := schema.Validate(value); err != nil {
			d.t.Errorf("%s, %s: %v", route, part, err)
		}
	}
	if status >= http.StatusBadRequest {
		validate("responses/default", reply)
		return reply
	}
	validate(fmt.Sprint("responses/", status), reply)
	if strings.HasPrefix(body, "{") {
		var request any
		d.check(json.Unmarshal([]byte(body), &request))
		validate("requestBody", request)
	}
	return reply
}

func TestRepliesFitTheOpenAPIDescription(t *testing.T) {
	d := newDescribedAPI(newNode(t))
	d.callSandboxedRuns()
	d.callSchedules()
	d.callWorkers()
	d.callSettings()

	// These give no JSON, or have the types of a route that was called.
	others := []string{
		"/runs/{run}/", "/streams/", "GET /web/", "/metrics", "/openapi.yaml", "/update-validation-tasks/",
		"/query-tasks/{name}/",
	}
	for route := range d.unused {
		if route != "GET /" && !slices.ContainsFunc(others,
			func(part string) bool { return strings.Contains(route, part) }) {
			t.Errorf("no reply of %s was checked", route)
		}
	}
}

func (d *describedAPI) callSandboxedRuns() {
	const on = " /workflows/{id}"
	d.send(201, "POST /workflows?wait_seconds=10", `{"workflow_type": "sequence", "workflow_id": "done", "input": [1]}`)
	d.send(409, "POST /workflows", `{"workflow_type": "sequence", "workflow_id": "done", "input": [1]}`)
	d.send(422, "POST /workflows", `{"workflow_type": 1}`)
	_ = d.failureOf(d.start("errand", errand{Do: []string{"decline"}}, client.ID("failed")))
	d.signal(d.start("misbehave", "panic", client.ID("blocked")), "go", nil)
	open := d.start("collect", nil, client.ID("open"))
	d.send(202, "POST"+on+"/signal/{name}", `{"input": [1]}`, "open", "unknown")
	d.send(202, "POST"+on+"/message-streams/{name}/messages", `{"input": [1], "metadata": {}}`, "open", "in")
	d.send(200, "GET"+on+"/message-streams/{name}", "", "open", "in")
	d.send(200, "GET"+on+"/runs/{run}", "", "open", open.RunID)
	d.send(202, "GET"+on+"/result?wait_seconds=0", "", "open")
	for _, id := range []string{"done", "failed", "blocked", "open"} {
		for _, part := range []string{"", "/runs", "/history", "/history/export", "/logs", "/messages",
			"/message-streams"} {
			d.send(200, "GET"+on+part, "", id)
		}
		if id != "open" {
			d.send(200, "GET"+on+"/result", "", id)
		}
	}
	d.start("script", "serve", client.ID("script"))
	d.send(200, "POST"+on+"/query/{name}", `{}`, "script", "trace")
	d.send(200, "POST"+on+"/update/{name}",
		`{"input": [{"Do": "note a"}], "wait_for": "completed"}`, "script", "do")
	d.send(200, "POST"+on+"/update/{name}", `{"input": [{"Do": "sleep 1h"}], "dry_run": true}`, "script", "do")
	module := d.send(200, "GET"+on, "", "open")["module"]
	d.send(200, "GET"+on+"/stack", "", "open")
	d.send(200, "POST"+on+"/upgrade", fmt.Sprintf(`{"module": %q}`, module), "open")
	d.send(200, "POST"+on+"/redrive", `{"dry_run": true}`, "failed")
	d.send(409, "POST"+on+"/retry", `{}`, "open")
	d.send(200, "POST"+on+"/cancel", `{"reason": "enough"}`, "open")
	d.send(200, "POST"+on+"/terminate", `{}`, "blocked")
	d.send(200, "GET /workflows?page_size=3", "")
	d.send(200, "DELETE"+on, "", "blocked")
	continued := d.start("script", "continue { note second }", client.ID("continued"))
	resultOf[string](d.node, continued)
	d.send(200, "DELETE"+on+"/runs/{run}", "", "continued", continued.RunID)
}

func (d *describedAPI) callSchedules() {
	const on = " /schedules/{name}"
	d.send(201, "POST /schedules", `{"schedule_id": "s", "spec": {"intervals": [{"every": "24h"}]},
"action": {"workflow_type": "collect"}}`)
	d.send(200, "PUT"+on, `{"max_runs": 9, "note": "n", "memo": {"a": 1}, "overlap_policy": "buffer_all"}`, "s")
	for _, action := range []string{"/trigger", "/trigger", "/pause", "/resume"} {
		d.send(200, "POST"+on+action, `{}`, "s")
	}
	since := d.clock.Now().Add(-48 * time.Hour).Format(time.RFC3339)
	d.send(200, "POST"+on+"/backfill", fmt.Sprintf(`{"start_time": %q}`, since), "s")
	d.send(200, "GET"+on, "", "s")
	d.send(200, "GET"+on+"/history", "", "s")
	d.send(200, "GET /schedules", "")
	d.send(200, "DELETE"+on, "", "s")
}

func (d *describedAPI) callWorkers() {
	d.send(201, "POST /worker/register", `{"worker_id": "w", "task_queue": "q", "runtime": "external",
"supported_workflow_types": ["outside"], "supported_activity_types": ["pack"], "capabilities": ["query_tasks"],
		"workflow_command_contracts": {"outside": {"queries": ["ask"], "updates": ["change"], "update_validators": []}}}`)
	d.send(200, "POST /worker/heartbeat", `{"worker_id": "w"}`)
	d.send(200, "POST /worker/query-tasks/poll", `{"worker_id": "w", "task_queue": "q", "timeout_seconds": 0}`)
	d.send(201, "POST /workflows", `{"workflow_type": "outside", "workflow_id": "o", "task_queue": "q"}`)
	// take polls for a task, and returns it with a function that reports on it.
	take := func(kind, attempt string) (map[string]any, func(action, members string)) {
		poll := `{"worker_id": "w", "task_queue": "q", "history_page_size": 1}`
		task := d.send(200, "POST /worker/"+kind+"-tasks/poll", poll)["task"].(map[string]any)
		d.send(200, "GET /workflows/{id}", "", "o")
		d.send(200, "GET /task-queues/{name}", "", "q")
		return task, func(action, members string) {
			body := fmt.Sprintf(`{"lease_owner": "w", %q: %#v%s}`, attempt, task[attempt], members)
			d.send(200, "POST /worker/"+kind+"-tasks/{name}/"+action, body, task["task_id"])
		}
	}
	const pack = `{"type": "schedule_activity", "activity_type": "pack"}`
	task, report := take("workflow", "workflow_task_attempt")
	report("history", fmt.Sprintf(`, "next_history_page_token": %q`, task["next_history_page_token"]))
	report("heartbeat", "")
	report("complete", `, "commands": [`+pack+`, `+pack+`, `+pack+`, {"type": "start_timer", "delay_seconds": 900}]`)
	_, report = take("activity", "activity_attempt_id")
	report("heartbeat", `, "details": 1`)
	report("emit", `, "stream": "out", "chunk": 1, "request_id": "r"`)
	report("complete", `, "result": 1`)
	const exchange = `{"worker_id": "w", "task_queue": "q", "poll_request_id": %q, "room": %d, "outcomes": [%s]}`
	exchanged := d.send(200, "POST /worker/activity-tasks/exchange", fmt.Sprintf(exchange, "a", 1, ""))["tasks"].([]any)[0].(map[string]any)
	outcome := fmt.Sprintf(`{"task_id": %q, "activity_attempt_id": %q, "result": 1}`, exchanged["task_id"], exchanged["activity_attempt_id"])
	d.send(200, "POST /worker/activity-tasks/exchange", fmt.Sprintf(exchange, "b", 0, outcome))
	_, report = take("activity", "activity_attempt_id")
	report("fail", `, "failure": {"message": "no"}`)
	_, report = take("workflow", "workflow_task_attempt")
	report("fail", `, "failure": {"message": "no"}`)
	d.send(200, "POST /workflows/{id}/repair", `{}`, "o")
	d.send(202, "POST /workflows/{id}/update/{name}", `{}`, "o", "change")

	answered := make(chan error)
	go func() { answered <- d.Workflow("o").Query(d.ctx, "ask", nil, nil) }()
	query := d.send(200, "POST /worker/query-tasks/poll", `{"worker_id": "w", "task_queue": "q"}`)["task"].(map[string]any)
	d.send(200, "POST /worker/query-tasks/{name}/complete", `{"lease_owner": "w", "query_task_attempt": 1}`, query["query_task_id"])
	d.check(<-answered)

	for _, action := range []string{"promote", "drain", "resume"} {
		d.send(200, "POST /task-queues/{name}/build-ids/"+action, `{"build_id": "b"}`, "q")
		d.send(200, "GET /task-queues/{name}/build-ids", "", "q")
	}
	d.send(200, "GET /task-queues", "")
	d.send(200, "GET /workers", "")
	d.send(200, "GET /workers/{name}", "", "w")
	d.send(200, "DELETE /workers/{name}", "", "w")
	d.send(201, "POST /worker/register", `{"worker_id": "w", "task_queue": "q", "runtime": "go"}`)
	d.send(200, "DELETE /worker/registrations/{name}", "", "w")
}

func (d *describedAPI) callSettings() {
	d.send(201, "POST /namespaces", `{"name": "n"}`)
	d.send(200, "PUT /namespaces/{name}", `{"description": "d", "retention_days": 1}`, "n")
	d.send(200, "GET /namespaces/{name}", "", "n")
	d.send(200, "PUT /secrets/{name}", "value", "n")
	d.send(201, "POST /search-attributes", `{"name": "n", "type": "int"}`)
	d.send(200, "PUT /activity-limits/{name}", `{"max_concurrent": 1}`, "n")
	d.send(422, "POST /modules", "no module")
	for _, path := range []string{"live", "health", "ready", "stats", "cluster/info", "whoami", "modules"} {
		d.send(200, "GET /"+path, "")
	}
	d.token = d.send(201, "POST /tokens", `{"name": "n", "role": "admin"}`)["token"].(string)
	for _, collection := range []string{"secrets", "search-attributes", "activity-limits", "namespaces", "tokens"} {
		d.send(200, "GET /"+collection, "")
		d.send(200, "DELETE /"+collection+"/{name}", "", "n")
	}
}
