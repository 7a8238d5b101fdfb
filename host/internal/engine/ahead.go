package engine

import (
	"context"
	"slices"

	"github.com/reprise-engine/reprise/host/internal/machine"
)

// A turn runs ahead for at most so many activities, and until its events have so many bytes or its work is long.
const (
	maxStepsAhead = 256
	maxBytesAhead = 1 << 20
)

// Ahead makes attempts within the turn that scheduled them. Until that is committed, they must have no effect.
type Ahead interface {
	// MayTry reports whether the attempt is allowed to run ahead, and likely to end so.
	MayTry(ctx context.Context, namespace string, attempt *machine.Task) bool
	// Try reports false if the attempt wanted an effect, a wait or more than a little computing. It is then
	// as if never begun. Otherwise writeLog is to be called if the outcome is committed.
	Try(ctx context.Context, namespace string, attempt *machine.Task) (_ machine.Outcome, writeLog func(), ended bool)
}

// runAhead saves a commit for each activity that only computes a little: its outcome joins the turn.
func (t *Turn) runAhead() error {
	a := t.actor
	for steps := 0; ; {
		attempts := t.Machine.TakeScheduled()
		steps += len(attempts)
		if len(attempts) == 0 || steps > maxStepsAhead || t.Machine.Bytes() > maxBytesAhead || t.full() || a.account.IsLong() || a.hasMail() {
			return nil
		}
		outcomes := t.tryAll(attempts)
		if outcomes == nil {
			return nil
		}
		t.continuations, t.Machine.By = 0, ""
		t.Machine.Advance(a.engine.Now())
		t.Machine.WakeIfDue()
		for i, outcome := range outcomes {
			if err := t.Drive(); err != nil {
				return err
			}
			t.Machine.FinishAhead(attempts[i].TaskKey, outcome)
		}
		if err := t.Drive(); err != nil {
			return err
		}
	}
}

// tryAll returns nil unless all the attempts end. Otherwise the code could go on, and even
// close the run, before it has let one with an effect begin.
func (t *Turn) tryAll(attempts []machine.Task) []machine.Outcome {
	ahead, namespace := t.actor.engine.Ahead, t.actor.Namespace
	if ahead == nil || slices.ContainsFunc(attempts, func(task machine.Task) bool { return !ahead.MayTry(t.ctx, namespace, &task) }) {
		return nil
	}
	outcomes, logs := make([]machine.Outcome, len(attempts)), make([]func(), len(attempts))
	for i := range attempts {
		ended := false
		if outcomes[i], logs[i], ended = ahead.Try(t.ctx, namespace, &attempts[i]); !ended || t.actor.account.IsLong() {
			return nil
		}
	}
	t.attemptLogs = append(t.attemptLogs, logs...)
	return outcomes
}

func (a *actor) hasMail() bool {
	c := a.engine.actors
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(a.mailbox) > 0
}
