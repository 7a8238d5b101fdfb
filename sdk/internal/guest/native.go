package guest

import (
	"context"
	"fmt"
	"runtime"

	"github.com/reprise-engine/reprise/sdk/internal/codec"
	"github.com/reprise-engine/reprise/wasm/abi"
)

// InSandbox is a constant, so that the linker can drop what only the other side reaches.
const InSandbox = runtime.GOOS == "wasip1"

// A NativeFunc is an activity outside the sandbox. It takes a list of arguments and returns a result, both in JSON.
type NativeFunc func(ctx context.Context, args []byte) ([]byte, error)

// Natives has the project's native activities by name. In the sandbox their functions are nil.
var Natives = map[string]NativeFunc{}

// AddNative registers a native activity. It panics if the name is blank, or taken by an activity of either kind.
func AddNative(name string, fn NativeFunc) {
	Activities.Add(name, func([]byte) {
		Refuse(abi.ErrorUnknownName, "the activity %q is native, and this server is too old to send it to a worker", name)
	})
	Natives[name] = fn
}

// AsNative wraps an activity's function.
func AsNative[In, Out any](name string, fn func(context.Context, In) (Out, error)) NativeFunc {
	if fn == nil {
		panic("reprise: the function of activity " + name + " is nil")
	}
	return func(ctx context.Context, args []byte) ([]byte, error) {
		var in In
		if err := codec.UnmarshalArgs(args, &in); err != nil {
			return nil, Final(abi.ErrorInvalidInput, fmt.Errorf("the input does not fit activity %q: %w", name, err))
		}
		out, err := fn(ctx, in)
		if err != nil {
			return nil, err
		}
		result, err := codec.Marshal(&out)
		if err != nil {
			return nil, Unrecordable(abi.ErrorInvalid, err)
		}
		return result, nil
	}
}

// Final is an error that another attempt would only repeat.
func Final(errorType string, err error) error {
	return &Error{Type: errorType, Message: err.Error(), NonRetryable: true}
}

// Unrecordable is the error of an attempt whose result cannot be sent.
func Unrecordable(errorType string, err error) error {
	return Final(errorType, fmt.Errorf("the result cannot be recorded: %w", err))
}
