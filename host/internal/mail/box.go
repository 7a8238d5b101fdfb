// Package mail holds the rules of inboxes, outboxes and output streams.
//
// Messages belong to a workflow ID. Only a turn changes them, so the version of
// the workflow's row guards all that a Box has read.
package mail

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"

	"github.com/reprise-engine/reprise/host/internal/limits"
	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/plugins/store"
)

// Streams caches a workflow's streams between turns. It is as current as the
// machine's state, and must be dropped with that.
type Streams map[string]Stream

const maxCachedStreams = 64

// Box is a workflow's messages during one turn: those in the store, with the
// turn's changes on top.
type Box struct {
	ctx      context.Context
	reader   Reader
	limits   *limits.Limits
	now      int64
	workflow *machine.Workflow
	// empty means that the store has no message of this workflow, so nothing need be read.
	empty bool

	streams  Streams
	changed  map[string]bool
	written  map[int64]*Message
	byLookup map[string]*Message
	queues   map[string]*queue
	bytes    int64
	// journal undoes the changes since the last Keep, last first.
	journal []func()
}

// Open begins a turn's work on the messages. It counts them in w.
func Open(ctx context.Context, r Reader, l *limits.Limits, now int64, w *machine.Workflow, cache Streams) *Box {
	if len(cache) > maxCachedStreams {
		clear(cache)
	}
	return &Box{
		ctx: ctx, reader: r, limits: l, now: now, workflow: w, empty: w.Messages == 0, streams: cache,
		changed: map[string]bool{}, written: map[int64]*Message{}, byLookup: map[string]*Message{}, queues: map[string]*queue{},
	}
}

// Keep puts the changes so far out of Undo's reach.
func (b *Box) Keep() { b.journal = nil }

// Undo takes back the changes since Keep, for code whose commands are dropped.
func (b *Box) Undo() {
	for _, undo := range slices.Backward(b.journal) {
		undo()
	}
	b.journal = nil
	clear(b.queues)
}

// put sets an entry of one of the box's maps, in a way that can be undone.
func put[K comparable, V any](b *Box, m map[K]V, key K, value V) {
	before, existed := m[key]
	m[key] = value
	b.journal = append(b.journal, func() {
		if m[key] = before; !existed {
			delete(m, key)
		}
	})
}

func (b *Box) add(counter *int64, delta int64) {
	*counter += delta
	b.journal = append(b.journal, func() { *counter -= delta })
}

// Stream returns a stream's counts.
func (b *Box) Stream(name string) (stream Stream, err error) {
	stream, cached := b.streams[name]
	if cached || b.empty {
		stream.Name = name
		return stream, nil
	}
	if stream, err = b.reader.stream(b.ctx, name); err == nil {
		b.streams[name] = stream
	}
	return stream, err
}

func (b *Box) saveStream(stream Stream) {
	put(b, b.streams, stream.Name, stream)
	put(b, b.changed, stream.Name, true)
}

func (b *Box) write(m Message) *Message {
	if m.Seq == 0 {
		b.add(&b.workflow.Messages, 1)
		m.Seq = b.workflow.Messages
	}
	put(b, b.written, m.Seq, &m)
	if m.lookup != "" {
		put(b, b.byLookup, m.lookup, &m)
	}
	b.bytes += int64(len(m.Arguments.Data) + len(m.Reference) + len(m.Metadata))
	return &m
}

// findRepeat gives m its lookup, and returns the earlier message with its key, if any.
func (b *Box) findRepeat(m *Message, direction, party string) (first *Message, err error) {
	if m.Key == "" {
		return nil, nil
	}
	m.lookup = rows.Digest(direction, party, m.Stream, m.Key)
	if first = b.byLookup[m.lookup]; first == nil && !b.empty {
		first, err = rows.First(b.reader.read(b.ctx, store.MessageQuery{Key: m.lookup, Limit: 1}))
	}
	if first != nil && !first.sameContent(m) {
		return nil, problem.New(problem.MessageConflict, "the key %q was used before on stream %q, for a message with other content", m.Key, m.Stream)
	}
	return first, err
}

// Send stores the sender's copy of a message. If its key was used before, it
// returns the first message instead, and repeat is set.
func (b *Box) Send(m Message) (stored *Message, repeat bool, err error) {
	if first, err := b.findRepeat(&m, "out", m.Target); first != nil || err != nil {
		return first, true, err
	}
	m.State = Sent
	return b.write(m), false, nil
}

// Publish adds a chunk to an output stream.
func (b *Box) Publish(m Message) error {
	stream, err := b.Stream(m.Stream)
	if err != nil {
		return err
	}
	stream.Published++
	b.saveStream(stream)
	m.State, m.Position, m.lookup = Published, stream.Published, chunkLookup(m.Stream, stream.Published)
	b.write(m)
	return nil
}

// Emit is Publish for an activity's chunk. A redriven run, which has an origin,
// goes on under that run's ID with higher attempts, so that to a reader a step
// which is done again looks like any other retry.
func (b *Box) Emit(from Source, origin string, m Message) error {
	stream, err := b.Stream(m.Stream)
	if err != nil {
		return err
	}
	if stream.Emitter != from.RunID {
		if origin == "" {
			stream.HighestAttempt = 0
		}
		stream.Emitter, stream.AttemptBase = from.RunID, stream.HighestAttempt
	}
	m.Source = &Source{RunID: cmp.Or(origin, from.RunID), Step: from.Step, Attempt: stream.AttemptBase + from.Attempt}
	stream.HighestAttempt = max(stream.HighestAttempt, m.Source.Attempt)
	b.saveStream(stream)
	return b.Publish(m)
}

// Published returns the turn's chunks, in order. It returns none if there are very many.
func (b *Box) Published() (chunks []*Message) {
	const most = 32
	if len(b.written) > most {
		return nil
	}
	for _, m := range machine.InOrder(b.written) {
		if m.State == Published {
			chunks = append(chunks, m)
		}
	}
	return chunks
}

// Bytes is about the size of the rows that the turn has written.
func (b *Box) Bytes() int64 { return b.bytes }

// Changed reports whether there is anything to store.
func (b *Box) Changed() bool { return len(b.written) > 0 || len(b.changed) > 0 }

// AddTo puts the turn's rows into its change, and returns the tasks that follow from them.
func (b *Box) AddTo(change *store.Change) (tasks []machine.TaskEffect, err error) {
	for _, seq := range slices.Sorted(maps.Keys(b.written)) {
		m := b.written[seq]
		row, err := m.row(b.reader.WorkflowID)
		if err != nil {
			return nil, err
		}
		change.Messages = append(change.Messages, row)
		if m.ExpiresAtUS != 0 && m.State != Sent {
			task := machine.Task{TaskKey: b.expiryKey(seq), WorkflowID: b.reader.WorkflowID, DueAt: m.ExpiresAtUS}
			tasks = append(tasks, machine.TaskEffect{Task: task, Remove: m.State != Pending})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(b.changed)) {
		data, err := json.Marshal(b.streams[name])
		if err != nil {
			return nil, err
		}
		change.Records = append(change.Records, rows.Put(b.reader.streamKey(name), store.Any, data))
	}
	return tasks, nil
}

// expiryKey uses the workflow ID in place of a run's, since a message has no run.
func (b *Box) expiryKey(seq int64) machine.TaskKey {
	return machine.TaskKey{RunID: rows.Digest(b.reader.Namespace, b.reader.WorkflowID), Kind: machine.ExpireMessage, Step: seq}
}
