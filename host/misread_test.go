package host_test

import (
	"net/http"
	"testing"

	"github.com/reprise-engine/reprise/sdk/client"
)

// refusedRaw checks that a request is refused for the reason, with a message that has the parts.
func (n *node) refusedRaw(method, path, body, reason string, parts ...string) {
	n.t.Helper()
	status, reply := n.raw(method, path, body)
	if reply["reason"] != reason {
		n.t.Fatalf("%s %s %.200s: got %d %v, want %s", method, path, body, status, reply, reason)
	}
	n.contains(reply["message"].(string), parts...)
}

func (n *node) acceptedRaw(method, path, body string, headers ...string) {
	n.t.Helper()
	if status, reply := n.raw(method, path, body, headers...); status >= 300 {
		n.t.Fatalf("%s %s %.200s: got %d %v", method, path, body, status, reply)
	}
}

func TestBodyWithAStrayFieldAndNoInputIsRefused(t *testing.T) {
	s := newStage(t)
	w := s.run("w", "wait go")
	before := s.eventTypes(w)
	const (
		form   = `{"input": [`
		hourly = `"spec":{"intervals":[{"every":"1h"}]}`
		action = `"action":{"workflow_type":"script","input":["x"]}`
	)
	for _, c := range []struct{ path, body, field, hint string }{
		{"/workflows/w/signal/go", `{"Status":"succeeded"}`, `"Status"`, form},
		{"/workflows/w/signal/go", `{"Status":"succeeded","input":null}`, `"Status"`, form},
		{"/workflows/w/signal/go", `{"reason":"another route's"}`, `"reason"`, form},
		{"/workflows/w/query/notes", `{"n":1}`, `"n"`, form},
		{"/workflows/w/update/set", `{"n":1}`, `"n"`, form},
		{"/workflows/w/message-streams/in/messages", `{"Channel":"sms"}`, `"Channel"`, form},
		{"/workflows", `{"workflow_type":"script","args":["x"]}`, `"args"`, form},
		{"/workflows/v/signal/go", `{"input":["x"],"start":{"workflow_type":"script","args":["x"]}}`, `"args"`, form},
		{"/schedules", `{` + hourly + `,"action":{"workflow_type":"script","args":["x"]}}`, `"args"`, form},
		{"/schedules", `{` + hourly + `,` + action + `,"input":["x"]}`, `"input"`, "action"},
		{"/schedules", `{"spec":{"intervals":[{"every":"1h","ofset":"5m"}]},` + action + `}`, `"ofset"`, "offset"},
		{"/workflows/w/terminate", `{"dry_run":true}`, `"dry_run"`, "reason"},
		{"/workflows/w/cancel", `{"input":["why"]}`, `"input"`, "reason"},
		{"/tokens", `{"name":"t","role":"admin","namespace":"default"}`, `"namespace"`, "namespaces"},
		{"/workflows/v/signal/go", `{"start":{"workflow_type":"script","workflow_id":"u"}}`, "workflow_id", `"v"`},
	} {
		s.refusedRaw(http.MethodPost, c.path, c.body, "validation_failed", c.field, c.hint)
	}
	s.equal("the events", s.eventTypes(w), before)

	s.acceptedRaw(http.MethodPost, "/workflows/w/signal/other", `{"request_id":"r","observability_context":{}}`)
	s.acceptedRaw(http.MethodPost, "/workflows",
		`{"workflow_type":"version","priority":1,"fairness_key":"k","fairness_weight":2}`)
	s.acceptedRaw(http.MethodPost, "/workflows/w/signal/go", `{"input":["went"],"sent_by":"a later client"}`)
	s.equal("the result", s.result(w), "went")
}

func TestParameterThatCannotBeHeededIsRefused(t *testing.T) {
	s := newStage(t)
	s.run("w", "wait go")
	for path, hint := range map[string]string{
		"/workflows?stauts=failed":                  "status",
		"/workflows?status=failed&status=running":   "more than once",
		"/workflows/w?run_id=1":                     `"run_id"`,
		"/workflows/w/history?wait_new_event=yes":   "true",
		"/workflows/w/history/export?module=please": "true",
		"/workers?status=alive":                     "stale",
	} {
		s.refusedRaw(http.MethodGet, path, "", "validation_failed", hint)
	}
	s.refusedRaw(http.MethodPost, "/workflows/w/terminate?dry_run=true", "", "validation_failed", `"dry_run"`)
	s.refusedRaw(http.MethodPost, "/modules?env=A=1&env=A=2", "", "validation_failed", `"A"`)
	s.refusedRaw(http.MethodPost, "/modules?deploy=false&env=A=1", "", "validation_failed", "settings")
	s.acceptedRaw(http.MethodGet, "/workflows?namespace=default&status=&page_size=1", "")
	s.acceptedRaw(http.MethodGet, "/workers?page=1", "", "X-Durable-Workflow-Control-Plane-Version", "2")
}

func TestSandboxedCodeIsGivenAtMostOneArgument(t *testing.T) {
	s := newStage(t)
	w := s.run("w", "wait go")
	before := s.eventTypes(w)
	const two, invalid = `"input":["a,b",[2]]`, "invalid_workflow_arguments"
	const action = `"action":{"workflow_type":"script",` + two + `}`
	for _, c := range []struct{ path, body, reason string }{
		{"/workflows", `{"workflow_type":"script",` + two + `}`, invalid},
		{"/workflows/w/query/notes", `{` + two + `}`, "invalid_query_arguments"},
		{"/workflows/w/query/notes", `{"at_sequence":2,` + two + `}`, "invalid_query_arguments"},
		{"/workflows/w/update/set", `{` + two + `}`, "invalid_update_arguments"},
		{"/workflows/w/update/set", `{"dry_run":true,` + two + `}`, "invalid_update_arguments"},
		{"/workflows/w/message-streams/in/messages", `{` + two + `}`, invalid},
		{"/workflows/v/message-streams/in/messages", `{"start":{"workflow_type":"version"},` + two + `}`, invalid},
		{"/workflows/v/signal/go", `{"start":{"workflow_type":"script",` + two + `}}`, invalid},
		{"/schedules", `{"spec":{"intervals":[{"every":"1h"}]},` + action + `}`, invalid},
	} {
		s.refusedRaw(http.MethodPost, c.path, c.body, c.reason, "one argument")
	}
	s.equal("the events", s.eventTypes(w), before)
	s.acceptedRaw(http.MethodPost, "/workflows/w/message-streams/in/messages", `{"input":[["a",2]]}`)

	remote := s.start("remote", client.Args{1, 2}, client.Queue("q"))
	s.equal("a worker's arguments", string(s.describe(remote).Input), "[1,2]")
	_, err := remote.Send(s.ctx, "in", client.Args{1, 2})
	s.check(err)
}

func TestScheduleKeepsItsTimesWhateverTheSpellingOfALength(t *testing.T) {
	s := newStage(t)
	next := func(every string) any {
		_, reply := s.raw(http.MethodPost, "/schedules",
			`{"spec":{"intervals":[{"every":"`+every+`"}]},"action":{"workflow_type":"version"}}`)
		return reply["next_fire_at"]
	}
	want := next("P700DT12H")
	if want == nil {
		t.Fatal("the schedule has no next time")
	}
	s.equal("the next time", next("100w12h"), want)
}
