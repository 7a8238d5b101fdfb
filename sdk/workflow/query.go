package workflow

import (
	"fmt"
	"maps"
	"slices"

	"github.com/reprise-engine/reprise/sdk/internal/codec"
	"github.com/reprise-engine/reprise/sdk/internal/guest"
	"github.com/reprise-engine/reprise/wasm/abi"
)

var queries = map[string]func(args []byte){}

func init() {
	guest.Handle(abi.KindQuery, func(e abi.Event) {
		if handler := queries[e.Name]; handler != nil {
			guest.Go(func() { handler(e.Body) })
		} else {
			refuse(unknownHandler("query", e.Name, queries))
		}
	})
}

// OnQuery has fn answer the queries of a name, from now on and after the run
// has ended. It replaces an earlier handler, and panics if the name is blank.
//
// fn runs on a copy of the workflow that is then thrown away, so nothing that
// it does can reach the run. A call that would write or wait returns [ErrReadOnly].
func OnQuery[In, Out any](name string, fn func(In) (Out, error)) {
	checkHandler("workflow.OnQuery", "query", name, fn == nil)
	queries[name] = func(args []byte) {
		in, misfit := decodeInput[In]("query", name, args)
		if misfit != nil {
			refuse(misfit)
			return
		}
		out, err := fn(in)
		guest.Answer(&out, err)
	}
}

func checkHandler(call, kind, name string, isNil bool) {
	guest.Must(guest.InWorkflow, call)
	guest.CheckName(kind, name)
	if isNil {
		panic("reprise: the handler of " + kind + " " + name + " is nil")
	}
}

func decodeInput[In any](kind, name string, args []byte) (in In, misfit *Error) {
	if err := codec.UnmarshalArgs(args, &in); err != nil {
		message := fmt.Sprintf("the input does not fit %s %q: %v", kind, name, err)
		return in, &Error{Type: abi.ErrorInvalidInput, Message: message, NonRetryable: true}
	}
	return in, nil
}

func unknownHandler[H any](kind, name string, handlers map[string]H) *Error {
	message := fmt.Sprintf("the workflow has no %s %q; it has %q", kind, name, slices.Sorted(maps.Keys(handlers)))
	return &Error{Type: abi.ErrorUnknownName, Message: message, NonRetryable: true}
}

func refuse(why *Error) { guest.Refuse(why.Type, "%s", why.Message) }
