package client

import (
	"context"
	"iter"
	"net/url"

	"github.com/reprise-engine/reprise/sdk/api"
)

// Messages yields the messages of the workflow ID, oldest first, fetching them a
// page at a time. The ID need not have a run. An error is the last thing that it yields.
func (w *Workflow) Messages(ctx context.Context) iter.Seq2[Message, error] {
	return paged(func(token string) ([]Message, string, error) {
		route := "/messages?page_size=1000"
		if token != "" {
			route += "&next_page_token=" + url.QueryEscape(token)
		}
		page, err := getRun[api.MessageList](ctx, w.unpinned(), route)
		return page.Messages, page.Next, err
	})
}
