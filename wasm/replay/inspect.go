package replay

import (
	"context"

	"github.com/reprise-engine/reprise/wasm/abi"
	"github.com/reprise-engine/reprise/wasm/history"
)

// Answer is what the code said to a read-only event. At most one field is set,
// and none if the code was still waiting when the event ended.
type Answer struct {
	Result []byte
	// Failure is the handler's own error. Refusal means that it was not called.
	Failure, Refusal *abi.Error
}

// Inspect gives the guest a query, a validation or a request for the stack. Whatever
// the code does then stays in the guest, so call it on a Clone and close that.
// look answers peeks and counts, as Host.Command does.
func (g *Guest) Inspect(ctx context.Context, event abi.Event, look func(*history.Event) error) (Answer, error) {
	if g.started == nil {
		return Answer{Refusal: &abi.Error{Type: abi.ErrorUnknownName, Message: "the run's code has not got past its start"}}, nil
	}
	h := &handling{position: &g.position, mode: silent(look), readOnly: true}
	_, err := g.instance.Handle(ctx, event, h)
	return h.answer, err
}

// silent is the host of a copy, whose log goes nowhere.
type silent func(*history.Event) error

func (serve silent) Command(command *history.Event) error { return serve(command) }
func (silent) Log([]byte)                                 {}
func (silent) replaying() bool                            { return false }

// callReadOnly serves the functions that are not the same in every mode.
func (h *handling) callReadOnly(fn abi.Func, head, body []byte) ([]byte, error) {
	switch fn {
	case abi.FuncAnswer:
		c := &call{fn: fn, head: head, body: body}
		answer := Answer{Failure: headOf[abi.Answer](c).Error}
		if answer.Failure == nil {
			answer.Result = c.value().Data
		}
		if c.err == nil {
			h.answer = answer
		}
		return nil, c.err
	case abi.FuncPeek, abi.FuncCount:
		command, err := parseCommand(fn, head, body)
		if err == nil {
			err = h.mode.Command(command)
		}
		if err != nil {
			return nil, err
		}
		return replyTo(command)
	default:
		return nil, &abi.Error{Type: abi.ErrorReadOnly, Message: string(fn) + " would change the run, which a query or a validator may not", NonRetryable: true}
	}
}
