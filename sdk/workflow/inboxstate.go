package workflow

import (
	"context"

	"github.com/reprise-engine/reprise/sdk/internal/guest"
	"github.com/reprise-engine/reprise/wasm/abi"
)

// What Receive takes in one event. The rest of the host's limits is left for
// what the workflow does with each message.
const (
	receivesPerEvent      = 1000
	receivedBytesPerEvent = 16 << 20
)

// inbox is what the run knows of one stream, whichever handle it uses.
type inbox struct {
	stream string
	// empty is set while the stream is known to be empty, and closed when that ends.
	empty chan struct{}
	// turn is held by the first receiver. A channel queues the others in order.
	turn chan struct{}
}

var inboxes = struct {
	byStream map[string]*inbox
	// arrivals counts the times that a stream stopped being empty.
	arrivals int64
	// receives and bytes are what has been consumed during event.
	event           int64
	receives, bytes int
}{byStream: map[string]*inbox{}}

var alreadyReady = make(chan struct{})

func init() {
	close(alreadyReady)
	guest.Handle(abi.KindMessage, func(e abi.Event) { inboxOf(e.Name).found(true) })
}

func inboxOf(stream string) *inbox {
	b := inboxes.byStream[stream]
	if b == nil {
		b = &inbox{stream: stream, turn: make(chan struct{}, 1)}
		inboxes.byStream[stream] = b
	}
	return b
}

// found follows the host, which announces a message only if the last look found none.
func (b *inbox) found(some bool) {
	switch {
	case guest.ReadOnly():
	case some && b.empty != nil:
		close(b.empty)
		b.empty = nil
		inboxes.arrivals++
	case !some && b.empty == nil:
		b.empty = make(chan struct{})
	}
}

func (b *inbox) list(fn abi.Func, limit int) (messages []abi.Message, _ error) {
	reply, err := guest.Call(fn, &abi.Inbox{Stream: b.stream, Limit: int64(limit)}, nil)
	if err == nil {
		err = decodeReply(fn, reply, &messages)
	}
	if err != nil {
		return nil, err
	}
	if inboxes.event != guest.Events() {
		inboxes.event, inboxes.receives, inboxes.bytes = guest.Events(), 0, 0
	}
	inboxes.receives++
	inboxes.bytes += len(reply)
	b.found(len(messages) > 0)
	return messages, nil
}

func (b *inbox) count() (n int, _ error) {
	reply, err := guest.Call(abi.FuncCount, &abi.Inbox{Stream: b.stream}, nil)
	if err == nil {
		err = decodeReply(abi.FuncCount, reply, &n)
	}
	if err == nil {
		b.found(n > 0)
	}
	return n, err
}

func (b *inbox) ready() <-chan struct{} {
	if b.empty != nil && !guest.ReadOnly() {
		return b.empty
	}
	if n, err := b.count(); n > 0 || err != nil {
		// The receive that follows reports the error.
		return alreadyReady
	}
	if guest.ReadOnly() {
		return make(chan struct{})
	}
	return b.empty
}

func (b *inbox) receive(ctx context.Context, call string) (*abi.Message, error) {
	select {
	case b.turn <- struct{}{}:
		defer func() { <-b.turn }()
	case <-ctx.Done():
		return nil, guest.ContextError(ctx)
	}
	for {
		// Anything may have happened during a wait.
		if err := enter(ctx, call); err != nil {
			return nil, err
		}
		if b.empty != nil {
			select {
			case <-b.empty:
			case <-ctx.Done():
			}
		} else if eventIsFull() {
			_ = Sleep(ctx, nextEvent) // enter gives the same error.
		} else if messages, err := b.list(abi.FuncReceive, 1); err != nil {
			return nil, err
		} else if len(messages) > 0 {
			return &messages[0], nil
		}
	}
}

func eventIsFull() bool {
	return inboxes.event == guest.Events() && (inboxes.receives >= receivesPerEvent || inboxes.bytes >= receivedBytesPerEvent)
}
