package engine

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"strings"

	"github.com/reprise-engine/reprise/host/internal/budget"
	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/wasm/abi"
	"github.com/reprise-engine/reprise/wasm/history"
	"github.com/reprise-engine/reprise/wasm/payload"
	"github.com/reprise-engine/reprise/wasm/replay"
)

// errOnWorker refuses what needs a run's code in the sandbox.
var errOnWorker = problem.New(problem.QueryRejected, "the run's code is on a worker, and this needs code that the server can replay")

// Query asks a copy of the run's code, which has seen every input that was
// acknowledged before the call, or if at is not zero, those up to that event. It
// returns the run that answered.
func (e *Engine) Query(ctx context.Context, to Target, at int64, name string, arguments history.Payload) (runID string, result history.Payload, err error) {
	list, err := payload.JSON(arguments)
	if err != nil {
		return "", result, err
	}
	if surplus := machine.CheckOneArgument(problem.InvalidQueryInput, arguments); surplus != nil {
		if run, err := e.Store.Run(ctx, to.Address, to.RunID); err != nil || !run.OnWorker() {
			return "", result, cmp.Or(err, surplus)
		}
	}
	var answer replay.Answer
	if event := (abi.Event{Kind: abi.KindQuery, Name: name, Body: list}); at != 0 {
		runID, answer, err = e.inspectAt(ctx, to, at, event)
	} else if runID, answer, err = e.inspect(ctx, to, event); errors.Is(err, errOnWorker) {
		return e.Workers.Query(ctx, to, name, arguments)
	}
	reasons := readReasons{unknown: problem.UnknownQuery, invalid: problem.InvalidQueryInput, rejected: problem.QueryRejected}
	if err = reasons.of(answer, err); err == nil {
		err = e.Limits.CheckValue("the query's result", answer.Result)
	}
	return runID, history.JSONPayload(answer.Result), err
}

// Stack returns where the run's code is waiting, or where it was blocked.
func (e *Engine) Stack(ctx context.Context, to Target) (runID, stack string, err error) {
	run, err := e.Store.Run(ctx, to.Address, to.RunID)
	if err != nil {
		return "", "", err
	}
	if run.Blocked != nil && run.Blocked.Stack != "" {
		return run.RunID, run.Blocked.Stack, nil
	}
	runID, answer, err := e.inspect(ctx, to, abi.Event{Kind: abi.KindStack})
	if err = (readReasons{problem.QueryRejected, problem.QueryRejected, problem.QueryRejected}).of(answer, err); err != nil {
		return "", "", err
	}
	if json.Unmarshal(answer.Result, &stack) != nil {
		stack = string(answer.Result)
	}
	return runID, cmp.Or(strings.TrimSpace(stack), "none of the workflow's code is waiting"), nil
}

// readReasons are the reasons for the ways in which a read-only event can fail.
type readReasons struct{ unknown, invalid, rejected problem.Reason }

func (v readReasons) of(answer replay.Answer, err error) error {
	if why := blockReason(err); why != nil {
		return crashed(v.rejected, "the workflow's code crashed, which has not harmed the run", why)
	}
	switch {
	case err != nil || answer.Result != nil:
		return err
	case answer.Failure != nil:
		refusal := problem.New(v.rejected, "%s", answer.Failure.Message)
		refusal.Failure = answer.Failure
		return refusal
	case answer.Refusal == nil:
		return problem.New(v.rejected, "the workflow's code gave no answer: a query handler or a validator must not wait")
	case answer.Refusal.Type == abi.ErrorInvalidInput:
		return problem.New(v.invalid, "%s", answer.Refusal.Message)
	default:
		return problem.New(v.unknown, "%s", answer.Refusal.Message)
	}
}

func crashed(reason problem.Reason, what string, why *history.Blocked) error {
	refusal := problem.New(reason, "%s: %s", what, why.Reason)
	refusal.Failure = &abi.Error{Type: abi.ErrorCrashed, Message: why.Reason, Stack: why.Stack}
	return refusal
}

