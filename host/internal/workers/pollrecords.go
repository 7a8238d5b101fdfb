package workers

import (
	"context"
	"time"

	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/plugins/broker"
)

const (
	// margin is how much longer a record lasts than what it is about.
	margin        = 5 * time.Second
	longestEmpty  = time.Minute
	longestLeased = time.Hour
	// callTimeout keeps a broker that hangs from holding up polls.
	callTimeout = time.Second
)

// pollState is how a request stands. The values are stored.
type pollState byte

// The states of a request.
const (
	// stateUnknown is a request that is new, or has been forgotten.
	stateUnknown pollState = 0
	// stateWaiting means that a poll with this ID is in flight.
	stateWaiting pollState = 'w'
	// stateOpen means that the last poll with this ID has left no answer that binds the next.
	stateOpen   pollState = 'o'
	stateEmpty  pollState = 'e'
	stateLeased pollState = 'l'
)

// pollRecords remembers, in the broker, what has become of each poll request.
//
// A record never holds a task: the store finds a lease by the key of its
// request. So a broker that is down or has lost its records only forgets empty
// answers and which request is the newest, and its errors stop no poll.
type pollRecords struct {
	broker broker.Broker
	// now is in microseconds since the epoch.
	now func() int64
	// failed is told of the broker's errors, except those of a caller that has gone.
	failed func(error)
}

// pollRequest names a poll request. Asked is what must be the same on each retry.
type pollRequest struct{ Key, Asked string }

// begin marks the request as in flight, unless it is already or has an answer.
// It returns the state that it found, and false if the ID has asked for something else.
func (b pollRecords) begin(ctx context.Context, r pollRequest, wait time.Duration) (found pollState, consistent bool) {
	for expect := broker.Absent; ; {
		current, stored, err := b.remember(ctx, r.Key, expect, r.data(stateWaiting), wait+margin)
		if stored || err != nil {
			return found, true
		}
		if found = stateOf(current); found != stateUnknown && string(current.Data[1:]) != r.Asked {
			return found, false
		}
		if expect = current.Version; found != stateOpen && found != stateUnknown {
			return found, true
		}
	}
}

// state reads how a request stands.
func (b pollRecords) state(ctx context.Context, r pollRequest) pollState {
	return stateOf(b.recall(ctx, r.Key))
}

// end stores a stateOpen or stateEmpty outcome. pollTimeout is the server's.
func (b pollRecords) end(ctx context.Context, r pollRequest, outcome pollState, pollTimeout time.Duration) {
	_, _, _ = b.remember(ctx, r.Key, broker.Any, r.data(outcome), min(pollTimeout+margin, longestEmpty))
}

// endLeased stores the stateOpen or stateLeased outcome of a request that has got a task.
func (b pollRecords) endLeased(ctx context.Context, r pollRequest, outcome pollState, lease time.Duration) {
	_, _, _ = b.remember(ctx, r.Key, broker.Any, r.data(outcome), min(max(lease, 0)+margin, longestLeased))
}

// makeCurrent makes the request the newest of those that share a slot.
func (b pollRecords) makeCurrent(ctx context.Context, slot string, r pollRequest, wait time.Duration) {
	_, _, _ = b.remember(ctx, slot, broker.Any, []byte(r.Key), wait+margin)
}

// superseded reports whether a newer request has the slot.
func (b pollRecords) superseded(ctx context.Context, slot string, r pollRequest) bool {
	current := b.recall(ctx, slot)
	return current.Version != broker.Absent && string(current.Data) != r.Key
}

func (r pollRequest) data(s pollState) []byte { return append([]byte{byte(s)}, r.Asked...) }

func stateOf(r broker.Record) pollState {
	if len(r.Data) == 0 {
		return stateUnknown
	}
	return pollState(r.Data[0])
}

func (b pollRecords) remember(ctx context.Context, key string, expect int64, data []byte, lifetime time.Duration) (broker.Record, bool, error) {
	call, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	now := b.now()
	record := broker.Record{Key: key, Version: rows.NewVersion(), ExpiresAt: now + lifetime.Microseconds(), Data: data}
	current, stored, err := b.broker.Remember(call, record, expect, now)
	if err != nil && ctx.Err() == nil {
		b.failed(err)
	}
	return current, stored, err
}

func (b pollRecords) recall(ctx context.Context, key string) broker.Record {
	call, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	record, err := b.broker.Recall(call, key, b.now())
	if err != nil && ctx.Err() == nil {
		b.failed(err)
	}
	return record
}
