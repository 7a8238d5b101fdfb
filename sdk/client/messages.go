package client

import (
	"context"
	"encoding/json"
	"iter"
	"net/url"
	"time"
)

// Message is an entry of a workflow's inbox or outbox.
type Message struct {
	ID string `json:"id"`
	// Direction is "inbound" or "outbound".
	Direction string `json:"direction"`
	Stream    string `json:"stream"`
	// Position counts from 1 in an inbox stream, or among what a stream has published.
	Position int64 `json:"position,omitempty"`
	// State is "pending", "consumed" or "expired" if inbound, and otherwise "sent".
	State   string          `json:"state"`
	Payload json.RawMessage `json:"payload"`
	SentAt  time.Time       `json:"sent_at"`
	// From is the workflow ID that sent it, and Target the one that it was sent to.
	From   string `json:"from,omitempty"`
	Target string `json:"target,omitempty"`

	Key           string          `json:"key,omitempty"`
	CorrelationID string          `json:"correlation_id,omitempty"`
	Channel       string          `json:"channel,omitempty"`
	Reference     string          `json:"reference,omitempty"`
	Metadata      json.RawMessage `json:"metadata,omitempty"`
	ExpiresAt     *time.Time      `json:"expires_at,omitempty"`
}

// Messages yields the messages of the workflow ID, oldest first, fetching them a
// page at a time. The ID need not have a run. An error is the last thing that it yields.
func (w *Workflow) Messages(ctx context.Context) iter.Seq2[Message, error] {
	return func(yield func(Message, error) bool) {
		paged(yield, func(token string) ([]Message, string, error) {
			route := "/messages?page_size=1000"
			if token != "" {
				route += "&next_page_token=" + url.QueryEscape(token)
			}
			var page struct {
				Messages []Message `json:"messages"`
				Next     string    `json:"next_page_token"`
			}
			err := w.unpinned().get(ctx, route, &page)
			return page.Messages, page.Next, err
		})
	}
}
