package machine

import (
	"time"

	"github.com/reprise-engine/reprise/wasm/history"
)

// LossesField is the member of an event's Fields that has its attempt's Losses.
const LossesField = "losses"

// An attempt that is lost again and again may be what kills its host or worker.
const (
	suspectLosses                    = 3
	firstLossPause, longestLossPause = 2 * time.Second, 10 * time.Minute
	firstTrial, longestTrial         = 250 * time.Millisecond, 5 * time.Minute
)

// Interrupted returns the attempt as it is once a try has been ended on purpose, without an outcome.
func (a Attempt) Interrupted() *Attempt {
	a.Lost++
	return &a
}

// AfterLoss returns the attempt as it is once a try has been lost with its host or worker, and when the next is due.
func (a Attempt) AfterLoss(now int64) (_ *Attempt, dueAt int64) {
	a.Losses++
	if a.Losses > 1 {
		now += min(firstLossPause<<min(a.Losses-2, 16), longestLossPause).Microseconds()
	}
	return a.Interrupted(), now
}

// IsSuspect reports whether the attempt has been lost so often that a host tries it apart from others like it.
func (a *Attempt) IsSuspect() bool { return a.Losses >= suspectLosses }

// Trial is how long a suspect runs before the next may begin. It is short at first, since most
// have only shared a host with the culprit, and grows until it is long enough to tell them apart.
func (a *Attempt) Trial() time.Duration {
	return min(firstTrial<<(2*min(a.Losses-suspectLosses, 8)), longestTrial)
}

// NoteLosses has the event that ends a task's attempt in this turn say how often that was lost. A loss
// changes only the task, so that a host which keeps dying need not load the run to count it.
func (t *Turn) NoteLosses(task *Task) {
	if a := task.Attempt; a != nil && a.Losses > 0 && t.AwaitsAttempt(task.TaskKey, a.Number) {
		if t.losses == nil {
			t.losses = map[TaskKey]int64{}
		}
		t.losses[task.TaskKey] = a.Losses
	}
}

func (t *Turn) withLosses(step int64, fields history.Fields) history.Fields {
	key := TaskKey{RunID: t.RunID, Kind: RunActivity, Step: step}
	losses := t.losses[key]
	if losses == 0 {
		return fields
	}
	delete(t.losses, key)
	return With(fields, LossesField, losses)
}
