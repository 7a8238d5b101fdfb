package host_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/reprise-engine/reprise/sdk/client"
)

// found gives the IDs of the runs that match, oldest first.
func (n *node) found(f client.Filter) string {
	n.t.Helper()
	var ids []string
	for run, err := range n.List(n.ctx, f) {
		n.check(err)
		ids = append(ids, run.WorkflowID)
	}
	slices.Reverse(ids)
	return strings.Join(ids, " ")
}

func TestQueriesFindRuns(t *testing.T) {
	s := newStage(t)
	var middle time.Time
	for _, run := range [][3]string{
		{"a", "", `{"Tier":"gold","Total":120,"Tags":["x","y"],"Rush":true,"Due":"2030-01-01T12:00:00+02:00","Big":9007199254740993}`},
		{"b", "fail", `{"Tier":"Gold","Total":-2.5,"Tags":["y"],"Rush":false,"Due":"2030-01-01T11:00:00Z","Big":9007199254740992}`},
		{"c", "wait go", `{"Tier":"it's \"%_\\","Total":"120","two words":1}`},
		{"d-42", "misbehave panic", `{"Total":9}`},
	} {
		if run[0] == "c" {
			middle = s.describe(s.Workflow("b")).StartedAt.Add(time.Microsecond)
		}
		key := strings.Replace("key-"+run[0], "key-d-42", "2030-01-01T00:00:00Z", 1)
		s.start("script", run[1], client.ID(run[0]), client.SearchAttributes(json.RawMessage(run[2])), client.BusinessKey(key))
	}
	stamp := middle.Format(time.RFC3339Nano)
	for query, want := range map[string]string{
		`Tier = "gold"`:                             "a",
		`Tier != "gold"`:                            "b c d-42",
		`Tier IN ("gold", 'Gold', "tin")`:           "a b",
		`Tier = "it's \"%_\\"`:                      "c",
		`Tier = "%"`:                                "",
		`Total = 120.0`:                             "a",
		`Total = "120"`:                             "c",
		`Total < 10`:                                "b d-42",
		`Total > -2.5 and Total <= 9`:               "d-42",
		`Total BETWEEN -3 AND 120 AND Rush = true`:  "a",
		`Total > 9 AND Total < 9`:                   "",
		`Big > 9007199254740992`:                    "a",
		`Tags IN ("a", "x") AND Tags IN ("y", "z")`: "a",
		`BusinessKey = "2030-01-01T00:00:00Z"`:      "d-42",
		`Tags = "y"`:                                "a b",
		`Tags = "y" AND Tags = "x"`:                 "a",
		`Due < "2030-01-01T10:30:00Z"`:              "a",
		"`two words` = 1":                           "c",
		`Unknown = 1`:                               "",
		`Status = "Running"`:                        "c d-42",
		`Status = "blocked"`:                        "d-42",
		`Status != "running" AND Tags = "y"`:        "a b",
		`Status = "failed" AND Status = "running"`:  "",
		`WorkflowId IN ("a", "c")`:                  "a c",
		`WorkflowType = "script" AND Total > 100`:   "a",
		`BusinessKey = "key-b"`:                     "b",
		`StartTime >= "` + stamp + `"`:              "c d-42",
		`CloseTime > "2001-01-01"`:                  "a b",
		`WorkflowID != "a"`:                         "b c d-42",
		`execution_status NOT IN ("Running")`:       "a b",
		`Tier STARTS_WITH "it'"`:                    "c",
		`Tier IS NULL OR (Rush = true AND Big > 1)`: "a d-42",
		`Total IS NOT NULL AND Tags IS NULL`:        "c d-42",
		s.describe(s.Workflow("b")).RunID:           "b",
		`-42`:                                       "d-42",
	} {
		if got := s.found(client.Filter{Query: query}); got != want {
			t.Errorf("%s finds %q, want %q", query, got, want)
		}
	}
	s.equal("before", s.found(client.Filter{StartedBefore: middle}), "a b")
	s.equal("from, of a status", s.found(client.Filter{StartedFrom: middle, Status: "blocked", Module: s.describe(s.Workflow("a")).Module}), "d-42")

	for query, cause := range map[string]string{
		`Tier = gold`: "text in quotes", `Tier = "a" XOR Tier = "b"`: "needs AND", `Tier = "open`: "text in quotes", `= 1`: "a name",
		`Total IN (1 2)`: "a comma", `Status = "asleep"`: "asleep", `StartTime > "noon"`: "noon", `Total BETWEEN 1`: "needs AND",
		`Teir != "gold"`: `nearest name is "Tier"`, `Tier LIKE "g%"`: "STARTS_WITH", `Rush != "true"`: "with text",
	} {
		reply := s.answers(http.MethodGet, "/workflows?query="+url.QueryEscape(query), "", 422, object{"reason": "validation_failed"})
		s.contains(reply["message"].(string), cause)
	}
}

