package client

import (
	"context"
	"iter"
	"net/url"

	"github.com/reprise-engine/reprise/sdk/api"
)

// History yields the events that the run has so far, oldest first, fetching
// them a page at a time. An error is the last thing that it yields.
func (w *Workflow) History(ctx context.Context) iter.Seq2[Event, error] {
	return func(yield func(Event, error) bool) {
		run := w
		paged(func(token string) ([]Event, string, error) {
			route := "/history"
			if token != "" {
				route += "?next_page_token=" + url.QueryEscape(token)
			}
			page, err := getRun[api.History](ctx, run, route)
			// Every page must come from the same run.
			run = w.Run(page.RunID)
			return page.Events, page.Next, err
		})(yield)
	}
}
