package workflowtest

import (
	"fmt"
	"iter"
	"runtime/debug"
	"slices"
	"time"

	"github.com/reprise-engine/reprise/sdk/api"
	"github.com/reprise-engine/reprise/sdk/internal/codec"
	"github.com/reprise-engine/reprise/sdk/internal/guest"
	"github.com/reprise-engine/reprise/wasm/abi"
)

// standIn makes one attempt, and returns the request that finishes it.
type standIn func(a *Attempt, arguments []byte) api.TestStep

// StandIn has fn make each attempt of the activity with that name, of whatever
// kind, in place of any earlier stand-in. An error fails the attempt as the real
// activity's would, so retries apply, and a *workflow.Error keeps its fields.
//
// fn takes no time on the Env's clock unless it calls [Attempt.Sleep]. It never
// runs at the same time as the test or another stand-in, so it needs no locks.
func StandIn[In, Out any](e *Env, name string, fn func(*Attempt, In) (Out, error)) {
	e.standIns[name] = func(a *Attempt, arguments []byte) api.TestStep {
		var in In
		if err := codec.UnmarshalArgs(arguments, &in); err != nil {
			e.must(fmt.Errorf("the input %.200s of activity %q does not fit its stand-in: %w", arguments, name, err))
		}
		out, err := fn(a, in)
		if err != nil {
			return api.TestStep{Error: new(guest.Failure(err))}
		}
		result, err := codec.Marshal(&out)
		if err != nil {
			e.must(fmt.Errorf("the result of the stand-in for %q cannot be encoded: %w", name, err))
		}
		return api.TestStep{Result: result}
	}
}

// Attempt is one call of a stand-in.
type Attempt struct {
	WorkflowID string
	// Number counts from 1. Key is the same for every attempt of a step.
	Number int
	Key    string

	env *Env
	// The stand-in is a coroutine, which yields the time that it sleeps until.
	yield   func(int64) bool
	proceed func() (int64, bool)
	abandon func()

	wakeAt, deadline int64
	running          bool
	// cancelled is set once the stand-in has been told.
	cancelled bool
	outcome   api.TestStep
}

// abandoned is the panic that unwinds a stand-in whose outcome no longer counts.
type abandoned struct{}

// Sleep lets d pass on the Env's clock, while all else goes on. If the workflow
// cancels the activity, it returns early, once, with an error that matches
// context.Canceled. If the attempt times out or its run ends, it never returns,
// though deferred calls run by the end of the test. A stand-in needs no heartbeats.
func (a *Attempt) Sleep(d time.Duration) error {
	if !a.running {
		a.env.t.Helper()
		a.env.t.Fatalf("workflowtest: only the stand-in that was given an Attempt may call its Sleep")
	}
	knew := a.cancelled
	if !a.yield(a.env.after(d)) {
		panic(abandoned{})
	}
	if a.cancelled && !knew {
		return &guest.Error{Type: abi.ErrorCancelled, Message: "the activity was cancelled"}
	}
	return nil
}

func (e *Env) begin(t task, fn standIn) {
	e.t.Helper()
	var reply api.TestReply
	e.must(e.world.call("arguments", api.TestStep{ID: t.ID}, &reply))
	a := &Attempt{WorkflowID: t.WorkflowID, Number: t.Attempt, Key: t.Key, env: e, deadline: e.after(timeoutOf(t))}
	a.proceed, a.abandon = iter.Pull(func(yield func(int64) bool) {
		defer func() {
			if cause := recover(); cause != nil && cause != (abandoned{}) {
				e.t.Fatalf("workflowtest: the stand-in for %q panicked: %v\n%s", t.Name, cause, debug.Stack())
			}
		}()
		a.yield = yield
		a.outcome = fn(a, reply.Arguments)
	})
	e.attempts[t.ID], e.called[t.Name] = a, true
	a.resume(t)
}

func timeoutOf(t task) time.Duration {
	return time.Duration(min(t.TimeoutMS, never/int64(time.Millisecond))) * time.Millisecond
}

// dueAt is when the attempt can next be resumed.
func (a *Attempt) dueAt(t *task) int64 {
	switch {
	case a.running: // It is waiting for an update or a result.
		return never
	case t.Cancelled && !a.cancelled:
		return a.env.now
	}
	return min(a.wakeAt, a.deadline)
}

// resume runs the stand-in until it sleeps or ends, unless its time is up.
func (a *Attempt) resume(t task) {
	e := a.env
	e.t.Helper()
	if e.now < a.deadline {
		var sleeps bool
		a.running, a.cancelled = true, t.Cancelled
		a.wakeAt, sleeps = a.proceed()
		if a.running = false; sleeps {
			return
		}
	}
	if e.now >= a.deadline {
		a.abandon()
		message := fmt.Sprintf("attempt %d of activity %q did not finish within %s", t.Attempt, t.Name, timeoutOf(t))
		a.outcome = api.TestStep{Error: &abi.Error{Type: abi.ErrorTimeout, Message: message}}
	}
	delete(e.attempts, t.ID)
	// The stand-in may have sent an input that has ended its own step.
	if slices.ContainsFunc(e.tasks, func(other task) bool { return other.ID == t.ID }) {
		a.outcome.ID = t.ID
		e.must(e.world.call("finish", a.outcome, nil))
	}
}
