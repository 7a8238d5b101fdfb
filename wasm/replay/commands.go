package replay

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/reprise-engine/reprise/wasm/abi"
	"github.com/reprise-engine/reprise/wasm/history"
	"github.com/reprise-engine/reprise/wasm/payload"
)

// parseCommand turns a call into the event that records it. Its errors go to
// the guest, so they must depend on the call alone and never on a setting.
func parseCommand(fn abi.Func, head, body []byte) (*history.Event, error) {
	c := &call{fn: fn, head: head, body: body}
	command := c.parse()
	return &command, c.err
}

// call keeps the first error that is found in it.
type call struct {
	fn         abi.Func
	head, body []byte
	err        error
}

func (c *call) parse() history.Event {
	switch c.fn {
	case abi.FuncActivity:
		a := headOf[abi.Activity](c)
		return history.Event{
			Type: history.ActivityScheduled, Name: c.name("name", a.Name), Remote: a.Remote, Queue: a.Queue,
			Policy: &a.Policy, Payload: c.arguments(),
		}
	case abi.FuncChild:
		return c.child()
	case abi.FuncSignal:
		s := headOf[abi.Signal](c)
		return history.Event{Type: history.SignalSent, Name: c.name("name", s.Name), Target: c.name("target", s.Target), Payload: c.arguments()}
	case abi.FuncSend, abi.FuncPublish:
		return c.message()
	case abi.FuncReceive:
		return c.inbox(history.MessagesReceived)
	case abi.FuncPeek:
		return c.inbox(history.MessagesPeeked)
	case abi.FuncCount:
		return c.inbox(history.MessagesCounted)
	case abi.FuncSideEffect:
		return history.Event{Type: history.SideEffectRecorded, Payload: c.value()}
	case abi.FuncPatched:
		return history.Event{Type: history.VersionMarkerRecorded, Name: c.name("name", headOf[abi.Name](c).Name)}
	case abi.FuncSetAttributes:
		attributes := c.value()
		c.require(bytes.HasPrefix(bytes.TrimSpace(attributes.Data), []byte("{")), "the attributes are not a JSON object")
		return history.Event{Type: history.SearchAttributesUpserted, Payload: attributes}
	case abi.FuncCancelStep:
		return history.Event{Type: history.StepCancelRequested, Step: headOf[abi.Step](c).Step}
	case abi.FuncFinishUpdate:
		answer := headOf[abi.Answer](c)
		return history.Event{Type: history.UpdateCompleted, Update: answer.Update, Error: answer.Error, Payload: c.value()}
	case abi.FuncComplete:
		return history.Event{Type: history.WorkflowCompleted, Payload: c.value()}
	case abi.FuncFail:
		failure := headOf[abi.Error](c)
		return history.Event{Type: history.WorkflowFailed, Error: &failure}
	case abi.FuncContinueAsNew:
		return c.continuation()
	default:
		c.err = &abi.Error{Type: abi.ErrorWrongContext, Message: fmt.Sprintf("%s does not work at this point of a workflow", c.fn)}
		return history.Event{}
	}
}

func (c *call) child() history.Event {
	child := headOf[abi.Child](c)
	c.require(slices.Contains([]abi.DuplicatePolicy{"", abi.FailDuplicate, abi.ReuseClosed, abi.ReuseFailed, abi.TerminateExisting}, child.Duplicate),
		"a child cannot have that policy for a duplicate ID")
	c.require(slices.Contains([]abi.ParentClosePolicy{"", abi.AbandonChild, abi.CancelChild, abi.TerminateChild}, child.ParentClose),
		"there is no such policy for when the parent closes")
	if child.WorkflowID != "" {
		c.name("workflow ID", child.WorkflowID)
	}
	return history.Event{
		Type: history.ChildWorkflowScheduled, Name: c.name("workflow type", child.WorkflowType), Target: child.WorkflowID,
		Queue: child.Queue, Child: &child.ChildPolicy, Payload: c.arguments(),
	}
}

func (c *call) message() history.Event {
	envelope, kind := headOf[abi.Envelope](c), history.MessageSent
	if c.fn == abi.FuncPublish {
		envelope, kind = abi.Envelope{Stream: envelope.Stream}, history.MessagePublished
	} else {
		c.name("target", envelope.Target)
	}
	return history.Event{
		Type: kind, Name: c.name("stream", envelope.Stream), Target: envelope.Target,
		Message: &abi.Message{Envelope: envelope}, Payload: c.value(),
	}
}

func (c *call) inbox(kind history.Type) history.Event {
	inbox := headOf[abi.Inbox](c)
	c.require(inbox.Limit > 0 || kind == history.MessagesCounted, "the limit must be at least 1")
	return history.Event{Type: kind, Name: c.name("stream", inbox.Stream), Limit: inbox.Limit}
}

func (c *call) continuation() history.Event {
	unread := headOf[abi.Continue](c).Signals
	for _, signal := range unread {
		c.name("name of a signal", signal.Name)
		c.require(isList(signal.Arguments), "a signal's arguments are not a JSON list")
	}
	return history.Event{Type: history.WorkflowContinuedAsNew, Unread: unread, Payload: c.arguments()}
}

func headOf[T any](c *call) T {
	head, err := abi.ParseHead[T](c.fn, c.head)
	c.err = cmp.Or(c.err, err)
	return head
}

func (c *call) require(holds bool, otherwise string) {
	if !holds && c.err == nil {
		c.err = abi.Invalid(c.fn, otherwise)
	}
}

func (c *call) name(field, name string) string {
	if strings.TrimSpace(name) == "" {
		c.require(false, "the "+field+" is blank")
	}
	return name
}

func (c *call) value() history.Payload {
	value, err := payload.FromGuest(c.fn, c.body)
	c.err = cmp.Or(c.err, err)
	return history.JSONPayload(value)
}

func (c *call) arguments() history.Payload {
	if len(c.body) == 0 {
		return history.JSONPayload([]byte("[]"))
	}
	list := c.value()
	c.require(isList(list.Data), "the arguments are not a JSON list")
	return list
}

func isList(value []byte) bool { return bytes.HasPrefix(bytes.TrimSpace(value), []byte("[")) }

// replyTo is what the guest is given for a command, which is the live one once
// the host has answered it, or the recorded one.
func replyTo(command *history.Event) ([]byte, error) {
	switch command.Type {
	case history.ActivityScheduled, history.ChildWorkflowScheduled, history.SignalSent:
		return strconv.AppendInt(nil, command.Step, 10), nil
	case history.MessageSent, history.MessagePublished:
		if command.Error != nil {
			return nil, command.Error
		}
		return json.Marshal(command.Message)
	case history.MessagesReceived, history.MessagesPeeked, history.SideEffectRecorded:
		return command.Payload.Data, nil
	case history.MessagesCounted:
		return strconv.AppendInt(nil, command.Count, 10), nil
	case history.VersionMarkerRecorded:
		return []byte("true"), nil
	default:
		return nil, nil
	}
}
