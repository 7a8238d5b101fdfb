package client

import (
	"context"
	"encoding/json"
	"iter"
	"net/url"
	"time"
)

// Event is one entry of a run's history.
type Event struct {
	// Sequence counts from 1.
	Sequence int64     `json:"sequence"`
	Type     string    `json:"event_type"`
	Time     time.Time `json:"timestamp"`
	// Payload is an object whose fields depend on Type.
	Payload json.RawMessage `json:"payload"`
}

// History yields the events that the run has so far, oldest first, fetching
// them a page at a time. An error is the last thing that it yields.
func (w *Workflow) History(ctx context.Context) iter.Seq2[Event, error] {
	return func(yield func(Event, error) bool) {
		run := w
		paged(yield, func(token string) ([]Event, string, error) {
			route := "/history"
			if token != "" {
				route += "?next_page_token=" + url.QueryEscape(token)
			}
			var page struct {
				RunID  string  `json:"run_id"`
				Events []Event `json:"events"`
				Next   string  `json:"next_page_token"`
			}
			err := run.get(ctx, route, &page)
			// Every page must come from the same run.
			run = w.Run(page.RunID)
			return page.Events, page.Next, err
		})
	}
}
