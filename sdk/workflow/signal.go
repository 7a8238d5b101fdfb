package workflow

import (
	"fmt"
	"slices"

	"github.com/reprise-engine/reprise/sdk/internal/codec"
	"github.com/reprise-engine/reprise/sdk/internal/guest"
	"github.com/reprise-engine/reprise/wasm/abi"
)

// signalBuffer is the least room in a signal's channel.
const signalBuffer = 128

// Signal returns the channel on which signals of a name arrive, in order,
// including those that came before the first call. It is the same channel at
// every call, and is never closed. A signal with no input is the zero T, and
// one that does not fit T is skipped and logged. Signal panics if the name is
// blank, or was used before with another T.
//
// The channel buffers at least 128 signals. Any more wait behind it, and move
// up at each call of Signal and whenever the whole workflow waits.
func Signal[T any](name string) <-chan T {
	guest.Must(guest.InWorkflow, "workflow.Signal")
	guest.CheckName("signal", name)
	q := signalQueueFor(name)
	if q.channel == nil {
		q.channel = make(typedChannel[T], max(signalBuffer, len(q.waiting)))
	}
	ch, ok := q.channel.(typedChannel[T])
	if !ok {
		panic(fmt.Sprintf("reprise: the signal %q is read as %s and as %s", name, q.channel.typeName(), ch.typeName()))
	}
	q.refill()
	return ch
}

// signalChannel is a channel of any type.
type signalChannel interface {
	send(args []byte) error
	buffered() (length, capacity int)
	typeName() string
}

type typedChannel[T any] chan T

func (c typedChannel[T]) buffered() (int, int) { return len(c), cap(c) }
func (c typedChannel[T]) typeName() string     { return fmt.Sprintf("%T", (*T)(nil))[1:] }

func (c typedChannel[T]) send(args []byte) error {
	var value T
	err := codec.UnmarshalArgs(args, &value)
	if err == nil {
		c <- value
	}
	return err
}

// signalQueue holds the unread signals of one name: sent, and then waiting.
type signalQueue struct {
	name    string
	channel signalChannel // nil until the workflow asks for it
	sent    []abi.Event   // put in the channel, and not yet seen to have left it
	waiting []abi.Event
	watched bool // it is in signals.watched
}

var signals = struct {
	byName map[string]*signalQueue
	// watched are the queues with something in their channel. Nothing tells the
	// SDK of a receive, so it looks at these whenever the workflow waits.
	watched          []*signalQueue
	unread, reported int64
}{byName: map[string]*signalQueue{}}

func init() {
	guest.Handle(abi.KindSignal, receiveSignal)
	guest.OnIdle(refillSignals)
	guest.OnEventEnd(reportBacklog)
}

func signalQueueFor(name string) *signalQueue {
	q := signals.byName[name]
	if q == nil {
		q = &signalQueue{name: name}
		signals.byName[name] = q
	}
	return q
}

func receiveSignal(e abi.Event) {
	q := signalQueueFor(e.Name)
	q.waiting = append(q.waiting, e)
	signals.unread++
	if q.channel != nil {
		q.refill()
	}
}

// refill forgets the signals that were read, and reports whether it sent more.
func (q *signalQueue) refill() (sent bool) {
	length, capacity := q.channel.buffered()
	read := len(q.sent) - length
	clear(q.sent[:read])
	q.sent = q.sent[read:]
	signals.unread -= int64(read)

	for ; len(q.waiting) > 0 && length < capacity; length, _ = q.channel.buffered() {
		e := q.waiting[0]
		q.waiting[0], q.waiting = abi.Event{}, q.waiting[1:]
		if err := q.channel.send(e.Body); err != nil {
			signals.unread--
			writeLog(fmt.Appendf(nil, "skipped the signal %q of event %d, whose input does not fit: %v", q.name, e.Step, err))
			continue
		}
		q.sent, sent = append(q.sent, e), true
	}
	if sent && !q.watched {
		q.watched, signals.watched = true, append(signals.watched, q)
	}
	return sent
}

func refillSignals() (woke bool) {
	for _, q := range signals.watched {
		woke = q.refill() || woke
	}
	signals.watched = slices.DeleteFunc(signals.watched, func(q *signalQueue) bool {
		q.watched = len(q.sent) > 0
		return !q.watched
	})
	return woke
}

func reportBacklog() {
	if signals.unread != signals.reported && !ended {
		signals.reported = signals.unread
		// The number only guides the host's limit, so the run goes on without it.
		_, _ = guest.Call(abi.FuncBacklog, &abi.Backlog{Signals: signals.unread}, nil)
	}
}
