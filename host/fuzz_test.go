package host_test

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/reprise-engine/reprise/host"
)

// goodRequest succeeds once prepare has run. That returns the path's {name}, if it is not "n".
type goodRequest struct {
	route   string
	prepare func(*fuzzWorld) (name string)
	body    string
}

var fuzzedModule = string(puppet(`1|activity|{"name":"n","first_backoff_ms":900000000,"longest_backoff_ms":900000000}|[]
7|fail|{"message":"m"}|
9|receive|{"stream":"n","limit":1}|
6|fail|{"message":"m"}|
10|finish_update|{"update":3}|1
11|answer||1
12|answer||null`))

func goodRequests() []goodRequest {
	const (
		list     = `{"codec":"avro","blob":"wwHioz3/VYAiNwwCBAIA"}`
		labels   = `"memo":{"a":1},"search_attributes":{"a":[1,"x"]}`
		action   = `"workflow_type":"n","input":[1],"task_queue":"q","run_timeout_seconds":9,"execution_timeout_seconds":9`
		start    = action + `,"build_id":"","duplicate_policy":"fail","business_key":"k",` + labels
		schedule = `"spec":{"cron_expressions":["*/5 1-3 * JAN 7"],"intervals":[{"every":"PT1H","offset":"5m"}],"timezone":"Europe/Berlin"},"action":{` + action + `},` +
			`"overlap_policy":"buffer_one","jitter_seconds":1,"catch_up_window_seconds":60,"max_runs":3,"note":"x","paused":false,` + labels
		poll    = `{"worker_id":"n","task_queue":"q","build_id":"","registration_token":"","poll_request_id":"p","timeout_seconds":0,"lease_seconds":5,"task_kinds":["workflow"],"history_page_size":1}`
		failure = `"failure":{"message":"m","type":"t","reason":"update_validator_rejected","stack_trace":"s","class":"c","code":1,"non_retryable":false,"details":{"a":1},"validation_errors":{"a":["x"]}}}`
		retry   = `"arguments":` + list + `,"queue":"q","retry_policy":{"max_attempts":2,"backoff_seconds":[1],"non_retryable_error_types":["x"]}`

		ofDecision, ofActivity = `{"lease_owner":"n","workflow_task_attempt":1,`, `{"lease_owner":"n","activity_attempt_id":"$NAME.1",`
		ofQuery, ofValidation  = `{"lease_owner":"n","query_task_attempt":1,`, `{"lease_owner":"n","update_validation_attempt":1,`
	)
	after := func(requests ...string) func(*fuzzWorld) string {
		return func(w *fuzzWorld) string {
			for pair := range slices.Chunk(requests, 2) {
				w.must(w.send(pair[0], pair[1]))
			}
			return ""
		}
	}
	running := after("POST /workflows", `{"workflow_id":"w","workflow_type":"n"}`)
	failed := func(w *fuzzWorld) string { return running(w) + after("POST /workflows/w/cancel", "")(w) }
	retrying := func(w *fuzzWorld) string { running(w); w.performNext(); return "" }
	scheduled := after("POST /schedules", `{"schedule_id":"n",`+schedule+`}`)
	registration := `{"worker_id":"n","task_queue":"q","runtime":"go","sdk_version":"1","build_id":"","supported_workflow_types":["remote"],"supported_activity_types":["n"],` +
		`"capabilities":["query_tasks","update_validation_tasks"],"workflow_definition_fingerprints":{"remote":"f"},"max_concurrent_workflow_tasks":5,"max_concurrent_activity_tasks":5,` +
		`"workflow_command_contracts":{"remote":{"queries":["n"],"signals":["n"],"updates":["n","v"],"update_validators":["v"],"signal_contracts":[{"name":"n","parameters":[{"name":"a","type":"int"}]}]}}}`
	registered := after("POST /worker/register", registration)
	onWorker := after("POST /worker/register", registration, "POST /workflows", `{"workflow_id":"w","workflow_type":"remote","task_queue":"q"}`)
	deciding := func(w *fuzzWorld) string { onWorker(w); return w.lease(workflowTasks) }
	decided := func(w *fuzzWorld) string {
		return after("POST /worker/workflow-tasks/"+deciding(w)+"/complete", ofDecision+`"commands":[{"type":"schedule_activity","activity_type":"n",`+retry+`}]}`)(w)
	}
	updating := func(w *fuzzWorld) string {
		onWorker(w)
		w.update = w.must(w.send("POST /workflows/w/update/n", ""))["update_id"].(string)
		return w.lease(workflowTasks)
	}
	performing := func(w *fuzzWorld) string { decided(w); return w.lease(activityTasks) }
	querying := func(w *fuzzWorld) string { decided(w); w.ask("POST /workflows/w/query/n"); return w.lease(queryTasks) }
	validating := func(w *fuzzWorld) string {
		decided(w)
		w.ask("POST /workflows/w/update/v")
		return w.lease(validationTasks)
	}
	const complete, send = "POST /worker/workflow-tasks/{name}/complete", "POST /workflows/{id}/message-streams/{name}/messages"
	message := `{"request_id":"r","input":[1],"message_id":"m","correlation_id":"c","channel":"c","reference":"r","metadata":{"a":1},"expires_at":"2031-01-02T03:04:05Z"`
	return []goodRequest{
		{"POST /workflows", nil, `{"workflow_id":"w","request_id":"r",` + start + `}`},
		{"POST /workflows", registered, `{"workflow_id":"w",` + strings.Replace(start, `"n"`, `"remote"`, 1) + `}`},
		{send, nil, message + `,"start":{` + start + `}}`},
		{send, onWorker, message + `}`},
		{"POST /workflows/{id}/query/{name}", running, `{"input":` + list + `}`},
		{"POST /workflows/{id}/signal/{name}", nil, `{"request_id":"r","input":[1],"start":{` + start + `}}`},
		{"POST /workflows/{id}/signal/{name}", onWorker, `{"request_id":"r","input":[1]}`},
		{"POST /workflows/{id}/update/{name}", running, `{"request_id":"r","input":[1],"wait_for":"completed","wait_timeout_seconds":0,"dry_run":false}`},
		{"POST /workflows/{id}/update/{name}", onWorker, `{"request_id":"r","input":[1],"wait_for":"accepted","dry_run":false}`},
		{"POST /workflows/{id}/cancel", running, `{"request_id":"r","reason":"x"}`},
		{"POST /workflows/{id}/terminate", onWorker, `{"request_id":"r","reason":"x"}`},
		{"POST /workflows/{id}/redrive", failed, `{"request_id":"r","from_step":1,"dry_run":false}`},
		{"POST /workflows/{id}/repair", onWorker, `{"request_id":"r"}`},
		{"POST /workflows/{id}/retry", retrying, `{"request_id":"r","step":1}`},
		{"POST /workflows/{id}/upgrade", running, `{"module":"$MODULE","settings":{"env":{"a":"b"},"secrets":[]},"allow_changed_args":false,"dry_run":false}`},

		{"POST /tokens", nil, `{"name":"$NAMESPACE","role":"read","namespaces":["$NAMESPACE"]}`},
		{"POST /namespaces", nil, `{"name":"$NAMESPACE-2","description":"x","retention_days":1}`},
		{"PUT /namespaces/{name}", func(w *fuzzWorld) string { return w.namespace }, `{"description":"x","retention_days":1}`},
		{"POST /modules", nil, string(puppet(""))},
		{"PUT /secrets/{name}", nil, `value`},
		{"POST /search-attributes", nil, `{"name":"a","type":"int"}`},
		{"PUT /activity-limits/{name}", running, `{"max_concurrent":1}`},
		{"POST /schedules", nil, `{"schedule_id":"n",` + schedule + `}`},
		{"PUT /schedules/{name}", scheduled, `{` + schedule + `}`},
		{"POST /schedules/{name}/pause", scheduled, `{"note":"x"}`},
		{"POST /schedules/{name}/resume", scheduled, `{"note":"x"}`},
		{"POST /schedules/{name}/trigger", scheduled, `{"request_id":"r","overlap_policy":"allow_all"}`},
		{"POST /schedules/{name}/backfill", scheduled, `{"overlap_policy":"skip","start_time":"2030-01-02T01:00:00Z","end_time":"2030-01-02T03:00:00Z"}`},
		{"POST /task-queues/{name}/build-ids/drain", nil, `{"build_id":"b"}`},
		{"POST /task-queues/{name}/build-ids/resume", nil, `{"build_id":"b"}`},
		{"POST /task-queues/{name}/build-ids/promote", nil, `{"build_id":"b"}`},

		{"POST /worker/register", nil, registration},
		{"POST /worker/heartbeat", registered, `{"worker_id":"n","registration_token":""}`},
		{"POST /worker/workflow-tasks/poll", onWorker, poll},
		{"POST /worker/activity-tasks/poll", decided, poll},
		{"POST /worker/query-tasks/poll", registered, poll},
		{"POST /worker/update-validation-tasks/poll", registered, poll},
		{"POST /worker/workflow-tasks/{name}/history", deciding, ofDecision + `"next_history_page_token":"MCAwIDE=","history_page_size":1}`},
		{"POST /worker/workflow-tasks/{name}/heartbeat", deciding, ofDecision + `"result":1}`},
		{"POST /worker/workflow-tasks/{name}/fail", deciding, ofDecision + failure},
		{complete, deciding, ofDecision + `"commands":[{"type":"schedule_activity","activity_type":"n",` + retry +
			`,"start_to_close_timeout":1,"schedule_to_close_timeout":9,"schedule_to_start_timeout":1,"heartbeat_timeout":1,"parallel_group_base_sequence":1,"parallel_group_index":0},` +
			`{"type":"start_timer","delay_seconds":1,"parallel_group_path":[{"parallel_group_base_sequence":1,"parallel_group_index":1,"parallel_group_mode":"all"}]}]}`},
		{complete, deciding, ofDecision + `"commands":[{"type":"start_child_workflow","workflow_type":"n",` + retry +
			`,"execution_timeout_seconds":9,"run_timeout_seconds":1,"parent_close_policy":"terminate","cancellation_policy":"x"}]}`},
		{complete, deciding, ofDecision + `"commands":[{"type":"record_side_effect","result":1},{"type":"record_version_marker","change_id":"c","version":1},` +
			`{"type":"upsert_search_attributes","attributes":{"a":1},"attribute_types":{"a":"int"}},{"type":"open_signal_wait","signal_name":"n","timeout_seconds":1}]}`},
		{complete, deciding, ofDecision + `"commands":[{"type":"open_condition_wait","condition_key":"k","condition_wait_occurrence_id":"o","timeout_seconds":1}],` +
			`"message_stream_cursors":[{"stream_name":"n","through_position":0}],"message_stream_waits":[{"stream_name":"n","after_position":0}]}`},
		{complete, updating, ofDecision + `"commands":[{"type":"complete_update","update_id":"$UPDATE","result":1},{"type":"complete_workflow","result":[1]}]}`},
		{complete, updating, ofDecision + `"commands":[{"type":"fail_update","update_id":"$UPDATE","message":"m","exception_class":"c"},` +
			`{"type":"fail_workflow","message":"m","exception_type":"t","exception":{"a":1},"failed_step_sequence":1}]}`},
		{complete, deciding, ofDecision + `"commands":[{"type":"continue_as_new","workflow_type":"remote","queue":"q","arguments":` + list + `}]}`},
		{"POST /worker/activity-tasks/{name}/heartbeat", performing, ofActivity + `"details":{"a":1},"renew_only":false}`},
		{"POST /worker/activity-tasks/{name}/complete", performing, ofActivity + `"result":` + list + `}`},
		{"POST /worker/activity-tasks/{name}/fail", performing, ofActivity + failure},
		{"POST /worker/activity-tasks/{name}/emit", performing, ofActivity + `"stream":"n","chunk":{"a":1},"request_id":"r"}`},
		{"POST /worker/activity-tasks/exchange", decided, `{"worker_id":"n","task_queue":"q","poll_request_id":"r","repeat":true,"room":2,"timeout_seconds":0,` +
			`"lease_seconds":9,"outcomes":[{"task_id":"r.activity.1.1","activity_attempt_id":"r.activity.1.1.1","error":{"message":"m"},"emitted":true}]}`},
		{"POST /worker/query-tasks/{name}/complete", querying, ofQuery + `"result":1,"result_envelope":null}`},
		{"POST /worker/query-tasks/{name}/fail", querying, ofQuery + failure},
		{"POST /worker/update-validation-tasks/{name}/approve", validating, ofValidation + `"result":1}`},
		{"POST /worker/update-validation-tasks/{name}/reject", validating, ofValidation + failure},
	}
}

