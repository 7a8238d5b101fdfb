package host_test

import (
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/reprise-engine/reprise/host"
	"github.com/reprise-engine/reprise/sdk/client"
)

const rootToken = "the root token"

func withRootToken(c *host.Config) { c.Token = rootToken }

// whoMay has each route under the callers that it lets in. A role's token is for the namespace "default" alone,
// "stranger" is an admin of another namespace, and "monitor" reads all of them. An admin of all may call any.
// RUN stands for a workflow and for one of its runs.
var whoMay = map[string][]string{
	"nobody read worker operate admin stranger monitor": {
		"GET /", "GET /web/{name}", "GET /api/openapi.yaml", "GET /api/live", "GET /api/health", "GET /api/ready",
	},
	"read worker operate admin stranger monitor": {"GET /api/cluster/info", "GET /api/whoami"},
	"read operate admin stranger monitor":        {"GET /api/namespaces"},
	"monitor":                                    {"GET /metrics", "GET /api/stats"},
	"": {
		"GET /api/tokens", "POST /api/tokens", "DELETE /api/tokens/{name}", "POST /api/namespaces", "DELETE /api/namespaces/{name}",
	},
	"read operate admin monitor": {
		"GET /api/namespaces/{name}", "GET /api/modules", "GET /api/search-attributes", "GET /api/activity-limits",
		"GET /api/schedules", "GET /api/schedules/{name}", "GET /api/schedules/{name}/history",
		"GET /api/workers", "GET /api/workers/{name}", "GET /api/task-queues", "GET /api/task-queues/{name}", "GET /api/task-queues/{name}/build-ids",
		"GET /api/workflows", "GET /api/workflows/{id}/runs", "GET /api/workflows/{id}/messages", "GET /api/workflows/{id}/streams/{name}",
		"GET /api/workflows/{id}/message-streams", "GET /api/workflows/{id}/message-streams/{name}",
		"GET RUN", "GET RUN/result", "GET RUN/history", "GET RUN/history/export", "GET RUN/logs", "GET RUN/stack", "POST RUN/query/{name}",
	},
	"operate admin": {
		"PUT /api/activity-limits/{name}", "DELETE /api/activity-limits/{name}",
		"POST /api/schedules", "PUT /api/schedules/{name}", "DELETE /api/schedules/{name}", "POST /api/schedules/{name}/pause",
		"POST /api/schedules/{name}/resume", "POST /api/schedules/{name}/trigger", "POST /api/schedules/{name}/backfill",
		"POST /api/task-queues/{name}/build-ids/drain", "POST /api/task-queues/{name}/build-ids/resume", "POST /api/task-queues/{name}/build-ids/promote",
		"POST /api/workflows", "POST /api/workflows/{id}/message-streams/{name}/messages", "POST RUN/signal/{name}", "POST RUN/update/{name}",
		"POST RUN/cancel", "POST RUN/terminate", "POST RUN/redrive", "POST RUN/repair", "POST RUN/retry", "POST RUN/upgrade",
	},
	"admin": {
		"PUT /api/namespaces/{name}", "POST /api/modules", "GET /api/secrets", "PUT /api/secrets/{name}", "DELETE /api/secrets/{name}",
		"POST /api/search-attributes", "DELETE /api/search-attributes/{name}", "DELETE /api/workers/{name}", "DELETE RUN",
	},
	"worker admin": {
		"POST /api/worker/register", "POST /api/worker/heartbeat", "DELETE /api/worker/registrations/{name}",
		"POST /api/worker/workflow-tasks/poll", "POST /api/worker/workflow-tasks/{name}/history", "POST /api/worker/workflow-tasks/{name}/heartbeat",
		"POST /api/worker/workflow-tasks/{name}/complete", "POST /api/worker/workflow-tasks/{name}/fail",
		"POST /api/worker/activity-tasks/poll", "POST /api/worker/activity-tasks/{name}/heartbeat",
		"POST /api/worker/activity-tasks/{name}/complete", "POST /api/worker/activity-tasks/{name}/fail",
		"POST /api/worker/activity-tasks/exchange", "POST /api/worker/activity-tasks/{name}/emit",
		"POST /api/worker/query-tasks/poll", "POST /api/worker/query-tasks/{name}/complete", "POST /api/worker/query-tasks/{name}/fail",
		"POST /api/worker/update-validation-tasks/poll", "POST /api/worker/update-validation-tasks/{name}/approve",
		"POST /api/worker/update-validation-tasks/{name}/reject",
	},
}

