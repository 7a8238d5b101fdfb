package client

import (
	"context"
	"net/url"
)

// Runs returns the runs of the workflow ID, oldest first.
func (w *Workflow) Runs(ctx context.Context) (runs []Run, _ error) {
	for query := ""; ; {
		var page struct {
			Runs []Run  `json:"runs"`
			Next string `json:"next_page_token"`
		}
		if err := w.unpinned().get(ctx, "/runs"+query, &page); err != nil {
			return nil, err
		}
		runs = append(runs, page.Runs...)
		if page.Next == "" {
			return runs, nil
		}
		query = "?next_page_token=" + url.QueryEscape(page.Next)
	}
}
