package activity

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/wasm/abi"
	"github.com/reprise-engine/reprise/wasm/history"
	"github.com/reprise-engine/reprise/wasm/payload"
)

func (*attempt) Now() int64 { return time.Now().UnixNano() }

func (*attempt) Random(p []byte) { _, _ = rand.Read(p) } // It never fails.

// Call serves the host functions of an activity.
func (a *attempt) Call(fn abi.Func, head, body []byte) ([]byte, error) {
	switch fn {
	case abi.FuncLog:
		a.log.Write(body)
		return nil, nil
	case abi.FuncInfo:
		return json.Marshal(abi.AttemptInfo{
			WorkflowID: a.Task.WorkflowID, RunID: a.Task.RunID, Key: a.Task.Key(),
			Attempt: a.Task.Attempt.Number, Env: a.deployment.Env, Heartbeat: a.Task.Attempt.Heartbeat,
		})
	case abi.FuncComplete:
		return nil, a.complete(body)
	case abi.FuncFail, abi.FuncRefuse:
		return nil, a.fail(fn, head)
	case abi.FuncHeartbeat:
		return nil, a.beat(body)
	case abi.FuncEmit:
		return nil, a.emit(head, body)
	case abi.FuncSecret:
		return a.secret(head)
	case abi.FuncHTTPSend, abi.FuncHTTPRequest:
		return a.httpRequest(fn, head, body)
	case abi.FuncHTTPRead:
		return a.httpRead(head)
	case abi.FuncHTTPClose:
		return nil, a.httpClose(head)
	default:
		return nil, &abi.Error{Type: abi.ErrorWrongContext, Message: fmt.Sprintf("%s works in a workflow, not in an activity", fn), NonRetryable: true}
	}
}

func (a *attempt) complete(body []byte) error {
	result, err := payload.FromGuest(abi.FuncComplete, body)
	if err != nil {
		return err
	}
	return a.end(machine.Outcome{Result: history.JSONPayload(result)}, a.runner.limits.CheckValue("the activity's result", result))
}

func (a *attempt) fail(fn abi.Func, head []byte) error {
	failure, err := abi.ParseHead[abi.Error](fn, head)
	if err != nil {
		return err
	}
	failure.NonRetryable = failure.NonRetryable || fn == abi.FuncRefuse
	return a.end(machine.Outcome{Error: &failure}, a.runner.limits.CheckError("the activity's error", &failure))
}

func (a *attempt) end(outcome machine.Outcome, overLimit error) error {
	if a.outcome != nil {
		return &abi.Error{Type: abi.ErrorClosed, Message: "the attempt has ended"}
	}
	if overLimit != nil {
		outcome = machine.Outcome{Error: limitError(overLimit)}
	}
	a.outcome = &outcome
	return nil
}

func limitError(overLimit error) *abi.Error {
	return &abi.Error{Type: abi.ErrorLimit, Message: overLimit.Error(), NonRetryable: true}
}

func (a *attempt) beat(body []byte) error {
	details, err := payload.FromGuest(abi.FuncHeartbeat, body)
	if err != nil {
		return err
	}
	if err := a.runner.limits.CheckValue("the heartbeat", details); err != nil {
		return limitError(err)
	}
	a.Heartbeat.Store(new(json.RawMessage(details)))
	if a.silence != nil {
		a.silence.Reset(machine.Duration(a.Task.Attempt.HeartbeatTimeoutMS))
	}
	select {
	case <-a.Stop:
		return machine.CancelledError(a.Task.Attempt.Name)
	default:
		return nil
	}
}

func (a *attempt) emit(head, body []byte) error {
	stream, err := abi.ParseHead[abi.Name](abi.FuncEmit, head)
	if err != nil {
		return err
	}
	chunk, err := payload.FromGuest(abi.FuncEmit, body)
	if err != nil {
		return err
	}
	l := a.runner.limits
	if err := errors.Join(l.CheckName("the stream's name", stream.Name), l.CheckValue("the chunk", chunk)); err != nil {
		return limitError(err)
	}
	return a.Emit(a.ctx, stream.Name, history.JSONPayload(chunk))
}

func (a *attempt) secret(head []byte) ([]byte, error) {
	secret, err := abi.ParseHead[abi.Name](abi.FuncSecret, head)
	if err != nil {
		return nil, err
	}
	if !slices.Contains(a.deployment.Secrets, secret.Name) {
		return nil, notAllowed("the deploy did not give this module the secret %q: deploy it with --secret", secret.Name)
	}
	value, err := a.runner.catalog.Secret(a.ctx, a.Namespace, secret.Name)
	if problem.IsRefusal(err) {
		return nil, &abi.Error{Type: abi.ErrorNotFound, Message: err.Error()}
	}
	a.guest.secrets.Add(string(value))
	return value, err
}

func notAllowed(format string, args ...any) *abi.Error {
	return &abi.Error{Type: abi.ErrorNotAllowed, Message: fmt.Sprintf(format, args...), NonRetryable: true}
}
