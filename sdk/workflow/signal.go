package workflow

import (
	"cmp"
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
// every call, and is never closed. A signal with no input is the zero T. One
// that does not fit T is refused, or if it came before the first call, skipped
// and logged. Signal panics if the name is blank, or was used before with another T.
//
// The channel buffers at least 128 signals. Any more wait behind it, and move
// up at each call of Signal and whenever the whole workflow waits. Signals
// that are unread at [ContinueAsNew] go to the next run.
func Signal[T any](name string) <-chan T {
	guest.Must(guest.InWorkflow, "workflow.Signal")
	guest.CheckName("signal", name)
	q := signalQueueFor(name)
	if q.channel == nil {
		q.channel = make(typedChannel[T], max(signalBuffer, len(q.waiting)))
		backlog.listen(q)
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
	check(args []byte) error
	discard()
	buffered() (length, capacity int)
	typeName() string
}

type typedChannel[T any] chan T

func (c typedChannel[T]) buffered() (int, int) { return len(c), cap(c) }
func (c typedChannel[T]) typeName() string     { return fmt.Sprintf("%T", (*T)(nil))[1:] }

func (c typedChannel[T]) discard() {
	for len(c) > 0 {
		<-c
	}
}

func (c typedChannel[T]) send(args []byte) error {
	var value T
	err := codec.UnmarshalArgs(args, &value)
	if err == nil {
		c <- value
	}
	return err
}

func (typedChannel[T]) check(args []byte) error { return codec.UnmarshalArgs(args, new(T)) }

// signal is one that has arrived.
type signal struct {
	abi.Event
	// arrival orders the signals of all names.
	arrival int64
}

// signalQueue holds the unread signals of one name: sent, and then waiting.
type signalQueue struct {
	name    string
	channel signalChannel // nil until the workflow asks for it
	sent    []signal      // put in the channel, and not yet seen to have left it
	waiting []signal
	watched bool // it is in signals.watched
}

var signals = struct {
	byName map[string]*signalQueue
	all    []*signalQueue
	// watched are the queues with something in their channel. Nothing tells the
	// SDK of a receive, so it looks at these whenever the workflow waits.
	watched []*signalQueue
}{byName: map[string]*signalQueue{}}

func init() { guest.Handle(abi.KindSignal, receiveSignal) }

func signalQueueFor(name string) *signalQueue {
	q := signals.byName[name]
	if q == nil {
		q = &signalQueue{name: name}
		signals.byName[name], signals.all = q, append(signals.all, q)
	}
	return q
}

func receiveSignal(e abi.Event) {
	q := signalQueueFor(e.Name)
	s := signal{e, guest.Events()}
	q.waiting = append(q.waiting, s)
	backlog.add(q, e.Body)
	q.refill()
	if q.channel == nil || len(q.waiting) == 0 {
		return
	}
	// It waits behind others, and its sender must hear now whether it fits.
	if err := q.channel.check(e.Body); err != nil {
		q.waiting = q.waiting[:len(q.waiting)-1]
		q.skip(s, err)
	}
}

// skip drops a signal that does not fit. If the host takes the refusal, it throws this instance away.
func (q *signalQueue) skip(s signal, misfit error) {
	if s.arrival == guest.Events() {
		guest.Refuse(abi.ErrorInvalidInput, "%v", misfit)
	}
	backlog.remove(s)
	backlog.skip(q.name, misfit)
	writeLog(fmt.Appendf(nil, "skipped the signal %q of event %d, whose input does not fit: %v", q.name, s.Step, misfit))
}

func (q *signalQueue) forgetRead() {
	length, _ := q.channel.buffered()
	read := q.sent[:len(q.sent)-length]
	for i := range read {
		backlog.remove(read[i])
	}
	clear(read)
	q.sent = q.sent[len(read):]
}

// refill forgets the signals that were read, and reports whether it sent more.
func (q *signalQueue) refill() (sent bool) {
	if q.channel == nil || run.paused != nil {
		return false
	}
	q.forgetRead()
	for length, capacity := q.channel.buffered(); len(q.waiting) > 0 && length < capacity; length, _ = q.channel.buffered() {
		s := q.waiting[0]
		q.waiting[0], q.waiting = signal{}, q.waiting[1:]
		if err := q.channel.send(s.Body); err != nil {
			q.skip(s, err)
			continue
		}
		q.sent, sent = append(q.sent, s), true
	}
	if sent && !q.watched {
		q.watched, signals.watched = true, append(signals.watched, q)
	}
	return sent
}

func refillSignals() (woke bool) {
	if len(signals.watched) == 0 {
		return false
	}
	for _, q := range signals.watched {
		woke = q.refill() || woke
	}
	signals.watched = slices.DeleteFunc(signals.watched, func(q *signalQueue) bool {
		q.watched = len(q.sent) > 0
		return !q.watched
	})
	return woke
}

// withdrawSignals takes those that are unread back out of their channels.
func withdrawSignals() {
	for _, q := range signals.all {
		if len(q.sent) > 0 {
			q.forgetRead()
			q.channel.discard()
			q.sent, q.waiting = nil, append(q.sent, q.waiting...)
		}
	}
}

// unreadSignals returns the signals that were withdrawn, in order of arrival.
func unreadSignals() []abi.UnreadSignal {
	var all []signal
	for _, q := range signals.all {
		all = append(all, q.waiting...)
	}
	slices.SortFunc(all, func(a, b signal) int { return cmp.Compare(a.arrival, b.arrival) })
	unread := make([]abi.UnreadSignal, len(all))
	for i, s := range all {
		unread[i] = abi.UnreadSignal{Name: s.Name, Arguments: s.Body}
		if len(s.Body) == 0 {
			unread[i].Arguments = []byte("[]")
		}
	}
	return unread
}
