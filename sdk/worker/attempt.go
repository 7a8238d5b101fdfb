//go:build !wasip1

package worker

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"sync"
	"sync/atomic"
	"time"

	"github.com/reprise-engine/reprise/sdk/api"
	"github.com/reprise-engine/reprise/sdk/internal/endpoint"
	"github.com/reprise-engine/reprise/sdk/internal/guest"
	"github.com/reprise-engine/reprise/sdk/tuning"
	"github.com/reprise-engine/reprise/wasm/abi"
)

// cleanUpTime is how long an activity gets to return once the worker has given up on it.
const cleanUpTime = time.Second

// Why an attempt's context ends early.
var (
	errCancelled = errors.New("the activity was asked to stop")
	errLeaseLost = errors.New("the attempt has lost its lease")
	errShutDown  = errors.New("the worker is shutting down")
)

// attempt runs one task. It is the guest.Services of the activity's context.
type attempt struct {
	*api.ExchangedTask
	session *session
	emitted atomic.Bool

	// These are set by run. leased lasts as long as the attempt can count, and stop ends only the activity's context.
	leased         context.Context
	endLease, stop context.CancelCauseFunc
	// expiry ends the lease if the server is out of reach for all of it.
	expiry, renewal *time.Timer

	mu sync.Mutex // guards the rest, and is held while a heartbeat is sent, so that details arrive in order
	// unsent is the details of a heartbeat that has not reached the server.
	unsent []byte
	beatAt time.Time
}

// outcome is a result, or else a failure.
type outcome struct {
	result  json.RawMessage
	failure *abi.Error
	// interrupted is set if the failure is only the context's own error.
	interrupted bool
}

func (s *session) newAttempt(t *api.ExchangedTask) *attempt {
	return &attempt{ExchangedTask: t, session: s}
}

func (a *attempt) log() *slog.Logger {
	return a.session.log.With("activity", a.Activity, "workflow", a.WorkflowID, "attempt", a.Attempt)
}

// run calls the activity and reports its outcome, unless working ends first. It gives up the attempt's slot.
func (a *attempt) run() {
	a.leased, a.endLease = context.WithCancelCause(a.session.working)
	defer a.endLease(nil)
	ctx, stop := context.WithCancelCause(guest.WithAttempt(a.leased, a))
	defer stop(nil)
	// The deadline of the next heartbeat moves, so it is left to the server.
	if !a.Deadline.IsZero() {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, a.session.conn.localTime(a.Deadline))
		defer cancel()
	}
	a.mu.Lock()
	a.stop, a.expiry = stop, time.AfterFunc(lease, func() { a.endLease(errLeaseLost) })
	a.renewal = time.AfterFunc(renewInterval, a.renew)
	a.mu.Unlock()
	defer a.expiry.Stop()
	defer a.renewal.Stop()

	o, ended := a.await(ctx)
	cause := context.Cause(ctx)
	stop(nil)
	switch {
	case ended && o.failure == nil:
		a.report(o.result, nil)
	case ended && (!o.interrupted || errors.Is(cause, errCancelled)):
		a.fail(o)
	default:
		// The server knows best what ended it: a time-out, or the end of the lease.
		a.log().Warn("the attempt was stopped", "cause", cause)
		<-a.session.slots
	}
}

func (a *attempt) fail(o outcome) {
	if o.interrupted {
		o.failure.Type = abi.ErrorCancelled
	}
	if details := o.failure.Details; details != nil && !json.Valid(details) {
		o.failure = unrecordable(o.failure, errors.New("its details are not JSON"))
	}
	a.session.secrets.redact(o.failure)
	log := a.log()
	if o.failure.Stack != "" {
		log = log.With("stack", o.failure.Stack)
	}
	log.Warn("the attempt failed", "type", o.failure.Type, "error", fmt.Sprintf("%.1000s", o.failure.Message))
	a.flushHeartbeat()
	a.report(nil, o.failure)
}

// await reports false if the worker has given up on the activity.
func (a *attempt) await(ctx context.Context) (_ outcome, ended bool) {
	done := make(chan outcome, 1)
	go a.call(ctx, done)
	select {
	case o := <-done:
		return o, true
	case <-a.session.working.Done():
	}
	select {
	case <-done:
	case <-time.After(cleanUpTime):
		a.log().Warn("the activity ignores its context, and is left running")
	}
	return outcome{}, false
}

// call sends one outcome, even if the activity panics or ends its goroutine.
func (a *attempt) call(ctx context.Context, done chan<- outcome) {
	tuning.GrowStack()
	var o *outcome
	defer func() {
		if cause := recover(); o == nil {
			o = &outcome{failure: new(guest.Crash(cause))}
		}
		done <- *o
	}()
	result, err := a.invoke(ctx)
	if err == nil {
		o = &outcome{result: result}
		return
	}
	interrupted := ctx.Err() != nil && (errors.Is(err, ctx.Err()) || errors.Is(err, context.Cause(ctx)))
	o = &outcome{failure: new(guest.Failure(err)), interrupted: interrupted}
}

func (a *attempt) invoke(ctx context.Context) ([]byte, error) {
	if activity := a.session.activities[a.Activity]; activity != nil {
		return activity(ctx, a.Arguments)
	}
	return nil, &Error{Type: abi.ErrorUnknownName, Message: fmt.Sprintf("worker %q has no activity %q", a.session.config.ID, a.Activity)}
}

func (a *attempt) Info() *abi.AttemptInfo {
	return &abi.AttemptInfo{
		WorkflowID: a.WorkflowID, RunID: a.RunID, Key: a.Key, Attempt: a.Attempt, Env: a.Env, Heartbeat: a.ExchangedTask.Heartbeat,
	}
}

func (a *attempt) Secret(name string) (string, error) { return a.session.secrets.read(name) }

func (a *attempt) Emit(stream string, chunk []byte) error {
	a.emitted.Store(true)
	path, report := a.request("emit")
	body := api.EmitRequest{Report: report, Stream: api.Name(stream), Chunk: chunk, RequestID: api.Name(endpoint.NewID())}
	return a.explain(a.session.conn.post(a.leased, path, body, nil))
}

// explain gives the error of a request the type that the same call has in the sandbox.
func (a *attempt) explain(err error) error {
	switch refused := refusalOf(err); {
	case err == nil:
		return nil
	case refused.ofContent():
		return guest.Final(abi.ErrorLimit, err)
	case refused.ofLease() || a.leased.Err() != nil:
		return &Error{Type: abi.ErrorCancelled, Message: fmt.Sprint("the activity's attempt has ended: ", err)}
	}
	return err
}

// request returns the path of an action on the attempt, and a body that proves the lease.
func (a *attempt) request(action string) (string, api.Report) {
	path := "/activity-tasks/" + url.PathEscape(a.ID) + "/" + action
	return path, api.Report{Owner: api.Name(a.session.config.ID), ActivityAttempt: a.AttemptID}
}
