package host_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/reprise-engine/reprise/sdk/client"
)

func (n *node) runCount() (count int) {
	for _, err := range n.List(n.ctx, client.Filter{}) {
		n.check(err)
		count++
	}
	return count
}

func TestRefusedStartSaysWhyAndMakesNoRun(t *testing.T) {
	n := newNode(t)
	input := func(argument string) string { return `{"workflow_type":"echo","input":[` + argument + `]}` }
	nested := func(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }
	for _, c := range []struct {
		body    string
		status  int
		message []string
	}{
		{input(`"` + strings.Repeat("x", 4<<20-1) + `"`), 413, []string{"4194305 bytes", "4194304", "--max-payload-bytes"}},
		{input(nested(129)), 422, []string{"129 deep", "128", "--max-payload-depth"}},
		{input(nested(20000)), 422, []string{"--max-payload-depth"}},
		{`{"workflow_type":"echo","workflow_id":""}`, 422, []string{"workflow_id is blank"}},
		{`{"workflow_type":"echo","workflow_id":" \t "}`, 422, []string{"workflow_id is blank"}},
		{`{"workflow_type":"echo","workflow_id":"` + strings.Repeat("é", 128) + `"}`, 422, []string{"256 bytes", "255", "--max-name-bytes"}},
		{"{\"workflow_type\":\"echo\",\"workflow_id\":\"a\xff\"}", 422, []string{"not UTF-8"}},
		{`{"workflow_type":"echo","workflow_id":"\ud800"}`, 422, []string{"not UTF-8"}},
		{`{"workflow_type":"echo","workflow_id":7}`, 422, []string{"workflow_id cannot be a JSON number"}},
		{`{"workflow_type":"echo","input":{"a":1}}`, 422, []string{"list of arguments"}},
		{`{"workflow_type":"echo","duplicate_policy":"maybe"}`, 422, []string{"use-existing"}},
		{`{}`, 422, []string{"workflow_type is blank"}},
		{`{"workflow_type":`, 400, []string{"not JSON"}},
		{`{"workflow_type":"ecko"}`, 422, []string{`"ecko"`, "reprise deploy", `"echo"`}},
		{`{"workflow_type":"typed","input":[{"Quantity":"two"}]}`, 422, []string{"Quantity"}},
	} {
		status, reply := n.raw(http.MethodPost, "/workflows", c.body)
		n.equal(fmt.Sprintf("status for %.80s", c.body), status, c.status)
		n.contains(reply["message"].(string), c.message...)
	}
	n.equal("runs", n.runCount(), 0)
}

func TestPayloadsComeBackExactly(t *testing.T) {
	cachedAndEvicted(t, func(t *testing.T, n *node) {
		for _, value := range []string{
			`"a\u0000b"`, "\"\xff\xfe\"", `9007199254740993`, `7.0`, `{"<é>":["\\","'; --"]}`,
			strings.Repeat("[", 128) + strings.Repeat("]", 128), `"` + strings.Repeat("x", 4<<20-2) + `"`,
		} {
			w := n.start("echo", json.RawMessage(value))
			n.equal("result", string(resultOf[json.RawMessage](n, w)), value)
			n.equal("input", string(n.describe(w).Input), "["+value+"]")
		}
		throughGoString := []byte("a\x00\xff\xc3(\uFFFD")
		n.equal("bytes", resultOf[[]byte](n, n.start("bytes", throughGoString)), throughGoString)
	})
}

func TestEveryAcceptedIDCanBeAddressed(t *testing.T) {
	n := newNode(t)
	ids := []string{"a", "A", "a ", " a", "é", "e\u0301", "/", ".", "..", "a/runs/b", "%2F", "a?b#c", "a\x00b", "\uFFFD", strings.Repeat("x", 255)}
	for _, id := range ids {
		n.start("echo", id, client.ID(id))
	}
	for _, id := range ids {
		n.equal("result", resultOf[string](n, n.Workflow(id)), id)
	}
	status, reply := n.raw(http.MethodPost, "/workflows", `{"workflow_type":"sequence"}`)
	n.equal("status", status, http.StatusCreated)
	n.equal("result under a generated ID", resultOf[int](n, n.Workflow(reply["workflow_id"].(string))), 1)
}

func TestStartUnderATakenID(t *testing.T) {
	cachedAndEvicted(t, func(t *testing.T, n *node) {
		first := n.start("collect", nil, client.ID("w"), client.RequestID("one"))
		_, err := n.Start(n.ctx, "collect", nil, client.ID("w"))
		n.refused(err, "instance_already_started")
		n.equal("existing run", n.start("collect", nil, client.ID("w"), client.UseExisting()).RunID, first.RunID)

		n.signal(first, "add", -1)
		_, err = n.Start(n.ctx, "collect", nil, client.ID("w"), client.UseExisting())
		n.refused(err, "instance_already_started", "completed")
		n.equal("repeated start", n.start("collect", nil, client.ID("w"), client.RequestID("one")).RunID, first.RunID)
		_, err = n.Start(n.ctx, "echo", 1, client.ID("w"), client.RequestID("one"))
		n.refused(err, "request_id_conflict")
		_, err = n.Start(n.ctx, "collect", nil, client.ID("w"), client.RequestID("one"), client.Queue("other"))
		n.refused(err, "request_id_conflict")
		n.equal("runs", n.runCount(), 1)
	})
}

func TestDeployChangesOnlyNewRuns(t *testing.T) {
	c := newCluster(t)
	a, b := c.startHost(evictAlways), c.startHost()
	first := a.deploy(guestModule, client.DeployOptions{Env: map[string]string{"RELEASE": "one"}})
	old := b.start("version", nil)
	a.deploy(guestModule, client.DeployOptions{Env: map[string]string{"RELEASE": "two"}})
	newSettings := b.start("version", nil)
	second := a.deploy(otherModule, client.DeployOptions{})

	// b has cached a deployment whose workflow would refuse this input.
	newCode := b.start("version", "run")
	c.equal("new run", resultOf[string](b, newCode), "second run")
	c.equal("new run's module", b.describe(newCode).Module, second.Module)
	a.signal(old, "go", nil)
	a.signal(newSettings, "go", nil)
	c.equal("old run", resultOf[string](a, old), "first one")
	c.equal("run of the second deploy", resultOf[string](a, newSettings), "first two")
	c.equal("old run's module", a.describe(old).Module, first.Module)
	c.equal("a type that the new module lacks", resultOf[int](b, b.start("sequence", 1)), 2)
}

func TestRefusedDeploySaysWhatToDo(t *testing.T) {
	n := newCluster(t).startHost()
	_, err := n.Start(n.ctx, "order", nil)
	n.refused(err, "unknown_workflow_type", "nothing is deployed", "reprise deploy")
	_, err = n.Deploy(n.ctx, []byte("package main\n"), client.DeployOptions{})
	n.refused(err, "invalid_module", "reprise build")
	wasm, err := otherModule()
	n.check(err)
	_, err = n.Deploy(n.ctx, wasm, client.DeployOptions{AllowHTTP: []string{"https://example.com/"}})
	n.refused(err, "validation_failed", "HOST:PORT")
	_, err = n.Deploy(n.ctx, wasm, client.DeployOptions{Secrets: []string{"token"}})
	n.refused(err, "secret_not_found", "reprise secret set")
}
