package workflow

import (
	"context"
	"errors"

	"github.com/reprise-engine/reprise/sdk/internal/guest"
	"github.com/reprise-engine/reprise/wasm/abi"
)

// InboxStream reads the messages of one stream, oldest first. It is only a
// name, so it may be kept anywhere, also in a package variable.
type InboxStream[T any] struct{ stream string }

// Inbox returns the receiving end of a stream. Messages belong to the workflow
// ID, so those that one run leaves are there for the next.
func Inbox[T any](stream string) InboxStream[T] {
	guest.Warm[T]()
	return InboxStream[T]{stream}
}

// Receive consumes the next message, and waits if there is none. If ctx ends
// first, it consumes nothing. Goroutines that wait on one stream are served in
// the order in which they called.
//
// A message whose payload does not fit T is consumed too. It comes back without
// the payload, beside an [*Error] of type "invalid_input".
//
// A loop may drain any backlog: after about 1,000 receives or 16 MiB in one
// event, Receive sleeps for a microsecond, to stay within the host's limits.
func (i InboxStream[T]) Receive(ctx context.Context) (Message[T], error) {
	const call = "InboxStream.Receive"
	if err := enter(ctx, call); err != nil {
		return Message[T]{}, err
	}
	m, err := inboxOf(i.stream).receive(ctx, call)
	if err != nil {
		return Message[T]{}, err
	}
	return decodeMessage[T](m)
}

// TryReceive consumes up to limit pending messages, and fewer if they pass
// 8 MiB. It returns all that fit T, beside an error for any that do not.
//
// It never waits, so all the calls of a loop count towards the host's limits for
// one event, by default 50,000 commands and 64 MiB. To drain more than that,
// [Sleep] for a microsecond between batches.
func (i InboxStream[T]) TryReceive(limit int) ([]Message[T], error) {
	if err := enterWrite("InboxStream.TryReceive"); err != nil {
		return nil, err
	}
	return decodeMessages[T](inboxOf(i.stream).list(abi.FuncReceive, limit))
}

// Peek is TryReceive that consumes nothing. It works in a query too.
func (i InboxStream[T]) Peek(limit int) ([]Message[T], error) {
	if err := enterRead("InboxStream.Peek"); err != nil {
		return nil, err
	}
	return decodeMessages[T](inboxOf(i.stream).list(abi.FuncPeek, limit))
}

// Pending counts the messages that wait. It works in a query too.
func (i InboxStream[T]) Pending() (int, error) {
	if err := enterRead("InboxStream.Pending"); err != nil {
		return 0, err
	}
	return inboxOf(i.stream).count()
}

// Ready returns a channel that is closed once a message is pending, and
// consumes nothing. Call it anew for each select. By the time that case runs,
// the message may have expired or gone to another goroutine, so follow it with
// TryReceive where waiting would be wrong.
func (i InboxStream[T]) Ready() <-chan struct{} {
	if err := enterRead("InboxStream.Ready"); err != nil {
		panic(err)
	}
	return inboxOf(i.stream).ready()
}

func decodeMessages[T any](list []abi.Message, err error) ([]Message[T], error) {
	if err != nil {
		return nil, err
	}
	var misfits []error
	messages := make([]Message[T], 0, len(list))
	for i := range list {
		if m, err := decodeMessage[T](&list[i]); err != nil {
			misfits = append(misfits, err)
		} else {
			messages = append(messages, m)
		}
	}
	return messages, errors.Join(misfits...)
}
