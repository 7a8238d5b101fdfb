package host_test

import (
	"fmt"
	"net/http"
	"net/url"
	"testing"

	"github.com/reprise-engine/reprise/host"
	"github.com/reprise-engine/reprise/sdk/client"
)

func TestListFiltersAndPages(t *testing.T) {
	n := newNode(t)
	resultOf[int](n, n.start("sequence", 1, client.ID("completed")))
	n.start("approval", nil, client.ID("running"))
	n.signal(n.start("misbehave", "panic", client.ID("blocked")), "go", nil)
	n.equal("status", n.failureOf(n.start("errand", errand{Do: []string{"decline"}}, client.ID("failed"))).Status, "failed")
	n.check(n.start("approval", nil, client.ID("terminated")).Terminate(n.ctx, ""))

	for filter, want := range map[string][]any{
		"":                       {"terminated", "failed", "blocked", "running", "completed"},
		"status=running":         {"blocked", "running"},
		"status=blocked":         {"blocked"},
		"status=failed":          {"terminated", "failed"},
		"status=terminated":      {"terminated"},
		"workflow_type=approval": {"terminated", "running"},
		"workflow_type=Approval": nil,
	} {
		var ids []any
		for token := any(""); token != nil; {
			_, page := n.raw(http.MethodGet, "/workflows?page_size=2&"+filter+"&next_page_token="+url.QueryEscape(token.(string)), "")
			for _, row := range page["workflows"].([]any) {
				ids = append(ids, row.(map[string]any)["workflow_id"])
			}
			token = page["next_page_token"]
		}
		n.equal(filter, ids, want)
	}
}

func TestHistoryIsPagedAndCanBeFollowed(t *testing.T) {
	n := newNode(t)
	long := n.start("parallel", 600)
	resultOf[int](n, long)
	events := n.events(long)
	n.equal("events", len(events), 1203)
	n.equal("last event", events[1202].Sequence, int64(1203))

	w := n.start("collect", nil)
	go func() { _ = w.Signal(n.ctx, "add", 5) }()
	_, page := n.raw(http.MethodGet, fmt.Sprintf("/workflows/%s/runs/%s/history?wait_new_event=1&next_page_token=Mg==", w.ID, w.RunID), "")
	event := page["events"].([]any)[0].(map[string]any)
	n.equal("event", []any{event["sequence"], event["payload"].(map[string]any)["arguments"]}, []any{3.0, []any{5.0}})
}

func TestRefusalsHaveAReason(t *testing.T) {
	n := newNode(t)
	w := n.start("collect", nil, client.ID("w"))
	other := n.start("collect", nil)
	for _, c := range []struct {
		method, path string
		headers      []string
		status       int
		reason       string
	}{
		{"GET", "/nothing", nil, 404, "not_found"},
		{"DELETE", "/workflows", nil, 405, "method_not_allowed"},
		{"GET", "/workflows/nobody", nil, 404, "instance_not_found"},
		{"GET", "/workflows/nobody/result", nil, 404, "instance_not_found"},
		{"GET", "/workflows/nobody/runs", nil, 404, "instance_not_found"},
		{"GET", "/workflows/w/runs/" + other.RunID, nil, 404, "run_not_found"},
		{"POST", "/workflows/w/runs/" + other.RunID + "/terminate", nil, 409, "historical_run_command_rejected"},
		{"GET", "/workflows?status=asleep", nil, 422, "validation_failed"},
		{"GET", "/workflows/w/history?next_page_token=x", nil, 422, "validation_failed"},
		{"GET", "/workflows", []string{"X-Namespace", "other"}, 404, "namespace_not_found"},
		{"GET", "/workflows", []string{"X-Durable-Workflow-Control-Plane-Version", "1"}, 400, "unsupported_control_plane_version"},
		{"GET", "/workflows", []string{"Host", "site.example"}, 403, "forbidden"},
		{"POST", "/workflows/w/terminate", []string{"Origin", "http://site.example"}, 403, "forbidden"},
	} {
		status, reply := n.raw(c.method, c.path, "", c.headers...)
		n.equal(c.method+" "+c.path, []any{status, reply["reason"]}, []any{c.status, c.reason})
	}
	n.equal("status", n.describe(w).Status, "running")
}

func TestTokenGuardsAllButHealth(t *testing.T) {
	n := newCluster(t).startHost(func(c *host.Config) { c.Token = "right" })
	for header, want := range map[string]int{"": 401, "Bearer wrong": 401, "right": 401, "Bearer right": 200} {
		status, _ := n.raw(http.MethodGet, "/workflows", "", "Authorization", header, "Host", "reprise.example")
		n.equal(header, status, want)
	}
	status, _ := n.raw(http.MethodGet, "/ready", "")
	n.equal("readiness", status, http.StatusOK)
}
