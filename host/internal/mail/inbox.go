package mail

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/plugins/store"
)

const (
	// readAhead spares code that receives one message at a time a read for each.
	readAhead = 128
	// maxListBytes ends a list of messages early, after at least one.
	maxListBytes     = 8 << 20
	bytesPerEnvelope = 256
)

// queue is the front of a stream's pending messages.
type queue struct {
	// known are those that are live, in order: all that the turn has written,
	// and all in the store up to readThrough.
	known       []*Message
	readThrough int64
	complete    bool
}

// Accept puts a message in the inbox. If its sender has used its key before, it
// returns the first message instead, and repeat is set.
func (b *Box) Accept(m Message) (stored *Message, repeat bool, err error) {
	var first *Message
	// The sender's outbox has already checked the key of a message from a workflow.
	if m.From == "" {
		if first, err = b.findRepeat(&m, "in", ""); err != nil {
			return nil, false, err
		}
	}
	if pending := b.workflow.Pending; first == nil && pending >= b.limits.PendingInputs {
		return nil, false, b.limits.Over(&b.limits.PendingInputs, problem.Backlog, "the workflow has %d pending messages", pending)
	}
	stream, err := b.Stream(m.Stream)
	if err != nil {
		return nil, false, err
	}
	stream.LastInput = Input{MessageID: m.ID, At: b.now, Duplicate: first != nil}
	if first != nil {
		stream.Duplicates++
		b.saveStream(stream)
		return first, true, nil
	}
	stream.Last++
	m.Position = stream.Last
	stored = b.move(&stream, &m, Pending)
	if q := b.queues[m.Stream]; q != nil && stored.LiveAt(b.now) {
		q.known = append(q.known, stored)
	}
	return stored, false, nil
}

// move writes a message into or out of the state Pending, and keeps the counts.
func (b *Box) move(stream *Stream, m *Message, to State) *Message {
	delta := int64(-1)
	if to == Pending {
		delta = 1
	}
	if stream.Pending += delta; m.ExpiresAtUS != 0 {
		stream.Expiring += delta
	}
	b.add(&b.workflow.Pending, delta)
	b.saveStream(*stream)
	moved := *m
	if moved.State = to; to == Consumed {
		moved.ConsumedAt = b.now
	}
	return b.write(moved)
}

// Peek returns up to limit pending messages, oldest first.
func (b *Box) Peek(name string, limit int64) ([]*Message, error) {
	stream, err := b.Stream(name)
	if err != nil {
		return nil, err
	}
	q := b.queueOf(name)
	for count, size := 0, 0; ; {
		if q.complete = q.complete || int64(len(q.known)) >= stream.Pending; int64(count) == limit || size >= maxListBytes {
			return q.known[:count], nil
		}
		if count < len(q.known) && (q.complete || q.known[count].Seq <= q.readThrough) {
			m := q.known[count]
			count, size = count+1, size+len(m.Arguments.Data)+len(m.Reference)+len(m.Metadata)+bytesPerEnvelope
		} else if q.complete {
			return q.known[:count], nil
		} else if err := b.readMore(name, q); err != nil {
			return nil, err
		}
	}
}

func (b *Box) queueOf(name string) *queue {
	if b.queues[name] == nil {
		q := &queue{}
		for _, m := range b.written {
			if m.Stream == name && m.State == Pending && m.LiveAt(b.now) {
				q.known = append(q.known, m)
			}
		}
		q.sort()
		b.queues[name] = q
	}
	return b.queues[name]
}

func (q *queue) sort() {
	slices.SortFunc(q.known, func(a, b *Message) int { return cmp.Compare(a.Seq, b.Seq) })
}

func (b *Box) readMore(name string, q *queue) error {
	page, err := b.reader.read(b.ctx, store.MessageQuery{
		Stream: name, State: string(Pending), LiveAt: b.now, AfterSeq: q.readThrough, Limit: max(readAhead, len(q.known)),
	})
	q.complete = err == nil && len(page) == 0
	for _, m := range page {
		if q.readThrough = m.Seq; b.written[m.Seq] == nil {
			q.known = append(q.known, m)
		}
	}
	q.sort()
	return err
}

