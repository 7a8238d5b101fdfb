package client

import (
	"context"
	"net/url"

	"github.com/reprise-engine/reprise/sdk/api"
)

// Runs returns the runs of the workflow ID, oldest first.
func (w *Workflow) Runs(ctx context.Context) (runs []Run, err error) {
	keep := func(run Run, pageErr error) bool {
		runs, err = append(runs, run), pageErr
		return true
	}
	paged(keep, func(token string) ([]Run, string, error) {
		var page api.WorkflowRuns
		err := w.unpinned().get(ctx, "/runs?next_page_token="+url.QueryEscape(token), &page)
		return each(page.Runs, runOf), page.Next, err
	})
	if err != nil {
		return nil, err
	}
	return runs, nil
}
