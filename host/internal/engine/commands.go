package engine

import (
	"fmt"

	"github.com/reprise-engine/reprise/host/internal/mail"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/wasm/abi"
	"github.com/reprise-engine/reprise/wasm/history"
)

// commands serves and gathers those that the code makes in answer to one live input.
type commands struct {
	turn  *Turn
	made  []history.Event
	bytes int64
}

// overLimit stops a guest whose commands would fill the host's memory.
type overLimit string

func (o overLimit) Error() string { return string(o) }

func (a *commands) Log(text []byte) { a.turn.log.Write(text) }

func (a *commands) Command(command *history.Event) error {
	if err := a.turn.serve(command); err != nil {
		return err
	}
	a.made = append(a.made, *command)
	a.bytes += command.Size()
	l := a.turn.actor.engine.Limits
	if count := int64(len(a.made)); count > l.Commands {
		return overLimit(l.Over(&l.Commands, problem.Backlog, "the workflow made %d commands in answer to one event", count).Message)
	}
	if a.bytes > l.CommandBytes {
		return overLimit(l.Over(&l.CommandBytes, problem.TooLarge, "the workflow made %d bytes of commands in answer to one event", a.bytes).Message)
	}
	return nil
}

// serve fills in the host's answer to a command. It is recorded with the
// command, so replay never comes here.
func (t *Turn) serve(command *history.Event) error {
	switch {
	case command.Type.ReadsInbox():
		return t.readInbox(command)
	case command.Message != nil:
		return t.send(command)
	case command.Type == history.WorkflowContinuedAsNew:
		command.TargetRun = t.NewRunID()
		return t.countContinuation()
	default:
		return nil
	}
}

func (t *Turn) readInbox(command *history.Event) (err error) {
	read := t.Mail().Peek
	switch command.Type {
	case history.MessagesCounted:
		command.Count, err = t.Mail().Count(command.Name)
		return err
	case history.MessagesReceived:
		read = t.Mail().Receive
	}
	messages, err := read(command.Name, command.Limit)
	if err != nil {
		return err
	}
	if command.Count = int64(len(messages)); command.Type == history.MessagesReceived {
		for _, m := range messages {
			command.Consumed = append(command.Consumed, m.Seq)
		}
	}
	command.Payload = mail.ForGuest(messages)
	return nil
}

func (t *Turn) send(command *history.Event) error {
	// The ID comes from the step, so that two sends with equal content stay distinct.
	command.Message.ID = fmt.Sprintf("%s-%d", t.Machine.RunID, command.Step)
	command.Message.From, command.Message.SentAtUS = t.Machine.ID, t.Machine.Now()
	message := mail.Message{Message: *command.Message, Arguments: mail.AsArguments(command.Payload)}
	if command.Type == history.MessagePublished {
		message.Source = &mail.Source{RunID: t.Machine.RunID, Step: command.Step}
		return t.Mail().Publish(message)
	}
	stored, repeat, err := t.Mail().Send(message)
	if problem.IsRefusal(err) {
		command.Error = &abi.Error{Type: abi.ErrorConflict, Message: err.Error(), NonRetryable: true}
		return nil
	}
	if err == nil && repeat {
		command.Message, command.Repeat = &stored.Message, true
	}
	return err
}
