package main

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/reprise-engine/reprise/sdk/workflow"
)

type order struct {
	Op, Stream, Target string
	Value              value
}

var (
	notes     = []any{}
	kept      workflow.OutboxStream[value]
	errReturn = errors.New("return")
)

func mailroom(ctx context.Context, orders []order) ([]any, error) {
	workflow.OnQuery("notes", func(none) ([]any, error) { return notes, nil })
	workflow.OnQuery("probe", probe)
	workflow.OnUpdate("do", func(ctx context.Context, orders []order) (any, error) { return nil, carryOut(ctx, orders) }, nil)
	workflow.OnUpdate("probe", func(context.Context, string) (any, error) { return nil, nil }, func(stream string) error {
		found, err := probe(stream)
		details, _ := json.Marshal(found)
		return errors.Join(err, &workflow.Error{Message: "probed", Details: details})
	})
	for ; ; orders = <-workflow.Signal[[]order]("do") {
		if err := carryOut(ctx, orders); errors.Is(err, errReturn) {
			return notes, nil
		} else if err != nil {
			return nil, err
		}
	}
}

func carryOut(ctx context.Context, orders []order) (err error) {
	for _, o := range orders {
		switch inbox, outbox := workflow.Inbox[value](o.Stream), workflow.Outbox[value](o.Stream); o.Op {
		case "send":
			_, err = outbox.Send(o.Target, o.Value)
		case "publish":
			_, err = outbox.Publish(o.Value)
		case "keep":
			kept = outbox
		case "send_kept":
			_, err = kept.Send(o.Target, o.Value)
		case "receive":
			var m workflow.Message[value]
			m, err = inbox.Receive(ctx)
			err = note(m.Payload, err)
		case "take":
			err = note(payloads(inbox.TryReceive(10)))
		case "peek":
			err = note(payloads(inbox.Peek(10)))
		case "count":
			err = note(inbox.Pending())
		case "remote":
			err = note(runOutside(ctx, o.Value))
		case "continue":
			err = workflow.ContinueAsNew([]order{})
		case "return":
			err = errReturn
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func note[T any](seen T, err error) error {
	if err == nil {
		notes = append(notes, seen)
	}
	return err
}

func payloads(messages []workflow.Message[value], err error) ([]value, error) {
	list := []value{}
	for _, m := range messages {
		list = append(list, m.Payload)
	}
	return list, err
}

func errorType[T any](_ T, err error) any {
	if failure, ok := errors.AsType[*workflow.Error](err); ok {
		return failure.Type
	}
	return nil
}

func probe(stream string) ([]any, error) {
	inbox, outbox := workflow.Inbox[value](stream), workflow.Outbox[int](stream)
	found := []any{
		errorType(outbox.Send("nobody", 1)), errorType(outbox.Publish(1)), errorType(inbox.TryReceive(1)),
		errorType(workflow.SideEffect(func() int { return 1 })),
	}
	peeked, peekErr := payloads(inbox.Peek(10))
	count, countErr := inbox.Pending()
	return append(found, peeked, count), errors.Join(peekErr, countErr)
}
