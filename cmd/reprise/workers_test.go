//go:build unix

package main

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/reprise-engine/reprise/sdk/client"
)

func TestWorkersAndUnpolledQueuesAreShown(t *testing.T) {
	t.Parallel()
	server, sh := newShell(t).serve(newData(t))
	sh.run("workers").prints("").exits(0, "There are no workers.")
	sh.run("workers", "--json").prints(`{"workers":[],"task_queues":[]}`)

	req, err := http.NewRequest(http.MethodPost, "http://"+server.address()+"/api/worker/register", strings.NewReader(
		`{"worker_id":"dock-1","task_queue":"docks","runtime":"python","supported_activity_types":["a\u001b[2J","b","c","d"]}`))
	must(t, err)
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("X-Durable-Workflow-Protocol-Version", "1.20")
	resp, err := http.DefaultClient.Do(req)
	must(t, err)
	must(t, resp.Body.Close())
	sh.run("start", "elsewhere", "--id", "w", "--queue", "deserted").exits(0)

	if text := sh.run("workers").shows("dock-1", "active", "python", "b, c and 1 more", "deserted  1 "); strings.Contains(text.stdout, "\x1b") {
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
