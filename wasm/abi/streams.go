package abi

import "encoding/json"

// Envelope is what a sender says about a message. It is the head of FuncSend
// and FuncPublish.
type Envelope struct {
	Stream        string          `json:"stream"`
	Target        string          `json:"target,omitempty"`
	Key           string          `json:"key,omitempty"`
	CorrelationID string          `json:"correlation_id,omitempty"`
	Channel       string          `json:"channel,omitempty"`
	Reference     string          `json:"reference,omitempty"`
	Metadata      json.RawMessage `json:"metadata,omitempty"`
	// ExpiresAtUS is in microseconds since the Unix epoch, or zero for never.
	ExpiresAtUS int64 `json:"expires_at_us,omitempty"`
}

// Message is a message as a guest is given it.
type Message struct {
	ID string `json:"id"`
	// From is the sender's workflow ID, or empty for a sender outside.
	From string `json:"from,omitempty"`
	Envelope
	SentAtUS int64           `json:"sent_at_us"`
	Payload  json.RawMessage `json:"payload,omitempty"`
}

// Inbox is the head of FuncReceive, FuncPeek and FuncCount.
type Inbox struct {
	Stream string `json:"stream"`
	Limit  int64  `json:"limit,omitempty"`
}
