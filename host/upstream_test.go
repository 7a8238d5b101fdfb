package host_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
)

// Durable Workflow's clients are tested against these requests and replies.
const upstreamFixtures = "../../shared/upstream/control-plane"

type fixture struct {
	Request struct {
		Method, Path string
		Body, Query  object
	}
	Response any `json:"response_body"`
	CLI      struct {
		Body  any    `json:"expected_body"`
		Query object `json:"expected_query"`
	}
}

// notOnTheWire lists fields of the fixtures that only their mocks have, or that count limits which a queue here lacks.
func notOnTheWire(path string) bool {
	field := path[strings.LastIndex(path, ".")+1:]
	return field == "event_id" || strings.HasSuffix(path, "task.input") || strings.HasSuffix(path, "payload.activity_id") ||
		(strings.Contains(path, ".admission.") && strings.Count(path[strings.Index(path, ".admission."):], ".") > 2 && field != "status")
}

// misshapen names the fields of want that got lacks, or has with another type. Null fits any type.
func misshapen(path string, got, want any) (faults []string) {
	if got == nil || want == nil {
		return nil
	}
	if reflect.TypeOf(got) != reflect.TypeOf(want) {
		return []string{fmt.Sprintf("%s is a %T, not a %T", path, got, want)}
	}
	switch want := want.(type) {
	case object:
		for _, name := range slices.Sorted(maps.Keys(want)) {
			value, present := got.(object)[name]
			if field := path + "." + name; present {
				faults = append(faults, misshapen(field, value, want[name])...)
			} else if !notOnTheWire(field) {
				faults = append(faults, field+" is missing")
			}
		}
	case []any:
		for _, item := range want {
			closest := []string{path + " is empty"}
			for i, candidate := range got.([]any) {
				if found := misshapen(path, candidate, item); i == 0 || len(found) < len(closest) {
					closest = found
				}
			}
			faults = append(faults, closest...)
		}
	}
	return faults
}

// fixtureClient sends the fixtures' requests, with real IDs in place of those that a server makes up.
type fixtureClient struct {
	*node
	ids map[string]string
}

func newFixtureClient(t *testing.T) fixtureClient {
	if _, err := os.Stat(upstreamFixtures); errors.Is(err, fs.ErrNotExist) {
		t.Skipf("Durable Workflow's fixtures are not in the repository, and %s is absent", upstreamFixtures)
	}
	return fixtureClient{newCluster(t).startHost(), map[string]string{}}
}

// prepare returns the request of a fixture, and the check of its reply. The fields replace those of its body.
func (f fixtureClient) prepare(name string, fields ...object) (request func() rawReply, check func(rawReply) rawReply) {
	f.t.Helper()
	data, err := os.ReadFile(filepath.Join(upstreamFixtures, name+"-parity.json"))
	f.check(err)
	text := string(data)
	for made, actual := range f.ids {
		for _, end := range []string{`"`, "/"} {
			text = strings.ReplaceAll(text, made+end, actual+end)
		}
	}
	var fx fixture
	f.check(json.Unmarshal([]byte(text), &fx))
	body, _ := fx.CLI.Body.(object)
	query := url.Values{}
	for _, given := range []object{fx.Request.Query, fx.CLI.Query} {
		for key, value := range given {
			query.Set(key, fmt.Sprint(value))
		}
	}
	request = func() rawReply {
		return f.rawWorker("", "").send(fx.Request.Method, fx.Request.Path+"?"+query.Encode(), append([]object{body, fx.Request.Body}, fields...)...)
	}
	return request, func(reply rawReply) rawReply {
		f.t.Helper()
		if err := reply.failure(); err != nil {
			f.t.Fatalf("%s: %v", name, err)
		}
		for _, fault := range misshapen(name, reply.body, fx.Response) {
			f.t.Error(fault)
		}
		return reply
	}
}

func (f fixtureClient) try(name string, fields ...object) rawReply {
	f.t.Helper()
	request, check := f.prepare(name, fields...)
	return check(request())
}

// holds has the fixtures' made-up task stand for a real one.
func (f fixtureClient) holds(madeUp string, task rawTask) rawTask {
	_, id, _ := task.identity()
	f.ids[madeUp] = id
	return task
}

