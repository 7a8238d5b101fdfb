package guest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime/debug"

	"github.com/reprise-engine/reprise/wasm/abi"
)

// An Attempt is one try of an activity. An instance serves many in turn, and
// the host takes any call to be from the present one, so code that may have
// outlived its attempt checks Err first.
type Attempt struct {
	ctx     context.Context
	rawInfo []byte
	info    *abi.AttemptInfo
}

// present is nil between attempts.
var present *Attempt

var errAttemptOver = &Error{Type: abi.ErrorCancelled, Message: "the activity's attempt has ended"}

// KeepAttemptInfo is set by the package that reads an attempt's Info. A module
// without it is spared a call in each attempt.
var KeepAttemptInfo bool

// Work is an activity's function with its input.
type Work interface {
	// Decode fills in the input that Run uses.
	Decode() error
	Run(context.Context) (any, error)
}

// BeginAttempt does the work on a goroutine and ends the attempt with its outcome.
func BeginAttempt(work Work) {
	present.end(func() {})
	a := &Attempt{}
	a.ctx = WithAttempt(Enter(InActivity), a)
	present = a
	if KeepAttemptInfo || !hasEnvironment {
		// Fetched now, because later the host may be on another attempt. If this
		// fails, Info says so.
		a.rawInfo, _ = Call(abi.FuncInfo, nil, nil)
	}
	Go(func() {
		defer a.endIfCrashed()
		a.setEnvironment()
		if err := work.Decode(); err != nil {
			a.end(func() { Refuse(abi.ErrorInvalidInput, "%v", err) })
		} else if result, err := work.Run(a.ctx); err != nil {
			a.end(func() { Fail(a.failure(err)) })
		} else {
			a.end(func() { Complete(result) })
		}
	})
}

// hasEnvironment is set by an instance's first attempt. All its attempts are of one deployment.
var hasEnvironment bool

// setEnvironment gives the deployment's settings to libraries, which read them with os.Getenv.
func (a *Attempt) setEnvironment() {
	if !hasEnvironment && bytes.Contains(a.rawInfo, []byte(`"env"`)) {
		for name, value := range a.Info().Env {
			_ = os.Setenv(name, value) // What holds a NUL is left to activity.Env.
		}
	}
	hasEnvironment = true
}

func (a *Attempt) endIfCrashed() {
	cause := recover()
	a.end(func() { Fail(Crash(cause)) })
}

// Crash is the failure of an attempt that has panicked with cause, or with nil has ended its goroutine.
func Crash(cause any) abi.Error {
	failure := abi.Error{Type: abi.ErrorCrashed, Message: fmt.Sprint("panic: ", cause), Stack: string(debug.Stack())}
	if cause == nil {
		failure.Message = "the activity called runtime.Goexit"
	}
	// A call in the wrong place would be wrong again.
	if e, ok := cause.(*Error); ok && e != nil && e.Type == abi.ErrorWrongContext {
		failure.NonRetryable = true
	}
	return failure
}

// failure takes the host's reason for a cancellation. Without one, a cancelled
// context is the activity's own affair, and an error like any other.
func (a *Attempt) failure(err error) abi.Error {
	failure := Failure(err)
	if reason, ok := errors.AsType[*Error](context.Cause(a.ctx)); ok && failure.Type == "" && errors.Is(err, context.Canceled) {
		failure.Type = abi.ErrorCancelled
		if reason.Type == abi.ErrorTimeout {
			failure.Type = abi.ErrorTimeout
		}
	}
	return failure
}

// end reports the outcome and releases whatever still waits, unless the attempt is over.
func (a *Attempt) end(report func()) {
	if a == nil || a != present {
		return
	}
	report()
	present = nil
	cancel(errAttemptOver)
	if len(openSteps) == 0 {
		return
	}
	// The next attempt may use the same step numbers.
	for _, s := range openSteps {
		s.Settle(nil, errAttemptOver)
	}
}

// LiveAttempt returns the attempt that ctx belongs to, or the present one for
// a context of no attempt. It fails if that attempt has ended.
func LiveAttempt(ctx context.Context, call string) (*Attempt, error) {
	if err := Require(InActivity, call); err != nil {
		return nil, err
	}
	a, ok := ctx.Value(attemptKey{}).(*Attempt)
	if !ok {
		a = present
	}
	return a, a.Err()
}

// Err is nil until the attempt has ended.
func (a *Attempt) Err() error {
	if a == nil || a != present {
		return errAttemptOver
	}
	return nil
}

// Info returns what the host said when the attempt began.
func (a *Attempt) Info() *abi.AttemptInfo {
	if a.info == nil {
		info, err := decodeInfo(a.rawInfo)
		if err != nil {
			panic(fmt.Errorf("reprise: the host did not describe the attempt: %w", err))
		}
		a.info = info
	}
	return a.info
}