func (n *node) newToken(name, role string, namespaces ...string) string {
	n.t.Helper()
	text, err := n.CreateToken(n.ctx, client.Token{Name: name, Role: role, Namespaces: namespaces})
	n.check(err)
	return text
}

// as is the same host, called with another token or in another namespace.
func (n *node) as(config client.Config) *node {
	n.t.Helper()
	other := *n
	var err error
	config.Server = n.url
	other.Client, err = client.New(config)
	n.check(err)
	return &other
}

func (n *node) newNamespace(name string) {
	n.t.Helper()
	_, err := n.CreateNamespace(n.ctx, name, client.NamespaceSettings{})
	n.check(err)
}

// fetch sends a request with no body to any path.
func (n *node) fetch(method, path, token string) (status int, body string) {
	n.t.Helper()
	request, err := http.NewRequestWithContext(n.ctx, method, n.url+path, nil)
	n.check(err)
	if request.Header.Set("X-Durable-Workflow-Protocol-Version", "1.20"); token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	response, err := http.DefaultClient.Do(request)
	n.check(err)
	data, err := io.ReadAll(response.Body)
	n.check(err)
	n.check(response.Body.Close())
	return response.StatusCode, string(data)
}

func TestEveryRouteLetsInOnlyItsCallers(t *testing.T) {
	n := newCluster(t).startHost(withRootToken)
	n.newNamespace("other")
	tokens := map[string]string{
		"nobody": "", "forger": "reprise.admin.AAAAAAAAAAAAAAAAAAAAAAAAAA", "owner": n.newToken("owner", "admin"),
		"stranger": n.newToken("stranger", "admin", "other"), "monitor": n.newToken("monitor", "read"),
	}
	for _, role := range []string{"read", "worker", "operate", "admin"} {
		tokens[role] = n.newToken(role, role, "default")
	}
	allowed := map[string][]string{}
	for callers, routes := range whoMay {
		for _, route := range routes {
			for _, run := range []string{"/api/workflows/{id}", "/api/workflows/{id}/runs/{run}"} {
				allowed[strings.Replace(route, "RUN", run, 1)] = strings.Fields(strings.Replace(callers, "nobody", "nobody forger", 1) + " owner")
			}
		}
	}
	for _, route := range host.Routes() {
		if allowed[route] == nil {
			t.Errorf("the table lacks %s", route)
			continue
		}
		method, path, _ := strings.Cut(strings.NewReplacer("{id}", "w", "{run}", "r", "{name}", "default").Replace(route), " ")
		for caller, token := range tokens {
			refusal := http.StatusForbidden
			if caller == "nobody" || caller == "forger" {
				refusal = http.StatusUnauthorized
			}
			status, body := n.fetch(method, path, token)
			letIn := status != http.StatusUnauthorized && status != http.StatusForbidden
			if want := slices.Contains(allowed[route], caller); letIn != want || (!want && status != refusal) || status >= 500 {
				t.Errorf("%s answers %s with %d %.200s", route, caller, status, body)
			}
		}
		delete(allowed, route)
	}
	n.equal("the routes that only the table has", allowed, map[string][]string{})
}

