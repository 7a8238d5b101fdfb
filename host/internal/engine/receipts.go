package engine

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/google/uuid"

	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/host/internal/storage"
	"github.com/reprise-engine/reprise/plugins/store"
)

const kindReceipt = "request"

// Target is where a command goes.
type Target struct {
	Address
	// RunID is empty for whichever run is current.
	RunID string
	// RequestID, if set, makes a repeat of the command act once.
	RequestID string
}

// Accepted says that a command is committed.
type Accepted struct {
	RunID     string `json:"run"`
	CommandID string `json:"command,omitempty"`
	// Existing means that the run or the message was there already.
	Existing bool `json:"existing,omitempty"`
	// Started means that a signal or a message began a run.
	Started bool `json:"started,omitempty"`
	// Unheard means that the run's code has not asked for the signal's name, but only for those in Listening.
	Unheard   bool     `json:"unheard,omitempty"`
	Listening []string `json:"listening,omitempty"`
	// Position and Cursor are a message's place in its stream, and the reader's.
	Position int64 `json:"position,omitempty"`
	Cursor   int64 `json:"cursor,omitempty"`
	// Step is the one from which a redrive resumed.
	Step int64 `json:"step,omitempty"`
	// OnWorker is set by a start or a cancellation, if the run's code is on a worker.
	OnWorker bool `json:"on_worker,omitempty"`
	// From is set by an upgrade.
	From *movedFrom `json:"from,omitempty"`
	// Rejection is set if what is committed is that a worker has turned an update down.
	Rejection *Verdict `json:"rejection,omitempty"`
}

// receipt is stored with a command that has a request ID, in the same change.
type receipt struct {
	Accepted
	// Content is a digest of what was asked, which tells a repeat from a reused ID.
	Content string `json:"content"`
}

// once identifies a command across its repeats. The zero value never repeats.
type once struct {
	namespace, requestID string
	key                  store.RecordKey
	content              string
}

func newOnce(to Target, verb string, content ...string) once {
	if to.RequestID == "" {
		return once{}
	}
	return once{
		namespace: to.Namespace, requestID: to.RequestID, content: storage.Digest(content...),
		key: store.RecordKey{Kind: kindReceipt, Key: to.topic() + storage.Digest(verb, to.RequestID)},
	}
}

// repeatOf returns the answer that the first request got.
func (o once) repeatOf(first receipt) (*Accepted, error) {
	if first.Content != o.content {
		return nil, problem.New(problem.RequestIDConflict, "the request ID %q was used before, for a request with other content", o.requestID)
	}
	return &first.Accepted, nil
}

// findReceipt returns the stored answer to a command, or nil.
func (e *Engine) findReceipt(ctx context.Context, o once) (*Accepted, error) {
	if o.requestID == "" {
		return nil, nil
	}
	record, err := e.Storage.Record(ctx, o.namespace, o.key)
	if err != nil || record.Version == store.Absent {
		return nil, err
	}
	var first receipt
	if err := json.Unmarshal(record.Data, &first); err != nil {
		return nil, fmt.Errorf("read the receipt of request %q: %w", o.requestID, err)
	}
	return o.repeatOf(first)
}

// actOnce calls act unless this turn holds the same command, or the store does
// and lookUp is set. Otherwise the receipt's guard is what catches a repeat.
func (t *turn) actOnce(o once, lookUp bool, act func() (Accepted, error)) (*Accepted, error) {
	if first, inTurn := t.receipts[o.key.Key]; inTurn {
		return o.repeatOf(first)
	}
	if lookUp {
		if first, err := t.actor.engine.findReceipt(t.ctx, o); first != nil || err != nil {
			return first, err
		}
	}
	accepted, err := act()
	if err != nil || o.requestID == "" {
		return &accepted, err
	}
	first := receipt{Accepted: accepted, Content: o.content}
	data, err := json.Marshal(first)
	t.records = append(t.records, storage.Put(o.key, store.Absent, data))
	t.remember(o, first)
	return &accepted, err
}

func (t *turn) remember(o once, first receipt) {
	if t.receipts == nil {
		t.receipts = map[string]receipt{}
	}
	t.receipts[o.key.Key] = first
}

// isBrandNew reports whether an ID is a UUID that was made within the last moments, as the Go client's are.
// So few of those are repeats that it is cheaper to let the receipt's guard catch them.
func isBrandNew(requestID string) bool {
	id, err := uuid.Parse(requestID)
	return err == nil && id.Version() == 7 && time.Since(time.Unix(id.Time().UnixTime())).Abs() < time.Second
}

// command submits a write, or answers a repeat of it as the first was answered.
func (e *Engine) command(ctx context.Context, to Address, o once, r *request, act func(*turn) (Accepted, error)) (Accepted, error) {
	var accepted *Accepted
	var err error
	if !isBrandNew(o.requestID) {
		// Looking here, and not in the turn, keeps the read out of the workflow's queue.
		accepted, err = e.findReceipt(ctx, o)
	}
	if accepted == nil && err == nil {
		var answer *Accepted
		r.apply = func(t *turn) (err error) {
			answer, err = t.actOnce(o, r.mayRepeat, func() (Accepted, error) { return act(t) })
			return err
		}
		if err = e.actors.submit(ctx, to, r); err == nil {
			accepted = answer
		} else if problem.IsRefusal(err) {
			// The first request may have landed since the look, and be the very cause.
			if first, lookErr := e.findReceipt(ctx, o); first != nil || lookErr != nil {
				accepted, err = first, lookErr
			}
		}
	}
	if err != nil {
		return Accepted{}, err
	}
	return *accepted, nil
}
