package workflowtest

import (
	"context"
	"fmt"
	"sync/atomic"

	"github.com/reprise-engine/reprise/sdk/api"
	"github.com/reprise-engine/reprise/sdk/internal/guest"
	"github.com/reprise-engine/reprise/wasm/abi"
)

// nativeAttempt is one that the test's own process makes, in place of a worker.
type nativeAttempt struct {
	task
	env       *Env
	heartbeat atomic.Pointer[[]byte]
}

// runNative makes an attempt of a native activity that has no stand-in. Like one in the sandbox, it takes no time on the Env's clock.
func (e *Env) runNative(t task) {
	e.t.Helper()
	fn := guest.Natives[t.Name]
	if fn == nil {
		e.t.Fatalf("workflowtest: workflow %q calls the native activity %q, whose code is not in this test's program: "+
			"put the test in the package that declares it, or use workflowtest.StandIn", t.WorkflowID, t.Name)
	}
	var reply api.TestReply
	e.must(e.world.call("arguments", api.TestStep{ID: t.ID}, &reply))
	a := &nativeAttempt{task: t, env: e}
	a.heartbeat.Store(e.heartbeats[t.Key])
	outcome := a.run(fn, reply.Arguments)
	e.heartbeats[t.Key], outcome.ID = a.heartbeat.Load(), t.ID
	e.must(e.world.call("finish", outcome, nil))
}

func (a *nativeAttempt) run(fn guest.NativeFunc, arguments []byte) (outcome api.TestStep) {
	defer func() {
		if cause := recover(); cause != nil {
			outcome.Error = new(guest.Crash(cause))
		}
	}()
	ctx, cancel := context.WithTimeout(guest.WithAttempt(background, a), timeoutOf(a.task))
	defer cancel()
	result, err := fn(ctx, arguments)
	if err != nil {
		return api.TestStep{Error: new(guest.Failure(err))}
	}
	return api.TestStep{Result: result}
}

func (a *nativeAttempt) Info() *abi.AttemptInfo {
	info := &abi.AttemptInfo{WorkflowID: a.WorkflowID, Key: a.Key, Attempt: int64(a.Attempt), Env: a.env.config.settings}
	if last := a.env.heartbeats[a.Key]; last != nil {
		info.Heartbeat = *last
	}
	return info
}

func (a *nativeAttempt) Secret(name string) (string, error) {
	value, set := a.env.config.secrets[name]
	if !set {
		return "", &guest.Error{Type: abi.ErrorNotFound, Message: fmt.Sprintf("the test has not given the secret %q: see workflowtest.Secret", name)}
	}
	return string(value), nil
}

func (a *nativeAttempt) Heartbeat(ctx context.Context, details []byte) error {
	a.heartbeat.Store(&details)
	return guest.ContextError(ctx)
}

func (a *nativeAttempt) Emit(stream string, chunk []byte) error {
	return a.env.world.call("emit", api.TestStep{ID: a.ID, Stream: stream, Result: chunk}, nil)
}
