package client

import (
	"context"
	"encoding/json"
	"iter"
	"net/http"
	"net/url"
	"time"
)

// The statuses of a run. The first two are open, and the rest closed.
const (
	StatusRunning    = "running"
	StatusBlocked    = "blocked"
	StatusCompleted  = "completed"
	StatusFailed     = "failed"
	StatusCancelled  = "cancelled"
	StatusTerminated = "terminated"
)

// Run is one run of a workflow, as a list shows it.
type Run struct {
	WorkflowID string `json:"workflow_id"`
	RunID      string `json:"run_id"`
	// RunNumber counts the runs of the workflow ID from 1.
	RunNumber int64  `json:"run_number"`
	Type      string `json:"workflow_type"`
	Status    string `json:"status"`
	// StatusBucket is "running" for an open run, and otherwise "completed" or "failed".
	StatusBucket string `json:"status_bucket"`
	IsTerminal   bool   `json:"is_terminal"`
	// Module is the SHA-256 of the code that the run is pinned to.
	Module      string `json:"module"`
	Queue       string `json:"task_queue"`
	BusinessKey string `json:"business_key"`
	// SearchAttributes is a JSON object, or null.
	SearchAttributes json.RawMessage `json:"search_attributes"`
	StartedAt        time.Time       `json:"started_at"`
	// ClosedAt is nil while the run is open.
	ClosedAt *time.Time `json:"closed_at"`
}

// Filter narrows a list. An empty field matches every run.
type Filter struct {
	Type string
	// Status matches a run's Status or its StatusBucket.
	Status string
	// Module is the whole hash of the module that a run is on.
	Module string
	// StartedFrom is included, and StartedBefore is not.
	StartedFrom, StartedBefore time.Time
	// Query is an expression such as `Tier = "gold" AND Total >= 100`, a run's ID,
	// or text to find in workflow IDs and business keys.
	Query string
}

// List yields the runs that match, newest first, fetching them a page at a
// time. An error is the last thing that it yields.
func (c *Client) List(ctx context.Context, f Filter) iter.Seq2[Run, error] {
	return func(yield func(Run, error) bool) {
		paged(yield, func(token string) ([]Run, string, error) {
			query := url.Values{"page_size": {"200"}}
			for name, value := range map[string]string{
				"workflow_type": f.Type, "status": f.Status, "module": f.Module, "query": f.Query, "next_page_token": token,
				"started_from": timeOrNothing(f.StartedFrom), "started_before": timeOrNothing(f.StartedBefore),
			} {
				if value != "" {
					query.Set(name, value)
				}
			}
			var page struct {
				Runs []Run  `json:"workflows"`
				Next string `json:"next_page_token"`
			}
			err := c.call(ctx, &request{method: http.MethodGet, path: "/workflows?" + query.Encode()}, &page)
			return page.Runs, page.Next, err
		})
	}
}

func timeOrNothing(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format(time.RFC3339Nano)
}