func TestUpstreamFixturesOfTheControlPlane(t *testing.T) {
	f := newFixtureClient(t)
	for _, name := range []string{"namespace-create", "namespace-describe", "namespace-list"} {
		f.try(name)
	}
	w := f.rawWorker("w", "orders")
	f.must(w.register(object{
		"supported_workflow_types": []string{"orders.process"}, "capabilities": []string{"query_tasks"},
		"workflow_command_contracts": object{"orders.process": object{"update_validators": []string{}}},
	}))
	run := f.try("workflow-start", object{"search_attributes": object{"CustomerId": "42", "Tier": "gold"}}).body["run_id"].(string)
	f.ids["run-polyglot-231"], f.ids["run-polyglot-231-002"] = run, run
	f.must(w.decide(f.leased(w.poll(workflowTasks)), object{"type": "schedule_activity", "activity_type": "reserve_inventory"}))
	for _, name := range []string{"workflow-describe", "workflow-show-run", "workflow-list", "workflow-list-runs", "workflow-history", "workflow-repair"} {
		f.try(name)
	}

	f.try("workflow-history-export")
	request, check := f.prepare("workflow-query")
	answer := inBackground(request)
	asked := f.leased(w.poll(queryTasks))
	f.equal("the query's arguments", unsealed(asked["query_arguments"]), `[{"currency":"USD","include_line_items":true}]`)
	f.must(w.report(asked, "complete", object{"result": "packed"}))
	f.equal("the query's result", check(<-answer).body["result"], "packed")

	request, check = f.prepare("workflow-update")
	answer = inBackground(request)
	task := f.leased(w.poll(workflowTasks))
	f.must(w.decide(task, object{"type": "complete_update", "update_id": task["workflow_update_id"], "result": sealed(`50`)}))
	f.equal("the update's result", check(<-answer).body["result"], 50.0)

	f.equal("signal", f.try("workflow-signal").body["outcome"], "signal_received")
	f.equal("cancel", f.try("workflow-cancel").body["outcome"], "cancelled")
	f.ids["wf-polyglot-231"] = "second"
	f.try("workflow-start")
	f.equal("terminate", f.try("workflow-terminate").body["outcome"], "terminated")
}

func TestUpstreamFixturesOfTheWorkerPlane(t *testing.T) {
	f := newFixtureClient(t)
	w := f.rawWorker("polyglot-worker-231", "external-workflows")
	f.ids["orders-critical"], f.ids["external-activities"], f.ids["inventory.sync-page"] = w.queue, w.queue, "inventory.sync"
	f.try("worker-register")
	f.try("worker-describe")
	f.try("worker-list")
	f.must(w.startRun("orders.fulfillment", "order-231"))
	first := f.holds("workflow-task-231", f.try("workflow-task-poll").task())
	f.try("task-queue-describe")
	f.try("task-queue-list")
	f.try("workflow-task-fail", object{"workflow_task_attempt": first.attempt()})

	f.must(w.post("/workflows/order-231/repair", nil))
	for _, action := range []string{"activity-complete", "activity-fail"} {
		task := f.holds("workflow-task-231", f.leased(w.poll(workflowTasks)))
		f.try("workflow-task-complete", object{"workflow_task_attempt": task.attempt()})
		attempt := f.holds("activity-task-231", f.leased(w.poll(activityTasks)))
		f.try(action, object{"activity_attempt_id": attempt["activity_attempt_id"]})
	}
	task := f.holds("workflow-task-231", f.leased(w.poll(workflowTasks, object{"history_page_size": 1})))
	f.try("workflow-task-history", object{"workflow_task_attempt": task.attempt(), "next_history_page_token": task["next_history_page_token"], "history_page_size": 8})
	f.must(w.decide(task))

	f.must(w.poll(queryTasks, object{"timeout_seconds": 0}))
	for action, status := range map[string]int{"query-task-complete": 200, "query-task-fail": 404} {
		answer := inBackground(func() rawReply { return w.post("/workflows/order-231/query/current_status", nil) })
		f.holds("query-task-231", f.try("query-task-poll").task())
		f.try(action)
		f.equal("the caller's status after "+action, (<-answer).status, status)
	}
	f.try("worker-deregister")
}

func TestUpstreamFixturesOfOperations(t *testing.T) {
	f := newFixtureClient(t)
	for _, name := range []string{"namespace-create", "namespace-update", "namespace-delete", "search-attribute-create"} {
		f.try(name)
	}
	w := f.rawWorker("w", "orders-critical")
	for _, name := range []string{"CustomerId", "Priority"} {
		f.must(w.post("/search-attributes", object{"name": name, "type": "keyword"}))
	}
	f.try("search-attribute-list")
	f.try("search-attribute-delete")

	f.ids["daily-order-rollup"], f.ids["inventory-refresh"] = "daily-inventory-check", "daily-inventory-check"
	f.must(w.post("/schedules", object{"spec": object{"intervals": []object{{"every": "P1D"}}}, "action": object{"workflow_type": "refresh"}, "paused": true}))
	for _, action := range []string{"create", "resume", "describe", "list", "pause", "update", "resume", "trigger", "pause", "backfill"} {
		f.try("schedule-" + action)
	}
	f.equal("a trigger behind a run", f.must(w.post("/schedules/daily-inventory-check/trigger", nil))["outcome"], "skipped")
	f.try("schedule-history")
	f.try("schedule-delete")

	f.must(w.register(object{"build_id": "build-2026.04.21-z9", "sdk_version": "1"}))
	for _, name := range []string{"id-promote", "ids", "id-drain", "id-resume"} {
		f.try("task-queue-build-" + name)
	}
}
