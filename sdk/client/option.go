package client

import (
	"encoding/binary"
	"encoding/hex"
	"math/rand/v2"
	"strings"
	"time"
)

// Option adjusts a command. All but RequestID are for Start alone, and other
// commands refuse them.
type Option struct {
	field string
	value any
}

const (
	fieldWorkflowID = "workflow_id"
	fieldRequestID  = "request_id"
)

// ID names the workflow. A blank one is refused. Without this option, Start makes one up.
func ID(id string) Option { return Option{fieldWorkflowID, id} }

// RequestID makes a command act once even if another call or another process
// repeats it. Using it again with other content is refused, and so is a blank
// one. Without this option each call has a new one.
func RequestID(id string) Option { return Option{fieldRequestID, id} }

// UseExisting makes Start return the open run of the workflow ID, if there is
// one, instead of being refused. That run keeps its own input.
func UseExisting() Option { return Option{"duplicate_policy", "use-existing"} }

// Queue names the run's task queue.
func Queue(name string) Option { return Option{"task_queue", name} }

// BusinessKey labels the run with a key of your own, which lists show.
func BusinessKey(key string) Option { return Option{"business_key", key} }

// Memo attaches a value to the run, which Describe returns. It must encode as a JSON object.
func Memo(memo any) Option { return Option{"memo", memo} }

// SearchAttributes attaches named values to the run. They must encode as a JSON object.
func SearchAttributes(attributes any) Option { return Option{"search_attributes", attributes} }

// options adds each option, the last of a kind winning.
func (b *body) options(opts []Option) {
	for i, o := range opts {
		if has(opts[i+1:], o.field) {
			continue
		}
		isID := o.field == fieldWorkflowID || o.field == fieldRequestID
		if id, _ := o.value.(string); isID && strings.TrimSpace(id) == "" {
			b.err = invalid("%s is blank", o.field)
		}
		b.field(o.field, o.value)
	}
}

func has(opts []Option, field string) bool {
	for _, o := range opts {
		if o.field == field {
			return true
		}
	}
	return false
}

// newID returns a unique ID that sorts by time, which keeps the store's inserts
// at the end of its indexes. It is not a secret.
func newID() string {
	var id [16]byte
	binary.BigEndian.PutUint64(id[:8], uint64(time.Now().UnixMicro())<<8|rand.Uint64N(256))
	binary.BigEndian.PutUint64(id[8:], rand.Uint64())
	return hex.EncodeToString(id[:])
}