func TestEveryRouteWithABodyIsFuzzed(t *testing.T) {
	for _, route := range host.Routes() {
		// The routes that name a run have the same handlers.
		route = strings.NewReplacer("/api", "", "/runs/{run}", "").Replace(route)
		if route[0] == 'P' && !slices.ContainsFunc(goodRequests(), func(r goodRequest) bool { return r.route == route }) {
			t.Errorf("goodRequests lacks %s", route)
		}
	}
}

// FuzzRequestBodies sends any body where a good one would succeed. What is accepted must then be worked on and shown.
func FuzzRequestBodies(f *testing.F) {
	requests := goodRequests()
	for i, r := range requests {
		addFuzzSeed(f, uint8(i), i%2 == 0, r.body, []byte(nil))
	}
	h := newFuzzHost(f)
	f.Fuzz(func(t *testing.T, number uint8, speaksProtocol bool, body string, edits []byte) {
		w, r := h.newWorld(t), requests[int(number)%len(requests)]
		module := w.must(w.send("POST /modules?deploy=false", fuzzedModule))["module"].(string)
		if w.open(module); speaksProtocol {
			w.headers.Set("X-Durable-Workflow-Control-Plane-Version", "2")
		}
		name := "n"
		if r.prepare != nil {
			name = cmp.Or(r.prepare(w), name)
		}
		fill := strings.NewReplacer("{id}", "w", "{name}", name, "$NAMESPACE", w.namespace, "$NAME", name, "$MODULE", module, "$UPDATE", w.update)
		body = withAwkwardValues(body, edits)
		if err := w.send(fill.Replace(r.route), fill.Replace(body)).failure(); err != nil {
			if body == r.body {
				t.Fatalf("%s refuses a good body: %v", r.route, err)
			}
			return
		}
		if strings.Contains(r.route, "/schedules") {
			w.send("POST /schedules/n/trigger", "")
		}
		for _, kind := range []taskKind{workflowTasks, activityTasks} {
			w.send(fmt.Sprintf("POST /worker/%s-tasks/poll", kind), plainPoll)
		}
		w.work()
		w.readRun()
		for _, view := range []string{"schedules", "workers", "task-queues", "task-queues/n/build-ids", "activity-limits", "search-attributes", "modules"} {
			w.must(w.send("GET /"+view, ""))
		}
	})
}

const plainPoll = `{"worker_id":"n","task_queue":"q","timeout_seconds":0}`

// lease polls until it gets a task, and returns its ID.
func (w *fuzzWorld) lease(kind taskKind) (id string) {
	w.until("a poll gets a task", func() bool {
		polled := w.send(fmt.Sprintf("POST /worker/%s-tasks/poll", kind), plainPoll)
		w.must(polled)
		_, id, _ = polled.task().identity()
		return id != ""
	})
	return url.PathEscape(id)
}

// ask makes a request that waits for a worker's answer, and gives up when the test ends.
func (w *fuzzWorld) ask(route string) {
	ctx, giveUp := context.WithCancel(w.ctx)
	answered := make(chan struct{})
	go func() {
		defer close(answered)
		if response := w.record(ctx, route, `{"request_id":"asked"}`); response.Code == http.StatusInternalServerError {
			w.t.Errorf("%s: got %.1000s", route, response.Body)
		}
	}()
	w.t.Cleanup(func() { giveUp(); <-answered })
}
