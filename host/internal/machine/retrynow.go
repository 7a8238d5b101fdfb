package machine

import (
	"fmt"
	"slices"

	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/wasm/history"
)

// PausingActivities returns the activities that wait for their next attempt: the
// step's, or with step zero all. It refuses if there is none.
func (t *Turn) PausingActivities(runID string, step int64) ([]Activity, error) {
	if err := t.RequireOpen(runID); err != nil {
		return nil, err
	}
	pausing := slices.DeleteFunc(InOrder(t.Run.Activities), func(a Activity) bool {
		return a.RetryAt <= t.now || a.CancelRequested || (step != 0 && a.Step != step)
	})
	if len(pausing) == 0 {
		what := "activity"
		if step != 0 {
			what = fmt.Sprint("activity at step ", step)
		}
		return nil, problem.New(problem.NothingToRetry, "workflow %q has no %s that waits to be tried again: reprise describe shows what it waits for", t.ID, what)
	}
	var bytes int64
	for _, a := range pausing {
		bytes += (&history.Event{Error: a.LastError}).Size()
	}
	return pausing, t.checkRoom(int64(len(pausing)), bytes)
}

// RetryNow makes an activity's pending attempt due.
func (t *Turn) RetryNow(a Activity, pending *Attempt) {
	t.record(history.Event{Type: history.ActivityRetryScheduled, Step: a.Step, Name: a.Name, Attempt: a.Attempt - 1, DueAt: t.now, Error: a.LastError, By: t.By})
	next := t.attemptOf(a)
	next.Heartbeat, next.Lost = pending.Heartbeat, pending.Lost
	t.putAttempt(a, t.now, next)
}
