package client

import (
	"context"
	"iter"
	"net/url"
	"time"

	"github.com/reprise-engine/reprise/sdk/api"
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
	return paged(func(token string) ([]Run, string, error) {
		query := url.Values{"page_size": {"200"}}
		for name, value := range map[string]string{
			"workflow_type": f.Type, "status": f.Status, "module": f.Module, "query": f.Query, "next_page_token": token,
			"started_from": timeOrNothing(f.StartedFrom), "started_before": timeOrNothing(f.StartedBefore),
		} {
			if value != "" {
				query.Set(name, value)
			}
		}
		page, err := get[api.RunList](ctx, c, "/workflows?"+query.Encode())
		return each(page.Runs, runOf), page.Next, err
	})
}

func timeOrNothing(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format(time.RFC3339Nano)
}

func runOf(r api.ListedRun) Run { return r.Run }
