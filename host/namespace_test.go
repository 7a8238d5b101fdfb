package host_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/reprise-engine/reprise/plugins/store"
	"github.com/reprise-engine/reprise/sdk/client"
)

func TestNamespacesShareNothing(t *testing.T) {
	s := newStage(t)
	s.newNamespace("other")
	other := s.as(client.Config{Namespace: "other"})
	s.check(s.SetSecret(s.ctx, "key", []byte("ours")))
	ours := s.start("script", "wait go; count in", client.ID("same"), client.SearchAttributes(object{"Tier": "gold"}))
	s.newSchedule("same", "", client.ScheduleSettings{Paused: true})
	s.must(s.rawWorker("w", "q").register())
	s.check(s.LimitActivity(s.ctx, "call", 1))
	for _, list := range []string{"workflows", "modules", "secrets", "schedules", "workers", "task-queues", "activity-limits"} {
		length := func(namespace string) int {
			_, reply := s.raw(http.MethodGet, "/"+list, "", "X-Namespace", namespace)
			field := map[string]string{"task-queues": "task_queues", "activity-limits": "limits"}[list]
			if field == "" {
				field = list
			}
			return len(reply[field].([]any))
		}
		s.equal("the "+list+" of each", []int{length("default"), length("other")}, []int{1, 0})
	}
	s.equal("found there", other.found(client.Filter{Query: `Tier = "gold"`}), "")

	_, err := other.Start(s.ctx, "script", "")
	s.refused(err, "unknown_workflow_type")
	_, err = other.Workflow("same").Run(ours.RunID).Describe(s.ctx)
	s.refused(err, "instance_not_found")
	wasm, err := guestModule()
	s.check(err)
	_, err = other.Deploy(s.ctx, wasm, client.DeployOptions{Secrets: []string{"key"}})
	s.refused(err, "secret_not_found")

	other.deploy(guestModule, client.DeployOptions{})
	theirs := other.start("script", "wait go; receive in", client.ID("same"))
	_, err = other.Workflow("same").Upgrade(s.ctx, s.edition(2), plainly)
	s.refused(err, "module_not_found")
	other.start("script", "send same in hello; signal same go theirs")
	s.equal("their result", resultOf[string](other, theirs), "theirs hello")
	s.signal(ours, "go", "ours")
	s.equal("our result", s.result(ours), "ours 0")
}

func TestDeletedNamespaceLeavesNothing(t *testing.T) {
	s := newStage(t)
	kept := s.run("same", "wait go")
	s.newNamespace("other")
	other := s.as(client.Config{Namespace: "other"})
	other.deploy(guestModule, client.DeployOptions{})
	other.newSchedule("same", "", client.ScheduleSettings{Paused: true})
	w := other.start("script", "publish out x; wait go", client.ID("same"))
	s.refused(s.DeleteNamespace(s.ctx, "other"), "namespace_has_open_runs", `"same"`)
	s.refused(s.DeleteNamespace(s.ctx, "default"), "validation_failed")
	other.signal(w, "go", "went")
	resultOf[string](other, w)

	s.check(s.DeleteNamespace(s.ctx, "other"))
	_, err := other.Workflow("same").Describe(s.ctx)
	s.refused(err, "namespace_not_found")
	s.equal("rows", s.dumpOf("other"), []string(nil))
	messages, err := s.store.CountMessages(s.ctx, store.MessageQuery{Namespace: "other", WorkflowID: "same"})
	s.check(err)
	s.equal("messages", messages, int64(0))

	s.newNamespace("other")
	_, err = other.Start(s.ctx, "script", "")
	s.refused(err, "unknown_workflow_type")
	s.signal(kept, "go", "kept")
	s.equal("result", s.result(kept), "kept")
}

func TestDeletedNamespaceIsTakenFromItsTokens(t *testing.T) {
	n := newCluster(t).startHost(withRootToken)
	n.newNamespace("team")
	only, both := n.newToken("only", "read", "team"), n.newToken("both", "read", "team", "default")
	n.check(n.DeleteNamespace(n.ctx, "team"))
	n.newNamespace("team")
	for token, reason := range map[string]string{only: "unauthorized", both: "forbidden"} {
		_, err := n.as(client.Config{Token: token, Namespace: "team"}).Workflow("w").Describe(n.ctx)
		n.refused(err, reason)
	}
	status, _ := n.fetch(http.MethodGet, "/api/workflows", both)
	n.equal("the status in its other namespace", status, http.StatusOK)
}

func TestARepeatedCreationIsNotRefused(t *testing.T) {
	s := newStage(t)
	for path, fields := range map[string]string{
		"/namespaces": `"name":"shop"`,
		"/schedules":  `"schedule_id":"daily","spec":{"intervals":[{"every":"24h"}]},"action":{"workflow_type":"script"}`,
	} {
		s.answers(http.MethodPost, path, `{"request_id":"a",`+fields+`}`, http.StatusCreated, nil)
		s.answers(http.MethodPost, path, `{"request_id":"a",`+fields+`}`, http.StatusCreated, nil)
		s.answers(http.MethodPost, path, `{"request_id":"b",`+fields+`}`, http.StatusConflict, nil)
		s.answers(http.MethodPost, path, `{`+fields+`}`, http.StatusConflict, nil)
		s.answers(http.MethodPost, path, `{"request_id":"`+strings.Repeat("x", 256)+`",`+fields+`}`, http.StatusUnprocessableEntity, nil)
		if path == "/schedules" {
			s.answers(http.MethodPost, "/schedules/daily/pause", `{}`, http.StatusOK, nil)
			s.answers(http.MethodPost, path, `{"request_id":"a",`+fields+`}`, http.StatusCreated, object{"status": "paused"})
		}
	}
}