func TestListRefusesAFilterThatItWouldNotRead(t *testing.T) {
	s := newStage(t)
	for path, cause := range map[string]string{
		"/workflows?workflow_id=a": "workflow_id", "/workflows?query=a&query=b": "more than once",
		"/workflows?module=ab12": "whole hash",
		"/schedules?type=a":      "workflow_type", "/schedules?status=asleep": "asleep",
	} {
		s.contains(s.answers(http.MethodGet, path, "", 422, nil)["message"].(string), cause)
	}
}

func TestPagesOfASearchNeitherSkipNorRepeat(t *testing.T) {
	s := newStage(t)
	var want, got []string
	start := func(i int) {
		s.start("script", "wait go", client.ID(fmt.Sprint("w", i)), client.SearchAttributes(object{"Parity": i % 2, "Both": []int{1, 2}}))
	}
	for i := range 14 {
		if start(i); i%2 == 1 {
			want = slices.Insert(want, 0, fmt.Sprint("w", i))
		}
	}
	for token, i := any(""), 15; token != nil; i += 2 {
		query := url.Values{"query": {"Parity != 0 AND Both >= 1 AND (Parity = 1 OR Both = 3)"}, "page_size": {"3"}, "next_page_token": {token.(string)}}
		page := s.answers(http.MethodGet, "/workflows?"+query.Encode(), "", 200, nil)
		for _, run := range page["workflows"].([]any) {
			got = append(got, run.(object)["workflow_id"].(string))
		}
		token = page["next_page_token"]
		start(i)
		s.check(s.Workflow(fmt.Sprint("w", i-14)).Terminate(s.ctx, ""))
	}
	s.equal("the runs", got, want)
}

func TestWorkflowSetsItsAttributes(t *testing.T) {
	staged(t, func(s *stage) {
		finds := func(query, want string) { s.t.Helper(); s.equal(query, s.found(client.Filter{Query: query}), want) }
		w := s.start("script", "tag Stage=new Hold=yes; serve", client.ID("w"), client.SearchAttributes(object{"Region": "north"}))
		finds(`Stage = "new" AND Hold = "yes" AND Region = "north"`, "w")
		s.do(w, "tag Stage=packed Hold=")
		finds(`Stage = "new"`, "")
		finds(`Hold = "yes"`, "")
		s.restart()
		s.do(w, "continue { serve }")
		finds(`Stage = "packed" AND Region = "north" AND Status = "running"`, "w")

		s.do(w, "tag Stage="+strings.Repeat("x", 1001))
		s.untilStatus("w", client.StatusBlocked)
		s.contains(s.describe(w).Blocked.Reason, "Stage", "1000")
		finds(`Stage = "packed" AND Status = "blocked"`, "w")
	})
}

func TestDefinedAttributeRefusesAnotherType(t *testing.T) {
	s := newStage(t)
	s.answers(http.MethodPost, "/search-attributes", `{"name":"Total","type":"int"}`, 201, nil)
	s.answers(http.MethodPost, "/search-attributes", `{"name":"Total","type":"bool"}`, 409, nil)
	start := func(attributes string) error {
		_, err := s.Start(s.ctx, "script", "", client.SearchAttributes(json.RawMessage(attributes)))
		return err
	}
	s.refused(start(`{"Total":"many"}`), "validation_failed", "Total", "int")
	s.refused(start(`{"Other":{"a":1}}`), "validation_failed", "Other")
	s.check(start(`{"Total":3}`))
	s.answers(http.MethodDelete, "/search-attributes/Total", "", 200, nil)
	s.check(start(`{"Total":"many"}`))
}
