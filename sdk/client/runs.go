package client

import (
	"context"
	"net/url"

	"github.com/reprise-engine/reprise/sdk/api"
)

// Runs returns the runs of the workflow ID, oldest first.
func (w *Workflow) Runs(ctx context.Context) (runs []Run, _ error) {
	all := paged(func(token string) ([]Run, string, error) {
		page, err := getRun[api.WorkflowRuns](ctx, w.unpinned(), "/runs?next_page_token="+url.QueryEscape(token))
		return each(page.Runs, runOf), page.Next, err
	})
	for run, err := range all {
		if err != nil {
			return nil, err
		}
		runs = append(runs, run)
	}
	return runs, nil
}