// errNeedsInbox ends a read that has asked for messages outside a turn.
var errNeedsInbox = errors.New("the inbox can only be read in a turn")

// errLacksMemory never reaches a caller. It is a refusal, so that the turn goes on and the run stays cached.
var errLacksMemory = problem.New(problem.QueryRejected, "there is no memory for a copy of the run's code")

// inspect gives the code a read-only event outside the workflow's turns, so that a
// slow handler holds up no input. One that looks at the inbox is run again
// within a turn, where the messages are those of the state that it sees.
func (e *Engine) inspect(ctx context.Context, to Target, event abi.Event) (runID string, answer replay.Answer, err error) {
	past, err := e.replayIfClosed(ctx, to)
	if err != nil {
		return "", answer, err
	}
	var copied *replay.Guest
	closeCopy := func() {
		if copied != nil {
			copied.Close()
		}
	}
	defer closeCopy()
	if past != nil {
		defer past.Close()
	}
	account, lacking := budget.Of(ctx), int64(0)
	// The reader pays for the copy. It must not wait for memory within the turn, so it says what it lacks.
	copyGuest := func(t *Turn) (err error) {
		closeCopy()
		source := past
		if runID = cmp.Or(to.RunID, t.Machine.RunID); past == nil {
			if t.Machine.Run != nil && runID != t.Machine.RunID {
				return problem.New(problem.Unavailable, "run %s has just ended: ask again", runID)
			}
			if source, err = t.guest(); err != nil {
				return err
			}
		}
		if lacking = source.Size(); !account.TryReserve(lacking) {
			return errLacksMemory
		}
		copied, err = source.Clone(account.In(t.ctx))
		return err
	}
	withCopy := func(act func(*Turn) error) error {
		for {
			// The copy has one owner at a time, so the caller must not leave while it is in the turn.
			err := e.Do(ctx, to.Address, Needs{Copy: past == nil, Uninterrupted: true}, act)
			if !errors.Is(err, errLacksMemory) {
				return err
			}
			if err := account.Reserve(ctx, lacking); err != nil {
				return err
			}
		}
	}
	if err = withCopy(copyGuest); err != nil {
		return "", answer, err
	}
	answer, err = copied.Inspect(ctx, event, func(*history.Event) error { return errNeedsInbox })
	if !errors.Is(err, errNeedsInbox) {
		return runID, answer, err
	}
	var fault error
	err = withCopy(func(t *Turn) (err error) {
		if err = copyGuest(t); err == nil {
			answer, fault = copied.Inspect(ctx, event, t.readInbox)
		}
		return err
	})
	return runID, answer, cmp.Or(err, fault)
}

// copyGuest returns a copy of the current run's code, which the caller closes.
func (t *Turn) copyGuest() (*replay.Guest, error) {
	guest, err := t.guest()
	if err != nil {
		return nil, err
	}
	return guest.Clone(t.ctx)
}

func (t *Turn) guest() (*replay.Guest, error) {
	switch a := t.actor; {
	case t.Machine.Run == nil:
		return nil, machine.NotFound(t.Machine.ID)
	case t.Machine.Run.OnWorker():
		return nil, errOnWorker
	case a.replayFailure != nil:
		return nil, doesNotReplay(a.replayFailure)
	case a.guest == nil:
		return nil, errRedo
	default:
		return a.guest, nil
	}
}

func doesNotReplay(why *history.Blocked) error {
	return problem.New(problem.QueryRejected, "the run's code cannot be replayed: %s", why.Reason)
}

// replayIfClosed replays a run that was asked for by ID and has closed, since
// the cache holds only current runs. Otherwise it returns nil.
func (e *Engine) replayIfClosed(ctx context.Context, to Target) (*replay.Guest, error) {
	if to.RunID == "" {
		return nil, nil
	}
	run, err := e.Store.Run(ctx, to.Address, to.RunID)
	if err != nil || run.Status.Open() {
		return nil, err
	}
	return e.replay(ctx, to.Namespace, &run, run.CloseSeq, replay.Options{})
}