// Receive is Peek that consumes the messages.
func (b *Box) Receive(name string, limit int64) ([]*Message, error) {
	messages, err := b.Peek(name, limit)
	if err == nil {
		err = b.checkNoneLost(name, messages)
	}
	if err != nil || len(messages) == 0 {
		return nil, err
	}
	stream, q := b.streams[name], b.queues[name]
	q.known = q.known[len(messages):]
	for _, m := range messages {
		stream.Cursor = m.Position
		b.move(&stream, m, Consumed)
	}
	return messages, nil
}

// checkNoneLost finds a pending message that damage has hidden from its stream, before the code reads past it.
func (b *Box) checkNoneLost(name string, next []*Message) error {
	stream, q := b.streams[name], b.queues[name]
	inOrder := len(next) > 0 && next[len(next)-1].Position == stream.Cursor+int64(len(next))
	if inOrder || stream.Expiring > 0 {
		return nil
	}
	for !q.complete && int64(len(q.known)) < stream.Pending {
		if err := b.readMore(name, q); err != nil {
			return err
		}
	}
	if int64(len(q.known)) < stream.Pending {
		return &rows.Damage{Row: fmt.Sprintf("a pending message of workflow %q on stream %q", b.reader.WorkflowID, name), Missing: true}
	}
	return nil
}

// ReceiveThrough consumes the pending messages up to a position, and puts the cursor there.
func (b *Box) ReceiveThrough(name string, position int64) error {
	for {
		next, err := b.Peek(name, 1)
		if err != nil {
			return err
		}
		if len(next) == 0 || next[0].Position > position {
			break
		}
		if _, err := b.Receive(name, 1); err != nil {
			return err
		}
	}
	stream, err := b.Stream(name)
	stream.Cursor = position
	b.saveStream(stream)
	return err
}

// Inbox returns the streams that have had a message, by name, and all pending messages in the order of their arrival.
func (b *Box) Inbox() (streams []Stream, pending []*Message, err error) {
	stored, err := b.reader.Inboxes(b.ctx)
	if err != nil {
		return nil, nil, err
	}
	names := slices.Collect(maps.Keys(b.changed))
	for _, stream := range stored {
		names = append(names, stream.Name)
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		stream, err := b.Stream(name)
		if err != nil {
			return nil, nil, err
		}
		q := b.queueOf(name)
		for !q.complete && int64(len(q.known)) < stream.Pending {
			if err := b.readMore(name, q); err != nil {
				return nil, nil, err
			}
		}
		streams, pending = append(streams, stream), append(pending, q.known...)
	}
	slices.SortFunc(pending, func(a, b *Message) int { return cmp.Compare(a.Seq, b.Seq) })
	return streams, pending, nil
}

// Count returns the number of pending messages that have not expired.
func (b *Box) Count(name string) (int64, error) {
	stream, err := b.Stream(name)
	if err != nil || stream.Expiring == 0 {
		return stream.Pending, err
	}
	count, err := b.reader.Store.CountMessages(b.ctx, store.MessageQuery{
		Namespace: b.reader.Namespace, WorkflowID: b.reader.WorkflowID, Stream: name, State: string(Pending), LiveAt: b.now,
	})
	for _, m := range b.written {
		switch {
		case m.Stream != name || !m.LiveAt(b.now):
		case m.State == Pending && !m.storedPending:
			count++
		case m.State != Pending && m.storedPending:
			count--
		}
	}
	return count, err
}

// Expire takes a message out of the inbox if it is still pending. It was out
// of sight already, but counted towards the inbox's limit.
func (b *Box) Expire(seq int64) error { return b.change(seq, Pending, Expired) }

// PutBack makes a consumed message pending again, in its old place.
func (b *Box) PutBack(seq int64) error { return b.change(seq, Consumed, Pending) }

func (b *Box) change(seq int64, from, to State) (err error) {
	m := b.written[seq]
	if m == nil {
		m, err = rows.First(b.reader.Page(b.ctx, seq-1, 1))
	}
	if err != nil || m == nil || m.Seq != seq || m.State != from {
		return err
	}
	stream, err := b.Stream(m.Stream)
	if err != nil {
		return err
	}
	if to == Pending {
		stream.Cursor = min(stream.Cursor, m.Position-1)
	}
	b.move(&stream, m, to)
	delete(b.queues, m.Stream)
	return nil
}
