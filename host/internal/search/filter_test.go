package search

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/plugins/store"
	"github.com/reprise-engine/reprise/wasm/history"
)

// scopeOf is a namespace that has the runs.
func scopeOf(defined Definitions, runs ...*machine.Summary) *Scope {
	return &Scope{Defined: defined, Runs: func(q store.RunQuery) (rows []store.Run, _ error) {
		for _, run := range runs {
			if storeFinds(q, run) {
				rows = append(rows, store.Run{ID: run.RunID, Attributes: Index(&run.Labels)})
			}
		}
		return rows, nil
	}}
}

func sampleRuns() []*machine.Summary {
	runs := []*machine.Summary{
		{WorkflowID: "keep-me", Status: machine.Running, Module: strings.Repeat("ab", 32), Labels: history.Labels{
			SearchAttributes: []byte(`{"Tier":"gold","Total":5,"Due":"2030-02-01T00:00:00Z","run_id":"mine"}`),
		}},
		{WorkflowID: "inv=42", Status: machine.Cancelled, Pin: history.Pin{Build: "v1"}, Labels: history.Labels{
			BusinessKey: "O'Brien and Sons", SearchAttributes: []byte(`{"Tier":["tin","golden"],"Total":50}`),
		}},
		{WorkflowID: "Total=5", Status: machine.Completed, Queue: "q", Lineage: history.Lineage{
			Parent: &history.StepRef{WorkflowID: "keep-me"},
		}},
	}
	for i, run := range runs {
		run.StartedAt = time.Date(2030, 1, 1+i, 0, 0, 0, 0, time.UTC).UnixMicro()
		run.RunID = rows.RunIDBound(run.StartedAt) + "-8000-00000000000a"
		if !run.Status.Open() {
			run.ClosedAt = run.StartedAt + 1
		}
	}
	return runs
}

var sampleDefinitions = Definitions{"Region": "keyword", "Count": "int", "Paid": "datetime"}

func TestWhatAQueryFinds(t *testing.T) {
	runs := sampleRuns()
	// Each digit is a place in runs.
	for query, want := range map[string]string{
		`WorkflowID != "keep-me"`:                          "12",
		`workflow_id = "keep-me"`:                          "0",
		`WORKFLOW_INSTANCE_ID not in ("keep-me", "other")`: "12",
		`execution_status = "Canceled"`:                    "1",
		`ExecutionTime >= "2030-01-02"`:                    "12",
		`started_at IN ("2030-01-01", "2030-01-03")`:       "02",
		`StartTime != "2030-01-02"`:                        "02",
		`BuildIds = "v1"`:                                  "1",
		`ParentWorkflowId = "keep-me"`:                     "2",
		`run_id = "mine"`:                                  "0",
		`runid = "mine"`:                                   "",

		`Total = 50 OR Status = "completed"`:                   "12",
		`Status = "completed" OR Total > 1 AND Total < 9`:      "02",
		`(Status = "completed" OR Total > 1) AND Total < 9`:    "0",
		`Status = "running" AND Status = "failed" OR Total=50`: "1",
		`((((((((Total = 5))))))))`:                            "0",
		`Tier NOT IN ("tin", "lead")`:                          "02",
		`Status NOT IN ("Running", "Failed")`:                  "2",
		`Tier STARTS_WITH "gold"`:                              "01",
		`Due starts_with "2030-02-01T00:00:00Z"`:               "0",
		`WorkflowId STARTS_WITH "keep"`:                        "0",
		`Module STARTS_WITH "abab"`:                            "0",
		`Tier IS NULL`:                                         "2",
		`Total is not null`:                                    "01",
		`CloseTime IS NULL`:                                    "0",
		`TaskQueue IS NOT NULL`:                                "2",
		`BusinessKey IS NULL`:                                  "02",
		`Region != "north" AND Paid IS NULL`:                   "012",
		`Unknown = 1`:                                          "",
		`Unknown IS NOT NULL`:                                  "",

		`RunId != "` + strings.ToUpper(runs[0].RunID) + `"`: "12",

		runs[1].RunID:                  "1",
		strings.ToUpper(runs[2].RunID): "2",
		`8000`:                         "",
		`inv=42`:                       "1",
		`Total=5`:                      "0",
		`"Total=5"`:                    "2",
		`O'Brien and Sons`:             "1",
	} {
		var f Filter
		err := f.Add(query, scopeOf(sampleDefinitions, runs...))
		got := ""
		for i, run := range runs {
			if !f.Empty && storeFinds(f.Query, run) && f.Keeps(run) {
				got += fmt.Sprint(i)
			}
		}
		if got != want || err != nil {
			t.Errorf("%s finds %q, want %q (%v)", query, got, want, err)
		}
	}
}

func TestQueryThatCouldBeMisreadIsRefused(t *testing.T) {
	for query, cause := range map[string]string{
		`Teir != "gold"`:                    `nearest name is "Tier"`,
		`tier IS NULL`:                      `nearest name is "Tier"`,
		`Total = 1 OR Regoin NOT IN ("a")`:  `nearest name is "Region"`,
		`WorkflwId!="keep-me"`:              `nearest name is "WorkflowId"`,
		`Total != "5"`:                      "with text",
		`Count = "5"`:                       "with text",
		`Tier NOT IN ("gold", 1)`:           "with a number",
		`Due < "noon"`:                      "needs a time",
		`Paid = "2030-13-01T00:00:00Z"`:     "needs a time",
		`close_time > "yesterday"`:          "needs a time",
		`status != "runnig"`:                "runnig",
		`status=running`:                    "text in quotes",
		`Module != "abababababab"`:          "whole hash",
		`RunId != "keep-me"`:                "no run's ID",
		`ParentRunId NOT IN ("01a2d530")`:   "no run's ID",
		`HistoryLength > 5`:                 "do not have here",
		`WorkflowId != "dom\user"`:          "backslash",
		`WorkflowId LIKE "keep%"`:           "one of =",
		`Other like keep`:                   "one of =",
		`Tier SOUNDS gold`:                  "one of =",
		`Total <> 5`:                        "one of =",
		`Total == 5`:                        "one of =",
		`Total NOT BETWEEN 1 AND 2`:         "one of =",
		`NOT Total = 5`:                     "a name",
		`Total = 5 ORDER BY StartTime`:      "AND or OR",
		`Tier IS "gold"`:                    "NULL",
		`Tier STARTS_WITH ""`:               "some text",
		`""`:                                "a name",
		`(Total = 5`:                        "closing bracket",
		`(((((((((Total = 5)))))))))`:       "over 8 deep",
		strings.Repeat("a=1 OR ", 17) + "b": "over 16 conditions",
	} {
		err := new(Filter).Add(query, scopeOf(sampleDefinitions, sampleRuns()...))
		if err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s gives %v, want %q", query, err, cause)
		}
	}
}

func TestNameIsNotGuessedWhileTheStoreIsDown(t *testing.T) {
	down := errors.New("down")
	for _, query := range []string{`run_id != "mine"`, `Total=5`, `Tier != "gold"`} {
		scope := &Scope{Runs: func(store.RunQuery) ([]store.Run, error) { return nil, down }}
		if err := new(Filter).Add(query, scope); !errors.Is(err, down) {
			t.Errorf("%s gives %v", query, err)
		}
	}
}
