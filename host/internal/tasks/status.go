package tasks

import (
	"context"

	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/plugins/store"
)

// Waiting is a number of tasks that are due, and that no host has had room for.
type Waiting struct {
	Count int64
	// AgeMicros is how long the oldest has been due.
	AgeMicros int64
}

// Backlog returns a namespace's attempts that wait for the sandbox, and its timers and deliveries that wait.
func (r *Runner) Backlog(ctx context.Context, namespace string) (attempts, inputs Waiting, err error) {
	backlogs, err := r.store.Backlogs(ctx, namespace)
	var ofAttempts, ofInputs []string
	for _, b := range backlogs {
		if b.Of == rows.InputQueue {
			ofInputs = append(ofInputs, b.Queue())
		} else {
			ofAttempts = append(ofAttempts, b.Queue())
		}
	}
	if err == nil {
		attempts, err = r.waitingIn(ctx, ofAttempts)
	}
	if err == nil {
		inputs, err = r.waitingIn(ctx, ofInputs)
	}
	return attempts, inputs, err
}

func (r *Runner) waitingIn(ctx context.Context, queues []string) (Waiting, error) {
	if len(queues) == 0 {
		return Waiting{}, nil
	}
	due := store.TaskQuery{Queues: queues, DueBy: r.engine.Now(), Limit: 1}
	oldest, err := rows.First(r.store.Tasks(ctx, due))
	if err != nil || oldest.Version == store.Absent {
		return Waiting{}, err
	}
	count, err := r.store.CountTasks(ctx, due)
	return Waiting{count, due.DueBy - oldest.DueAt}, err
}

// Delay says why an attempt has not begun.
type Delay string

// The delays. They are part of the API.
const (
	NoSlot     Delay = "no_slot"
	NoMemory   Delay = "no_memory"
	AtLimit    Delay = "activity_limit"
	BackingOff Delay = "backing_off"
	// NotAlone is that of a suspect while each host is trying another.
	NotAlone Delay = "not_alone"
)

// DelayOf is empty for an attempt that has begun, is about to, waits for a worker or pauses before a retry.
func DelayOf(t *rows.Task, now int64) Delay {
	b, inBacklog := t.Backlog()
	switch {
	case t.IsWithWorker():
		return ""
	case t.LacksMemory:
		return NoMemory
	case t.Lease == 0 && t.DueAt > now && t.Attempt.Losses > 0:
		return BackingOff
	case t.DueAt <= now && t.Queue == t.LimitQueue():
		return AtLimit
	case inBacklog && b.Of == rows.Suspects:
		return NotAlone
	case inBacklog:
		return NoSlot
	}
	return ""
}

// Attempts reads the tasks of up to so many of a run's open activities, by step.
func (r *Runner) Attempts(ctx context.Context, namespace, runID string, most int) (map[int64]*rows.Task, error) {
	if most == 0 {
		return nil, nil
	}
	// Their IDs come before those of all other kinds.
	page, err := r.store.Tasks(ctx, store.TaskQuery{Namespace: namespace, RunID: runID, Limit: most})
	attempts := map[int64]*rows.Task{}
	for _, row := range page {
		if t, err := rows.DecodeTask(row); err == nil && t.Attempt != nil {
			attempts[t.Step] = &t
		}
	}
	return attempts, err
}