func TestTokensAreStoredHashedAndRevokedOnEveryHost(t *testing.T) {
	c := newCluster(t)
	first, second := c.startHost(), c.startHost()
	adminText := first.newToken("boss", "admin")
	_, err := first.Tokens(c.ctx)
	c.refused(err, "unauthorized")
	admin := first.as(client.Config{Token: adminText})
	text := admin.newToken("ci", "read")
	statusOn := func(n *node, token string) int {
		status, _ := n.fetch(http.MethodGet, "/api/workflows", token)
		return status
	}
	c.until("the other host is closed", func() bool { return statusOn(second, "") == http.StatusUnauthorized })
	c.equal("the status with the token", statusOn(second, text), http.StatusOK)

	secret := text[strings.LastIndex(text, ".")+1:]
	_, listed := first.fetch(http.MethodGet, "/api/tokens", adminText)
	c.contains(listed, `"ci"`, `"boss"`)
	stored := c.records("token")
	c.equal("stored tokens", len(stored), 2)
	for _, shown := range []string{listed, first.log.String(), string(stored[0].Data), string(stored[1].Data)} {
		c.equal("the secret in "+shown, strings.Contains(shown, secret), false)
	}

	for reason, token := range map[string]client.Token{
		"token_already_exists": {Name: "ci", Role: "admin"},
		"validation_failed":    {Name: "x", Role: "any"},
		"namespace_not_found":  {Name: "x", Role: "read", Namespaces: []string{"typo"}},
	} {
		_, err := admin.CreateToken(c.ctx, token)
		c.refused(err, reason)
	}
	c.check(admin.RevokeToken(c.ctx, "ci"))
	c.equal("the status once revoked", statusOn(first, text), http.StatusUnauthorized)
	c.until("the other host refuses it", func() bool { return statusOn(second, text) == http.StatusUnauthorized })
	admin.newToken("ci", "read")
	c.equal("the status once its name is used again", statusOn(first, text), http.StatusUnauthorized)
}

func TestHistoryNamesTheTokenThatIntervened(t *testing.T) {
	s := newStage(t, withRootToken)
	ada := s.as(client.Config{Token: s.newToken("ada", "operate")})
	by := func(id string) (acts []string) {
		for _, event := range s.events(s.Workflow(id)) {
			var payload struct{ By string }
			if s.check(json.Unmarshal(event.Payload, &payload)); payload.By != "" {
				acts = append(acts, event.Type+" by "+payload.By)
			}
		}
		return acts
	}

	s.run("cancelled", "wait go")
	s.check(ada.Workflow("cancelled").Cancel(s.ctx, ""))
	s.untilStatus("cancelled", client.StatusCancelled)
	s.equal("cancelled", by("cancelled"), []string{"CancelRequested by ada"})

	s.run("upgraded", "wait go")
	module := s.edition(2)
	_, err := ada.Workflow("upgraded").Upgrade(s.ctx, module, client.UpgradeOptions{Settings: &client.DeployOptions{AllowHTTP: []string{"127.0.0.1:1"}}})
	s.refused(err, "forbidden", "admin")
	_, err = ada.Workflow("upgraded").Upgrade(s.ctx, module, plainly)
	s.check(err)
	s.check(s.Workflow("upgraded").Terminate(s.ctx, ""))
	s.equal("upgraded", by("upgraded"), []string{"WorkflowUpgraded by ada", "TerminateRequested by root"})

	s.service.set("bank", broken)
	s.untilFailed(s.run("redriven", "call bank"))
	s.service.set("bank", working)
	_, err = ada.Workflow("redriven").Redrive(s.ctx)
	s.check(err)
	s.untilStatus("redriven", client.StatusCompleted)
	s.equal("redriven", by("redriven"), []string{"WorkflowStarted by ada"})
}

func TestProbeThroughAProxyIsAnsweredBeforeAnyOtherRequest(t *testing.T) {
	c := newCluster(t)
	probe := func(n *node) int {
		request, err := http.NewRequestWithContext(c.ctx, http.MethodGet, n.url+"/api/health", nil)
		c.check(err)
		request.Host = "reprise.example"
		response, err := http.DefaultClient.Do(request)
		c.check(err)
		c.check(response.Body.Close())
		return response.StatusCode
	}
	first := c.startHost()
	c.equal("the status with no tokens", probe(first), http.StatusForbidden)
	first.newToken("boss", "admin")
	c.equal("the status on a new host", probe(c.startHost()), http.StatusOK)
}
