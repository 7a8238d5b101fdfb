package engine

import (
	"context"
	"slices"

	"github.com/reprise-engine/reprise/host/internal/machine"
)

// A turn runs ahead for at most so many activities, and until its work is long, or its events or what attempts leave have so many bytes.
const (
	maxStepsAhead = 256
	maxBytesAhead = 1 << 20
)

// Ahead makes attempts within the turn that scheduled them. Until that is committed, they must have no effect.
type Ahead interface {
	// MayTry reports whether the attempt is allowed to run ahead, and likely to end so.
	MayTry(ctx context.Context, namespace string, attempt *machine.Task) bool
	// Try returns nil if the attempt wanted an effect, a wait, more than a little computing, or more than room bytes.
	// It is then as if never begun.
	Try(ctx context.Context, namespace string, attempt *machine.Task, room int64) *machine.EndedAhead
}

// runAhead saves a commit for each activity that only computes a little: its outcome joins the turn.
func (t *Turn) runAhead() error {
	a := t.actor
	for steps, room := 0, int64(maxBytesAhead); ; {
		attempts := t.Machine.TakeScheduled()
		steps += len(attempts)
		if len(attempts) == 0 || steps > maxStepsAhead || t.Machine.Bytes() > maxBytesAhead || t.full() || a.account.IsLong() || a.hasMail() {
			return nil
		}
		ended, now := t.tryAll(attempts, &room), a.engine.Now()
		if ended == nil || slices.ContainsFunc(attempts, func(task machine.Task) bool { return task.Attempt.Deadline != 0 && task.Attempt.Deadline <= now }) {
			return nil
		}
		t.continuations, t.Machine.By = 0, ""
		t.Machine.Advance(now)
		t.Machine.WakeIfDue()
		for i, attempt := range ended {
			if err := t.Drive(); err != nil {
				return err
			}
			if t.Machine.AwaitsAttempt(attempts[i].TaskKey, 1) {
				t.Machine.FinishAhead(attempts[i].TaskKey, attempt.Outcome)
				t.attemptLogs = append(t.attemptLogs, attempt.WriteLog)
			}
		}
		if err := t.Drive(); err != nil {
			return err
		}
	}
}

// tryAll returns nil unless all the attempts end. Otherwise the code could go on, and even
// close the run, before it has let one with an effect begin.
func (t *Turn) tryAll(attempts []machine.Task, room *int64) []*machine.EndedAhead {
	ahead, namespace := t.actor.engine.Ahead, t.actor.Namespace
	if ahead == nil || slices.ContainsFunc(attempts, func(task machine.Task) bool { return !ahead.MayTry(t.ctx, namespace, &task) }) {
		return nil
	}
	ended := make([]*machine.EndedAhead, len(attempts))
	for i := range attempts {
		if ended[i] = ahead.Try(t.ctx, namespace, &attempts[i], *room); ended[i] == nil || t.actor.account.IsLong() {
			return nil
		}
		*room -= ended[i].Bytes
	}
	return ended
}

func (a *actor) hasMail() bool {
	c := a.engine.actors
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(a.mailbox) > 0
}
