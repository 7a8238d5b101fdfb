package mail

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/plugins/store"
	"github.com/reprise-engine/reprise/wasm/abi"
	"github.com/reprise-engine/reprise/wasm/history"
	"github.com/reprise-engine/reprise/wasm/payload"
)

// State says where a message is.
type State string

// The states of a message. The first three are those of the inbox.
const (
	Pending  State = "pending"
	Consumed State = "consumed"
	Expired  State = "expired"
	// Sent is the sender's copy of a message to another workflow.
	Sent State = "sent"
	// Published is a chunk of an output stream.
	Published State = "published"
)

// Message is one row of a workflow ID's messages.
type Message struct {
	// Seq orders all of the workflow's messages, and Position those of one stream.
	Seq      int64 `json:"-"`
	Position int64 `json:"position,omitempty"`
	State    State `json:"-"`
	// Message is without its payload, which is the first of Arguments.
	abi.Message
	Arguments history.Payload `json:"-"`
	// ConsumedAt tells retention which run has read the message.
	ConsumedAt int64 `json:"consumed_at,omitempty"`
	// Source is set on a chunk.
	Source *Source `json:"source,omitempty"`

	// lookup finds the row again. It is empty if nothing needs to.
	lookup string
	// storedPending means that the store has the row as pending.
	storedPending bool
}

// Source is the step that made a chunk. Attempt is zero for the workflow's own.
type Source struct {
	RunID   string `json:"run"`
	Step    int64  `json:"step"`
	Attempt int64  `json:"attempt,omitempty"`
}

// AsArguments wraps a guest's payload in the list that every message has.
func AsArguments(value history.Payload) history.Payload {
	return history.JSONPayload(slices.Concat([]byte("["), value.Data, []byte("]")))
}

// Value returns the first of the arguments as JSON, or null if there are none.
func (m *Message) Value() json.RawMessage {
	first := [1]json.RawMessage{}
	list, err := payload.JSON(m.Arguments)
	if err != nil || json.Unmarshal(list, &first) != nil || first[0] == nil {
		return json.RawMessage("null")
	}
	return first[0]
}

// LiveAt reports whether the message has not expired by then.
func (m *Message) LiveAt(now int64) bool { return m.ExpiresAtUS == 0 || m.ExpiresAtUS > now }

// sameContent leaves out the expiry, which a sender may compute anew for each try.
func (m *Message) sameContent(other *Message) bool {
	return bytes.Equal(m.Arguments.Data, other.Arguments.Data) && m.Reference == other.Reference &&
		m.CorrelationID == other.CorrelationID && m.Channel == other.Channel && sameJSON(m.Metadata, other.Metadata)
}

// sameJSON compares two values as they are stored.
func sameJSON(a, b json.RawMessage) bool {
	x, _ := json.Marshal(a) // Both have been checked.
	y, _ := json.Marshal(b)
	return bytes.Equal(x, y)
}

// A row's data is the fields as one line of JSON, the codec, and the arguments.
func (m *Message) row(workflowID string) (store.Message, error) {
	fields, err := json.Marshal(m)
	return store.Message{
		WorkflowID: workflowID, Seq: m.Seq, Stream: m.Stream, State: string(m.State), Key: m.lookup, ExpiresAt: m.ExpiresAtUS,
		Data: slices.Concat(fields, []byte{'\n', byte(m.Arguments.Codec)}, m.Arguments.Data),
	}, err
}

func messageOf(row store.Message) (*Message, error) {
	m := &Message{Seq: row.Seq, State: State(row.State), lookup: row.Key, storedPending: State(row.State) == Pending}
	if err := rows.CheckMessage(row); err != nil {
		return nil, err
	}
	fields, rest, _ := bytes.Cut(row.Data, []byte("\n"))
	if len(rest) == 0 || json.Unmarshal(fields, m) != nil {
		return nil, fmt.Errorf("message %d of workflow %q is damaged", row.Seq, row.WorkflowID)
	}
	m.Arguments = history.Payload{Codec: history.Codec(rest[0]), Data: rest[1:]}
	return m, nil
}

// AppendForGuest appends the message as a guest is given it.
func (m *Message) AppendForGuest(out []byte) []byte {
	fields, _ := json.Marshal(&m.Message) // Its metadata was checked on the way in.
	// The payload is joined on by hand, since the encoder would rewrite it.
	out = append(append(out, fields[:len(fields)-1]...), `,"payload":`...)
	return append(append(out, m.Value()...), '}')
}

// ForGuest returns the list of messages that a guest is given.
func ForGuest(messages []*Message) history.Payload {
	list := []byte{'['}
	for i, m := range messages {
		if i > 0 {
			list = append(list, ',')
		}
		list = m.AppendForGuest(list)
	}
	return history.JSONPayload(append(list, ']'))
}
