//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/reprise-engine/reprise/sdk/client"
)

// post calls a route for which there is no command.
func (p *process) post(path, body string) (reply map[string]any) {
	p.t.Helper()
	req, err := http.NewRequest(http.MethodPost, "http://"+p.address()+"/api"+path, strings.NewReader(body))
	must(p.t, err)
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("X-Durable-Workflow-Protocol-Version", "1.20")
	resp, err := http.DefaultClient.Do(req)
	must(p.t, err)
	must(p.t, json.NewDecoder(resp.Body).Decode(&reply))
	must(p.t, resp.Body.Close())
	if resp.StatusCode >= http.StatusMultipleChoices {
		p.t.Fatalf("%s: got status %d, %v", path, resp.StatusCode, reply)
	}
	return reply
}

func TestWorkersAndUnpolledQueuesAreShown(t *testing.T) {
	t.Parallel()
	server, sh := newShell(t).serve(newData(t))
	sh.run("workers").prints("").exits(0, "There are no workers.")
	sh.run("workers", "--json").prints(`{"workers":[],"task_queues":[]}`)

	server.post("/worker/register", `{"worker_id":"dock-1","task_queue":"docks","runtime":"python","supported_activity_types":["a\u001b[2J","b","c","d"]}`)
	sh.run("start", "elsewhere", "--id", "w", "--queue", "deserted").exits(0)

	if text := sh.run("workers").shows("dock-1", "active", "python", "b, c and 1 more", "deserted  1 ", "1 open, 0 blocked", "Sandbox backlog"); strings.Contains(text.stdout, "\x1b") {
		text.fatalf("want no control characters")
	}
	var listed struct {
		Workers []client.Worker
		Queues  []client.TaskQueue `json:"task_queues"`
	}
	out := sh.run("workers", "--json", "--queue", "deserted")
	if out.decode(&listed); len(listed.Workers) != 0 || len(listed.Queues) != 1 || listed.Queues[0].Stats.WorkflowTasks.Ready != 1 {
		out.fatalf("want one queue, with one task and no workers")
	}

	var d client.Description
	out = sh.run("describe", "w", "--json")
	if out.decode(&d); len(d.WaitingOn) != 1 || !d.WaitingOn[0].Unpolled || d.WaitingOn[0].Queue != "deserted" {
		out.fatalf("want a wait on the unpolled queue")
	}
	sh.run("describe", "w").shows("a workflow task on queue deserted", "Warning", d.WaitingOn[0].Warning)
}

func TestRepairGivesABlockedRunANewTask(t *testing.T) {
	t.Parallel()
	server, sh := newShell(t).serve(newData(t))
	poll := func() map[string]any {
		task, _ := server.post("/worker/workflow-tasks/poll", `{"worker_id":"w","task_queue":"q","timeout_seconds":0}`)["task"].(map[string]any)
		return task
	}
	server.post("/worker/register", `{"worker_id":"w","task_queue":"q","runtime":"python","supported_workflow_types":["order"]}`)
	sh.run("start", "order", "--id", "o").exits(0)
	sh.run("repair", "o").exits(0, "o is not stuck")
	sh.run("repair", "missing").exits(1, "missing")

	server.post(fmt.Sprint("/worker/workflow-tasks/", poll()["task_id"], "/fail"),
		`{"lease_owner":"w","workflow_task_attempt":1,"failure":{"type":"NonDeterministicReplayError","message":"step 1 differs"}}`)
	sh.run("describe", "o").shows("blocked", "step 1 differs")
	sh.run("repair", "o").exits(0, "o has a new workflow task")
	if poll() == nil {
		t.Fatal("the repaired run has no task")
	}
}

func TestDescribeListsTheStepsOfAWorkerOnce(t *testing.T) {
	t.Parallel()
	server, sh := newShell(t).serve(newData(t))
	server.post("/worker/register", `{"worker_id":"w","task_queue":"q","runtime":"python","supported_workflow_types":["order"],
		"workflow_command_contracts":{"order":{"updates":["set"],"update_validators":[]}}}`)
	sh.run("start", "order", "--id", "o").exits(0)
	task := server.post("/worker/workflow-tasks/poll", `{"worker_id":"w","task_queue":"q"}`)["task"].(map[string]any)
	server.post(fmt.Sprint("/worker/workflow-tasks/", task["task_id"], "/complete"), `{"lease_owner":"w","workflow_task_attempt":1,
		"commands":[{"type":"start_timer","delay_seconds":3600},{"type":"open_condition_wait","condition_key":"paid"}]}`)
	server.post("/workflows/o/update/set", `{"wait_for":"accepted"}`)

	if out := sh.run("describe", "o").shows("timer, until", "condition paid", "update set"); strings.Contains(out.stdout, "more steps") {
		out.fatalf("every step is listed")
	}
}

func TestWaitsOfWorkersAreWorded(t *testing.T) {
	for want, wait := range map[string]client.Wait{
		"activity pack (step 2) on queue docks, attempt 1": {Kind: "activity", Name: "pack", Step: 2, Attempt: 1, Queue: "docks"},
		"condition paid": {Kind: "condition", Name: "paid", Step: 3},
		"timer t1, until 0001-01-01T00:00:00.000Z": {Kind: "timer", Name: "t1", FireAt: new(time.Time)},
	} {
		if got := waitText(wait); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
