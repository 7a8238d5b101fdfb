package mail

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/plugins/store"
)

// Stream is what is counted for one name, as an inbox and as an output stream.
// It is a record of its own, so that no row grows with the number of streams.
type Stream struct {
	Name string `json:"name"`
	// Last is the position of the newest message in the inbox, and Cursor that
	// of the last one consumed.
	Last    int64 `json:"last,omitempty"`
	Cursor  int64 `json:"cursor,omitempty"`
	Pending int64 `json:"pending,omitempty"`
	// Expiring counts the pending messages that have an expiry.
	Expiring   int64 `json:"expiring,omitempty"`
	Duplicates int64 `json:"duplicates,omitempty"`
	// LastInput is the newest message offered to the inbox, stored or not.
	LastInput Input `json:"last_input,omitzero"`
	// Published is the offset of the newest chunk.
	Published int64 `json:"published,omitempty"`
	// Emitter is the last run whose activities emitted a chunk. Their attempts are
	// numbered on from AttemptBase, and HighestAttempt is the highest so far.
	Emitter        string `json:"emitter,omitempty"`
	AttemptBase    int64  `json:"attempt_base,omitempty"`
	HighestAttempt int64  `json:"highest_attempt,omitempty"`
}

// Input is what became of a message that was offered to an inbox.
type Input struct {
	MessageID string `json:"id"`
	At        int64  `json:"at"`
	Duplicate bool   `json:"duplicate,omitempty"`
}

// Reader reads the committed messages of one workflow ID.
type Reader struct {
	Store rows.Store
	rows.Address
}

func (r Reader) streamKey(name string) store.RecordKey {
	return store.RecordKey{Kind: rows.KindStream, Key: r.Key() + rows.Digest(name)}
}

func (r Reader) stream(ctx context.Context, name string) (Stream, error) {
	stream, _, err := rows.Load[Stream](ctx, r.Store, r.Namespace, r.streamKey(name))
	stream.Name = name
	return stream, err
}

// Inboxes lists the streams that have had a message, by name.
func (r Reader) Inboxes(ctx context.Context) (streams []Stream, err error) {
	query := store.RecordQuery{Namespace: r.Namespace, Kind: rows.KindStream, KeyPrefix: r.Key()}
	err = r.Store.EachRecord(ctx, query, func(record store.Record) error {
		stream, err := rows.Decode[Stream](record)
		if stream.Last > 0 {
			streams = append(streams, stream)
		}
		return err
	})
	slices.SortFunc(streams, func(a, b Stream) int { return strings.Compare(a.Name, b.Name) })
	return streams, err
}

func (r Reader) read(ctx context.Context, query store.MessageQuery) ([]*Message, error) {
	query.Namespace, query.WorkflowID = r.Namespace, r.WorkflowID
	page, err := r.Store.Messages(ctx, query)
	if err != nil {
		return nil, fmt.Errorf("read the messages of workflow %q: %w", r.WorkflowID, err)
	}
	messages := make([]*Message, len(page))
	for i, row := range page {
		if messages[i], err = messageOf(row); err != nil {
			return nil, err
		}
	}
	return messages, nil
}

// Page reads messages of every kind. A page may be short and not be the last.
func (r Reader) Page(ctx context.Context, afterSeq int64, limit int) ([]*Message, error) {
	return r.read(ctx, store.MessageQuery{AfterSeq: afterSeq, Limit: limit})
}

// Each visits all messages, in order.
func (r Reader) Each(ctx context.Context, visit func(*Message) error) error {
	query := store.MessageQuery{Namespace: r.Namespace, WorkflowID: r.WorkflowID}
	return store.Each(ctx, r.Store.Messages, query, func(row store.Message) error {
		m, err := messageOf(row)
		if err != nil {
			return err
		}
		return visit(m)
	})
}

func chunkLookup(stream string, offset int64) string {
	return rows.Digest("chunk", stream, strconv.FormatInt(offset, 10))
}

// chunkPageBytes is small, since a reader that stops reading holds its page.
const chunkPageBytes = 128 << 10

// Chunks reads a page of an output stream, after an offset. The chunk that fills the page is its last.
func (r Reader) Chunks(ctx context.Context, stream string, afterOffset int64) ([]*Message, error) {
	next, err := rows.First(r.read(ctx, store.MessageQuery{Key: chunkLookup(stream, afterOffset+1), Limit: 1}))
	if err != nil {
		return nil, err
	}
	if next == nil {
		// Retention may have deleted the stream's beginning.
		first, err := r.read(ctx, store.MessageQuery{Stream: stream, State: string(Published), Limit: 1})
		if err != nil || len(first) == 0 || first[0].Position <= afterOffset {
			return nil, err
		}
		next = first[0]
	}
	page, size := []*Message{next}, len(next.Arguments.Data)
	if size >= chunkPageBytes {
		return page, nil
	}
	// A store counts only rows, so the first chunk stands for the size of the rest.
	limit := min(chunkPageBytes/(size+1)+1, store.DefaultLimit)
	rest, err := r.read(ctx, store.MessageQuery{Stream: stream, State: string(Published), AfterSeq: next.Seq, Limit: limit})
	for i := 0; i < len(rest) && size < chunkPageBytes; i++ {
		page, size = append(page, rest[i]), size+len(rest[i].Arguments.Data)
	}
	return page, err
}
