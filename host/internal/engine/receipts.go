package engine

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/google/uuid"

	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/plugins/store"
)

// A command that has a request ID stores its result as a receipt, in the change that it makes.
// So the JSON of each result is a stored format, and has at least the members of rows.Receipt.

// Target is where a command goes.
type Target struct {
	rows.Address
	// RunID is empty for whichever run is current.
	RunID string
	// RequestID, if set, makes a repeat of the command act once.
	RequestID string
}

// once identifies a command, whose result is a T, across its repeats. The zero value never repeats.
type once[T any] struct {
	namespace, requestID string
	key                  store.RecordKey
	// content is a digest of what was asked, which tells a repeat from a reused ID.
	content string
}

func newOnce[T any](to Target, verb string, content ...string) once[T] {
	if to.RequestID == "" {
		return once[T]{}
	}
	return once[T]{
		namespace: to.Namespace, requestID: to.RequestID, content: rows.Digest(content...),
		key: store.RecordKey{Kind: rows.KindReceipt, Key: to.Key() + rows.Digest(verb, to.RequestID)},
	}
}

// submit is Submit for a command. A repeat is answered as the first was.
func (o once[T]) submit(ctx context.Context, e *Engine, to Target, needs Needs, act func(*Turn) (T, error)) (T, error) {
	// Looking here, and not in the turn, keeps the read out of the workflow's queue.
	if !isBrandNew(o.requestID) {
		if first, found, err := o.find(ctx, e); found || err != nil {
			return first, err
		}
	}
	result, err := Submit(ctx, e, to.Address, needs, func(t *Turn) (T, error) { return o.act(t, t.request.mayRepeat, act) })
	if problem.IsRefusal(err) {
		// The refusal may be due to the first request itself, if that was committed after the look.
		if first, found, err := o.find(ctx, e); found || err != nil {
			return first, err
		}
	}
	return result, err
}

// act calls do unless this turn has the same command, or the store has and
// lookUp is set. Otherwise the receipt's guard is what catches a repeat.
func (o once[T]) act(t *Turn, lookUp bool, do func(*Turn) (T, error)) (T, error) {
	if receipt, inTurn := t.receipts[o.key.Key]; inTurn {
		return o.decode(receipt)
	}
	if lookUp {
		if first, found, err := o.find(t.ctx, t.actor.engine); found || err != nil {
			return first, err
		}
	}
	result, err := do(t)
	if err == nil && o.requestID != "" {
		t.records = append(t.records, rows.Put(o.key, store.Absent, o.remember(t, result)))
	}
	return result, err
}

// remember has the rest of the turn answer a repeat with the result, and returns its receipt.
func (o once[T]) remember(t *Turn, result T) []byte {
	object, _ := json.Marshal(result) // Any raw JSON in it was checked on the way in.
	if t.receipts == nil {
		t.receipts = map[string][]byte{}
	}
	t.receipts[o.key.Key] = fmt.Appendf(object[:len(object)-1], `,"content":%q}`, o.content)
	return t.receipts[o.key.Key]
}

// find returns the stored result of the first request.
func (o once[T]) find(ctx context.Context, e *Engine) (first T, found bool, err error) {
	if o.requestID == "" {
		return first, false, nil
	}
	record, err := e.Store.Record(ctx, o.namespace, o.key)
	if err != nil || record.Version == store.Absent {
		return first, false, err
	}
	first, err = o.decode(record.Data)
	return first, true, err
}

func (o once[T]) decode(receipt []byte) (first T, err error) {
	var asked struct {
		Content string `json:"content"`
	}
	if err := json.Unmarshal(receipt, &asked); err != nil {
		return first, fmt.Errorf("read the receipt of request %q: %w", o.requestID, err)
	}
	if asked.Content != o.content {
		return first, o.conflict()
	}
	err = json.Unmarshal(receipt, &first)
	return first, err
}

func (o once[T]) conflict() error {
	return problem.New(problem.RequestIDConflict, "the request ID %q was used before, for a request with other content", o.requestID)
}

// isBrandNew reports whether an ID is a UUID that was made within the last moments, as the Go client's are.
// So few of those are repeats that it is cheaper to let the receipt's guard catch them.
func isBrandNew(requestID string) bool {
	id, err := uuid.Parse(requestID)
	return err == nil && id.Version() == 7 && time.Since(time.Unix(id.Time().UnixTime())).Abs() < time.Second
}

// newReceipt names a new command on the current run.
func (t *Turn) newReceipt() rows.Receipt {
	return rows.Receipt{RunID: t.Machine.RunID, CommandID: rows.NewID().String()}
}
