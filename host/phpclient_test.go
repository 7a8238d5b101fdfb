package host_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"
)

// phpTrial is one worker with one run, spoken for as Durable Workflow's PHP SDK and command line do.
type phpTrial struct{ *node }

func newPHPTrial(t *testing.T, runtime string) phpTrial {
	p := phpTrial{newCluster(t).startHost()}
	p.post(http.StatusCreated, "/worker/register", `{"worker_id":"w","task_queue":"q","runtime":%q,
		"supported_workflow_types":["order"],"supported_activity_types":["charge"]}`, runtime)
	p.post(http.StatusCreated, "/workflows", `{"workflow_id":"o","workflow_type":"order","task_queue":"q"}`)
	return p
}

func (p phpTrial) post(want int, path, format string, args ...any) map[string]any {
	p.t.Helper()
	status, reply := p.raw(http.MethodPost, path, fmt.Sprintf(format, args...), "X-Durable-Workflow-Protocol-Version", "1.13")
	if status != want {
		p.t.Fatalf("%s answered %d, want %d: %v", path, status, want, reply["message"])
	}
	return reply
}

func (p phpTrial) poll(kind string) map[string]any {
	p.t.Helper()
	task, leased := p.post(http.StatusOK, "/worker/"+kind+"-tasks/poll", `{"worker_id":"w","task_queue":"q"}`)["task"].(map[string]any)
	if !leased {
		p.t.Fatalf("no %s task came", kind)
	}
	return task
}

func (p phpTrial) decide(commands string) {
	p.t.Helper()
	task := p.poll("workflow")
	p.post(http.StatusOK, fmt.Sprintf("/worker/workflow-tasks/%s/complete", task["task_id"]),
		`{"lease_owner":"w","workflow_task_attempt":%v,"commands":[%s]}`, task["workflow_task_attempt"], commands)
}

func (p phpTrial) completeActivity(want int, task map[string]any, result string) map[string]any {
	p.t.Helper()
	return p.post(want, fmt.Sprintf("/worker/activity-tasks/%s/complete", task["task_id"]),
		`{"lease_owner":"w","activity_attempt_id":%q,"result":%s}`, task["activity_attempt_id"], result)
}

func TestHealthHasATimestamp(t *testing.T) {
	n := newCluster(t).startHost()
	_, health := n.raw(http.MethodGet, "/health", "")
	n.contains(fmt.Sprint(health["timestamp"]), "T", "Z")
}

func TestRefusedPathsUnderWorkflowsHaveAControlPlaneBlock(t *testing.T) {
	n := newCluster(t).startHost()
	for path, reason := range map[string]string{
		"/workflows/o/archive": "unsupported", "/workflows/import/waterline-v1": "unsupported",
		"/workflows/o/nothing": "not_found", "/workflows/o": "method_not_allowed",
	} {
		_, reply := n.raw(http.MethodPost, path, "[]")
		block, _ := reply["control_plane"].(map[string]any)
		n.equal(path, []any{reply["reason"], block["operation"]}, []any{reason, "unknown"})
	}
}

func TestAResultMayBePlainJSON(t *testing.T) {
	p := newPHPTrial(t, "external")
	p.decide(`{"type":"schedule_activity","activity_type":"charge"}`)
	task := p.poll("activity")
	for _, damaged := range []string{`"no blob"`, `{"codec":"json","blob":"1"}`, `{"codec":"avro"}`, `1e999`} {
		p.completeActivity(http.StatusUnprocessableEntity, task, damaged)
	}
	p.completeActivity(http.StatusOK, task, `[]`)
	p.decide(`{"type":"complete_workflow","result":{"paid":true}}`)

	_, run := p.raw(http.MethodGet, "/workflows/o", "")
	p.equal("output", run["output"], map[string]any{"paid": true})
	_, page := p.raw(http.MethodGet, "/workflows/o/history", "", "X-Durable-Workflow-Control-Plane-Version", "2")
	p.contains(fmt.Sprint(page["events"]), "result:map[blob:wwHioz3/VYAiNwwA codec:avro]")
}

// staleStatus is how a report on a stale attempt is turned down. PHP's worker would exit on a 409.
var staleStatus = map[string]int{"php": http.StatusOK, "python": http.StatusConflict}

func TestPHPWorkerSurvivesAnActivityThatOutlastsItsRun(t *testing.T) {
	for runtime, status := range staleStatus {
		p := newPHPTrial(t, runtime)
		p.decide(`{"type":"schedule_activity","activity_type":"charge"}`)
		task := p.poll("activity")
		p.post(http.StatusAccepted, "/workflows/o/signal/stop", "[]")
		p.decide(`{"type":"fail_workflow","message":"stopped"}`)

		reply := p.completeActivity(status, task, "null")
		p.equal(runtime, []any{reply["reason"], reply["task_id"], reply["recorded"] == true}, []any{"stale_attempt", task["task_id"], false})
	}
}

func TestPHPWorkerSurvivesAnAttemptThatTimedOut(t *testing.T) {
	for runtime, status := range staleStatus {
		p := newPHPTrial(t, runtime)
		p.decide(`{"type":"schedule_activity","activity_type":"charge","start_to_close_timeout":20,
			"retry_policy":{"max_attempts":2,"backoff_seconds":[0]}}`)
		late := p.poll("activity")
		p.clock.skip(21 * time.Second)
		retry := p.poll("activity")

		for action, flag := range map[string]string{"heartbeat": "can_continue", "complete": "recorded", "fail": "recorded"} {
			reply := p.post(status, fmt.Sprintf("/worker/activity-tasks/%s/%s", late["task_id"], action),
				`{"lease_owner":"w","activity_attempt_id":%q,"result":1,"failure":{"message":"late"}}`, late["activity_attempt_id"])
			p.equal(runtime+" "+action, reply["reason"], "stale_attempt")
			if status == http.StatusOK {
				p.equal(action+" "+flag, reply[flag], false)
			}
		}
		p.equal("the retry is recorded", p.completeActivity(http.StatusOK, retry, "2")["recorded"], true)
	}
}

func TestPHPWorkerKeepsItsActivityThroughASilence(t *testing.T) {
	p := newPHPTrial(t, "php")
	p.decide(`{"type":"schedule_activity","activity_type":"charge"},{"type":"schedule_activity","activity_type":"charge"}`)
	finished, abandoned := p.poll("activity"), p.poll("activity")

	commits := p.stat("commits")
	p.clock.skip(2 * time.Minute)
	p.until("both leases have been reviewed", func() bool { return p.stat("commits") >= commits+2 })
	p.completeActivity(http.StatusOK, finished, "1")

	p.clock.skip(4 * time.Minute)
	p.post(http.StatusOK, "/worker/heartbeat", `{"worker_id":"w"}`)
	p.equal("the activity offered once its lease is over", p.poll("activity")["task_id"], abandoned["task_id"])
}
