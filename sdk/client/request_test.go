package client_test

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/reprise-engine/reprise/sdk/client"
)

func TestInputForms(t *testing.T) {
	for want, input := range map[string]any{
		`[]`:                       nil,
		`[""]`:                     "",
		`[[1,2]]`:                  []int{1, 2},
		`[1,null,{ }]`:             client.Args{1, nil, json.RawMessage("{ }")},
		`[18446744073709551615]`:   uint64(1<<64 - 1),
		"[\"<\xff\\u0000\"]":       "<\xff\x00",
		"[{ \"b\": 1.0, \"a\":2}]": json.RawMessage(`{ "b": 1.0, "a":2}`),
	} {
		c, s := scripted(t, client.Config{}, "201 {}")
		_, err := c.Start(t.Context(), "t", input, client.RequestID("old"), client.RequestID("r"))
		if want := `{"workflow_type":"t","input":` + want + `,"request_id":"r"}`; err != nil || s.bodies[0] != want {
			t.Errorf("got %q, %v, want %q", s.bodies, err, want)
		}
	}
}

func TestPlainlyWrongRequestsAreNotSent(t *testing.T) {
	c, s := scripted(t, client.Config{}, "200 {}")
	ctx := t.Context()
	start := func(input any, opts ...client.Option) error { _, err := c.Start(ctx, "t", input, opts...); return err }
	_, deployErr := c.Deploy(ctx, nil, client.DeployOptions{Env: map[string]string{"a=b": "c"}})
	for i, err := range []error{
		start(nil, client.ID("")), start(nil, client.ID(" \t")), start(nil, client.RequestID("")),
		start(json.RawMessage("1,2")), start(func() {}), deployErr,
		c.Workflow("").Result(ctx, nil), c.Workflow("a").Signal(ctx, "", nil),
		c.Workflow("a").Terminate(ctx, "", client.ID("b")), c.SetSecret(ctx, "", nil),
		start(nil, client.Key("k")), start(nil, client.IfIDTaken("")), start(nil, client.OrStart("t", nil)),
		c.Workflow("a").Run("").Cancel(ctx, ""), c.Workflow("a").Update(ctx, "u", nil, nil, client.DryRun()),
		c.Workflow("a").Signal(ctx, "s", nil, client.OrStart("t", nil, client.ID("b"))),
		c.Workflow("a").Signal(ctx, "s", nil, client.OrStart("t", func() {})),
	} {
		if err == nil {
			t.Errorf("request %d was accepted", i)
		}
	}
	if len(s.targets) > 0 {
		t.Errorf("sent %q", s.targets)
	}
}

func TestGeneratedIDsSortByTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, s := scripted(t, client.Config{}, "201 {}")
		previous := ""
		for i := range 50 {
			time.Sleep(time.Microsecond)
			_, err := c.Start(t.Context(), "t", nil)
			var body struct {
				ID string `json:"workflow_id"`
			}
			if err := errors.Join(err, json.Unmarshal([]byte(s.bodies[i]), &body)); err != nil || body.ID <= previous {
				t.Fatalf("got %q after %q, %v", body.ID, previous, err)
			}
			previous = body.ID
		}
	})
}

func TestConfigShapesTheRequest(t *testing.T) {
	for server, want := range map[string]string{
		"":                      "http://127.0.0.1:7420/api/workflows/%2E%2E/signal/a%2Fb",
		"localhost:1":           "http://localhost:1/api/workflows/%2E%2E/signal/a%2Fb",
		"https://a.test/under/": "https://a.test/under/api/workflows/%2E%2E/signal/a%2Fb",
	} {
		c, s := scripted(t, client.Config{Server: server, Token: "sesame", Namespace: "n"}, "202 {}")
		if err := c.Workflow("..").Signal(t.Context(), "a/b", nil); err != nil {
			t.Fatal(err)
		}
		if h := s.last.Header; s.last.URL.String() != want || h.Get("Authorization") != "Bearer sesame" || h.Get("X-Namespace") != "n" {
			t.Errorf("%q: sent %s with %v", server, s.last.URL, h)
		}
	}
	for _, config := range []client.Config{{Server: "ftp://a"}, {Server: "http://"}, {Server: "a?b"}, {Server: "http://u:hunter2@a"}, {Token: "hunter2\n"}} {
		if _, err := client.New(config); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%+v: got %v", config, err)
		}
	}
}

func TestHistoryReadsEveryPageOfOneRun(t *testing.T) {
	c, s := scripted(t, client.Config{},
		`200 {"run_id": "r1", "events": [{"sequence": 1}, {"sequence": 2}], "next_page_token": "a+b="}`,
		`200 {"run_id": "r1", "events": [{"sequence": 3}], "next_page_token": null}`)
	var got []int64
	for event, err := range c.Workflow("a").History(t.Context()) {
		check(err)
		got = append(got, event.Sequence)
	}
	if !slices.Equal(got, []int64{1, 2, 3}) || s.targets[1] != "GET /api/workflows/a/runs/r1/history?next_page_token=a%2Bb%3D" {
		t.Errorf("got %v from %q", got, s.targets)
	}
}

func TestListKeepsItsFilterAndEndsWithTheError(t *testing.T) {
	c, s := scripted(t, client.Config{}, `200 {"workflows": [{"workflow_id": "a"}], "next_page_token": "p"}`, `422 {"message": "no"}`)
	var got []string
	for run, err := range c.List(t.Context(), client.Filter{Type: "t", Status: "failed"}) {
		if got = append(got, run.WorkflowID); err != nil {
			got[len(got)-1] = err.Error()
		}
	}
	if !slices.Equal(got, []string{"a", "no"}) || s.targets[1] != "GET /api/workflows?next_page_token=p&page_size=200&status=failed&workflow_type=t" {
		t.Errorf("got %q from %q", got, s.targets)
	}
}

func TestOnlyAPinnedHandleKeepsToItsRun(t *testing.T) {
	c, s := scripted(t, client.Config{}, `200 {"workflow_id": "a", "run_id": "r1", "status": "completed"}`)
	ctx := t.Context()
	started, err := c.Start(ctx, "t", nil)
	check(err)
	for _, w := range []*client.Workflow{started, started.Run("r2")} {
		_, err := w.Send(ctx, "s", nil)
		check(errors.Join(err, w.Query(ctx, "q", nil, nil), w.Result(ctx, nil)))
	}
	const a = " /api/workflows/a"
	want := []string{
		"POST" + a + "/message-streams/s/messages", "POST" + a + "/query/q", "GET" + a + "/runs/r1/result",
		"POST" + a + "/message-streams/s/messages", "POST" + a + "/runs/r2/query/q", "GET" + a + "/runs/r2/result",
	}
	if !slices.Equal(s.targets[1:], want) {
		t.Errorf("sent %q", s.targets[1:])
	}
}
