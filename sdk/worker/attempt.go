package worker

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"runtime/debug"
	"sync"
	"time"

	"github.com/reprise-engine/reprise/sdk/api"
	"github.com/reprise-engine/reprise/sdk/internal/guest"
	"github.com/reprise-engine/reprise/wasm/abi"
	"github.com/reprise-engine/reprise/wasm/history"
	"github.com/reprise-engine/reprise/wasm/payload"
)

// cleanUpTime is how long an activity gets to return once the worker has given up on it.
const cleanUpTime = time.Second

// attempt runs one task.
type attempt struct {
	*task
	conn     *connection
	log      *slog.Logger
	owner    string
	activity activityFunc

	// These are set by run.
	stop context.CancelCauseFunc
	// expiry stops the attempt if the server is out of reach for a whole lease.
	expiry *time.Timer

	mu sync.Mutex // guards unsent, and is held while it is sent, so that details arrive in order
	// unsent is the details of a heartbeat that has not reached the server.
	unsent []byte
}

// outcome is a result, or else a failure.
type outcome struct {
	result  json.RawMessage
	failure *abi.Error
	stack   string
	// interrupted is set if the failure is only the context's own error.
	interrupted bool
}

func failed(err error) outcome { return outcome{failure: new(guest.Failure(err))} }

func (s *session) newAttempt(t *task) *attempt {
	return &attempt{
		task: t, conn: s.conn, owner: s.config.ID, activity: s.activities[t.Activity],
		log: s.log.With("activity", t.Activity, "workflow", t.WorkflowID, "attempt", t.Attempt),
	}
}

// run calls the activity and reports its outcome, unless working ends first.
func (a *attempt) run(working context.Context) {
	ctx, stop := context.WithCancelCause(context.WithValue(working, attemptKey{}, a))
	defer stop(nil)
	// The deadline of the next heartbeat moves, so it is left to the server.
	for _, deadline := range []time.Time{a.Deadlines.StartToClose, a.Deadlines.ScheduleToClose} {
		if !deadline.IsZero() {
			var cancel context.CancelFunc
			ctx, cancel = context.WithDeadline(ctx, a.conn.localTime(deadline))
			defer cancel()
		}
	}
	a.stop, a.expiry = stop, time.AfterFunc(lease, func() { stop(errLeaseLost) })
	defer a.expiry.Stop()

	o, ok := a.await(ctx, working)
	switch {
	case !ok:
	case !o.interrupted:
		a.report(working, o)
	case errors.Is(context.Cause(ctx), errCancelled):
		o.failure.Type = abi.ErrorCancelled
		a.report(working, o)
	default:
		// The server knows best what ended it: a time-out, or the end of the lease.
		a.log.Warn("the attempt was stopped", "cause", context.Cause(ctx))
	}
}

// await keeps the lease for as long as the activity runs.
func (a *attempt) await(ctx, working context.Context) (_ outcome, ok bool) {
	renewing, stopRenewing := context.WithCancel(working)
	var renewals sync.WaitGroup
	renewals.Go(func() { a.renew(renewing) })
	defer renewals.Wait()
	defer stopRenewing()

	done := make(chan outcome, 1)
	go a.call(ctx, done)
	select {
	case o := <-done:
		return o, true
	case <-working.Done():
	}
	select {
	case <-done:
	case <-time.After(cleanUpTime):
		a.log.Warn("the activity ignores its context, and is left running")
	}
	return outcome{}, false
}

// call sends one outcome, even if the activity panics or ends its goroutine.
func (a *attempt) call(ctx context.Context, done chan<- outcome) {
	o := failed(&Error{Type: abi.ErrorCrashed, Message: "the activity called runtime.Goexit"})
	defer func() {
		if cause := recover(); cause != nil {
			o.failure.Message, o.stack = fmt.Sprint("panic: ", cause), string(debug.Stack())
		}
		done <- o
	}()
	result, err := a.invoke(ctx)
	if err == nil {
		o = outcome{result: result}
		return
	}
	o = failed(err)
	o.interrupted = ctx.Err() != nil && (errors.Is(err, ctx.Err()) || errors.Is(err, context.Cause(ctx)))
}

func (a *attempt) invoke(ctx context.Context) (json.RawMessage, error) {
	if a.activity == nil {
		return nil, &Error{Type: abi.ErrorUnknownName, Message: fmt.Sprintf("worker %q has no activity %q", a.owner, a.Activity)}
	}
	args, err := openJSON(a.Arguments)
	if err != nil {
		return nil, final(abi.ErrorInvalidInput, fmt.Errorf("the input of activity %q cannot be read: %w", a.Activity, err))
	}
	result, err := a.activity(ctx, args)
	if err != nil {
		return nil, err
	}
	sealed, err := seal(result)
	if err != nil {
		return nil, unsendable(err)
	}
	return sealed, nil
}

func openJSON(envelope []byte) ([]byte, error) {
	p, err := payload.Open(envelope)
	if err != nil {
		return nil, err
	}
	return payload.JSON(p)
}

// seal puts JSON in an envelope.
func seal(value []byte) (json.RawMessage, error) {
	envelope, err := payload.Seal(history.JSONPayload(value))
	if err != nil {
		return nil, err
	}
	return json.Marshal(envelope)
}

// request returns the path of an action on the attempt, and a body that proves the lease.
func (a *attempt) request(action string) (string, api.Report) {
	path := "/activity-tasks/" + url.PathEscape(a.ID) + "/" + action
	return path, api.Report{Owner: api.Name(a.owner), ActivityAttempt: a.AttemptID}
}
