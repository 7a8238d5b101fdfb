package api

import (
	"encoding/json"
	"time"
)

// SendRequest puts a message in a stream of a workflow's inbox.
type SendRequest struct {
	Command
	// Key has the stream store the message once, however often it is sent.
	Key           *Name           `json:"message_id"`
	CorrelationID Name            `json:"correlation_id"`
	Channel       Name            `json:"channel"`
	Reference     string          `json:"reference"`
	Metadata      json.RawMessage `json:"metadata" api:"object"`
	// ExpiresAt is a time such as 2030-01-02T03:04:05Z.
	ExpiresAt string `json:"expires_at"`
	// Start opens a run if none is open.
	Start *StartRequest `json:"start"`
}

// Sent is the receipt for a message.
type Sent struct {
	MessageID string `json:"message_id"`
	RunID     string `json:"run_id"`
	// Position counts the messages of the stream from 1.
	Position int64 `json:"position"`
	// Duplicate means that the inbox had the message already.
	Duplicate bool `json:"duplicate"`
	// Started means that OrStart opened a run.
	Started bool `json:"started"`
}

// SendReply is the reply to a message.
type SendReply struct {
	Sent
	WorkflowID string `json:"workflow_id"`
	Stream     string `json:"stream_name"`
	Accepted   bool   `json:"accepted"`
	Outcome    string `json:"outcome" enum:"accepted,duplicate"`
	Reason     string `json:"reason" api:"null"`
	Cursor     int64  `json:"cursor_position"`
}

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

// MessageList is a page of a workflow's messages, oldest first.
type MessageList struct {
	Page
	WorkflowID string    `json:"workflow_id"`
	Messages   []Message `json:"messages"`
}

// Inbox is a stream of a workflow's inbox.
type Inbox struct {
	Name string `json:"stream_name"`
	// Last is the position of the newest message, and Cursor that of the last one consumed.
	Last       int64 `json:"last_position"`
	Cursor     int64 `json:"cursor_position"`
	Pending    int64 `json:"pending_count"`
	Duplicates int64 `json:"duplicate_count"`
	// Malformed is always 0, since such a message is refused before it reaches its stream.
	Malformed        int64      `json:"malformed_count"`
	Wait             *InboxWait `json:"pending_wait"`
	LastInputOutcome string     `json:"last_input_outcome" api:"null" enum:"accepted,duplicate"`
	LastInputID      string     `json:"last_input_message_id" api:"null"`
	LastInputAt      time.Time  `json:"last_input_at" api:"null"`
}

// InboxWait is a run's wait for a stream's next message.
type InboxWait struct {
	RunID string    `json:"run_id"`
	After int64     `json:"after_position"`
	Since time.Time `json:"since" api:"null"`
}

// InboxReply describes one stream.
type InboxReply struct {
	WorkflowID string `json:"workflow_id"`
	Stream     Inbox  `json:"stream"`
}

// InboxList describes all of a workflow's streams.
type InboxList struct {
	WorkflowID string  `json:"workflow_id"`
	Count      int     `json:"count"`
	Streams    []Inbox `json:"streams"`
}

// Chunk is something that a workflow published or one of its activities emitted.
type Chunk struct {
	// Offset counts the chunks of the stream from 1.
	Offset int64 `json:"offset"`
	// Attempt is 0 unless an activity emitted the chunk. When it rises the activity
	// has started over: drop the earlier chunks of the same RunID and Step.
	Attempt int64           `json:"attempt" api:"optional"`
	Payload json.RawMessage `json:"payload"`
	RunID   string          `json:"run_id"`
	Step    int64           `json:"step"`
	SentAt  time.Time       `json:"sent_at"`
}
