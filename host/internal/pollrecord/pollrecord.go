// Package pollrecord remembers, in the broker, what has become of each poll request.
//
// A record never holds a task: the store finds a lease by the key of its
// request. So a broker that is down or has lost its records only forgets empty
// answers and which request is the newest, and its errors stop no poll.
package pollrecord

import (
	"context"
	"time"

	"github.com/reprise-engine/reprise/host/internal/storage"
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

// State is how a request stands. The values are stored.
type State byte

// The states of a request.
const (
	// Unknown is a request that is new, or has been forgotten.
	Unknown State = 0
	// Waiting means that a poll with this ID is in flight.
	Waiting State = 'w'
	// Open means that the last poll with this ID has left no answer that binds the next.
	Open   State = 'o'
	Empty  State = 'e'
	Leased State = 'l'
)

// Book is the records of one broker.
type Book struct {
	Broker broker.Broker
	// Now is in microseconds since the epoch.
	Now func() int64
	// Failed is told of the broker's errors, except those of a caller that has gone.
	Failed func(error)
}

// Request names a poll request. Asked is what must be the same on each retry.
type Request struct{ Key, Asked string }

// Begin marks the request as in flight, unless it is already or has an answer.
// It returns the state that it found, and false if the ID has asked for something else.
func (b Book) Begin(ctx context.Context, r Request, wait time.Duration) (found State, consistent bool) {
	for expect := broker.Absent; ; {
		current, stored, err := b.remember(ctx, r.Key, expect, r.data(Waiting), wait+margin)
		if stored || err != nil {
			return found, true
		}
		if found = stateOf(current); found != Unknown && string(current.Data[1:]) != r.Asked {
			return found, false
		}
		if expect = current.Version; found != Open && found != Unknown {
			return found, true
		}
	}
}

// State reads how a request stands.
func (b Book) State(ctx context.Context, r Request) State { return stateOf(b.recall(ctx, r.Key)) }

// End stores an Open or Empty outcome. pollTimeout is the server's.
func (b Book) End(ctx context.Context, r Request, outcome State, pollTimeout time.Duration) {
	_, _, _ = b.remember(ctx, r.Key, broker.Any, r.data(outcome), min(pollTimeout+margin, longestEmpty))
}

// EndLeased stores the Open or Leased outcome of a request that has got a task.
func (b Book) EndLeased(ctx context.Context, r Request, outcome State, lease time.Duration) {
	_, _, _ = b.remember(ctx, r.Key, broker.Any, r.data(outcome), min(max(lease, 0)+margin, longestLeased))
}

// MakeCurrent makes the request the newest of those that share a slot.
func (b Book) MakeCurrent(ctx context.Context, slot string, r Request, wait time.Duration) {
	_, _, _ = b.remember(ctx, slot, broker.Any, []byte(r.Key), wait+margin)
}

// Superseded reports whether a newer request has the slot.
func (b Book) Superseded(ctx context.Context, slot string, r Request) bool {
	current := b.recall(ctx, slot)
	return current.Version != broker.Absent && string(current.Data) != r.Key
}

func (r Request) data(s State) []byte { return append([]byte{byte(s)}, r.Asked...) }

func stateOf(r broker.Record) State {
	if len(r.Data) == 0 {
		return Unknown
	}
	return State(r.Data[0])
}

func (b Book) remember(ctx context.Context, key string, expect int64, data []byte, lifetime time.Duration) (broker.Record, bool, error) {
	call, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	now := b.Now()
	record := broker.Record{Key: key, Version: storage.NewVersion(), ExpiresAt: now + lifetime.Microseconds(), Data: data}
	current, stored, err := b.Broker.Remember(call, record, expect, now)
	if err != nil && ctx.Err() == nil {
		b.Failed(err)
	}
	return current, stored, err
}

func (b Book) recall(ctx context.Context, key string) broker.Record {
	call, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	record, err := b.Broker.Recall(call, key, b.Now())
	if err != nil && ctx.Err() == nil {
		b.Failed(err)
	}
	return record
}
