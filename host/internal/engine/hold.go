package engine

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/roster"
	"github.com/reprise-engine/reprise/plugins/store"
	"github.com/reprise-engine/reprise/wasm/abi"
)

var usualLeases = map[machine.TaskKind]time.Duration{
	machine.Decide: time.Minute, machine.RunActivity: 5 * time.Minute, machine.Query: queryWait, machine.Validate: 5 * time.Second,
}

// hold is a worker's lease on a task. A held task is in the hosts' queue, due
// when the hold is next to be reviewed, so a worker's queue has only what waits.
type hold struct {
	Worker      string `json:"worker"`
	Incarnation int64  `json:"incarnation"`
	PollKey     string `json:"poll"`
	Attempt     int64  `json:"attempt"`
	// Seen is the last event that a workflow task shows.
	Seen int64 `json:"seen,omitempty"`
	// AskedMS is the length of the lease, if the worker chose it.
	AskedMS int64 `json:"asked_ms,omitempty"`
	Since   int64 `json:"since"`
	Until   int64 `json:"until"`
	// BeatAt is the time of an activity's last heartbeat, or Since.
	BeatAt int64 `json:"beat_at"`
	// End is set once the hold is over. It is kept to tell a late worker why.
	End holdEnd `json:"end,omitempty"`
}

type holdEnd string

const (
	holdExpired  holdEnd = "expired"
	holdOrphaned holdEnd = "orphaned"
	holdShelved  holdEnd = "shelved"
)

func (t *task) isHeld() bool { return t.Hold != nil && t.Hold.End == "" }

// heldAt reports whether the worker may still answer.
func (t *task) heldAt(now int64) bool { return t.isHeld() && now < t.holdEnds() }

func (t *task) holdEnds() int64 {
	if t.Inquiry != nil {
		return min(t.Hold.Until, t.Inquiry.Deadline)
	}
	at, _ := t.timeout()
	return min(t.Hold.Until, at)
}

// timeout returns when a held attempt runs out of time, and under which time-out.
func (t *task) timeout() (at int64, kind string) {
	if t.Attempt == nil {
		return never, ""
	}
	at, kind = t.Hold.Since+machine.Duration(t.Attempt.TimeoutMS).Microseconds(), "start_to_close"
	if silence := t.Attempt.HeartbeatTimeoutMS; silence > 0 {
		if silentAt := t.Hold.BeatAt + machine.Duration(silence).Microseconds(); silentAt < at {
			return silentAt, "heartbeat"
		}
	}
	return at, kind
}

func (t *task) grant(h hold, now int64) {
	if h.Attempt, h.Since, h.BeatAt = t.Tries+1, now, now; t.Attempt != nil {
		h.Attempt = t.Attempt.Number + t.Attempt.Lost
	}
	t.Hold = &h
	t.renewHold(now)
}

func (t *task) renewHold(now int64) {
	t.Hold.Until = now + cmp.Or(machine.Duration(t.Hold.AskedMS), usualLeases[t.Kind]).Microseconds()
	t.keepHold(now)
}

// keepHold has the hold reviewed when it ends, or when its worker could have gone stale.
func (t *task) keepHold(now int64) {
	t.queue, t.Lease, t.DueAt = inputQueue, 0, min(t.holdEnds(), now+roster.StaleAfter.Microseconds())
}

// requeue ends the hold, and offers the task again. That uses up none of an activity's attempts.
func (t *task) requeue(why holdEnd, now int64) {
	t.Hold.End, t.Lease, t.DueAt, t.queue = why, 0, now, queueOf(t.namespace, &t.Task)
	if t.Tries++; t.Attempt != nil {
		t.Attempt.Lost++
	}
	if t.Stop {
		t.queue = inputQueue
	}
}

// review deals with a held task that has come due.
func (e *Engine) review(ctx context.Context, t task) error {
	// The renewal of the host's own lease reads the originals meanwhile.
	if t.Hold = new(*t.Hold); t.Attempt != nil {
		t.Attempt = new(*t.Attempt)
	}
	now := e.now()
	if at, kind := t.timeout(); at <= now && at <= t.Hold.Until {
		return e.timeOutAttempt(ctx, &t, kind)
	}
	w, err := e.roster.Find(ctx, t.namespace, t.Hold.Worker)
	if err != nil {
		return err
	}
	switch alive := w != nil && w.Incarnation == t.Hold.Incarnation && (w.LiveAt(now) || t.Attempt != nil && w.IsSilentAtWork()); {
	case alive && now < t.holdEnds():
		t.keepHold(now)
	case alive && t.Attempt != nil && t.Attempt.TimeoutMS < machine.LongestMS && t.Hold.AskedMS == 0:
		// The workflow has allowed the attempt more time than a lease, and not every SDK renews one.
		t.renewHold(now)
	case now < t.holdEnds():
		t.requeue(holdOrphaned, now)
	default:
		t.requeue(holdExpired, now)
	}
	_, err = e.save(ctx, &t)
	return err
}

func (e *Engine) timeOutAttempt(ctx context.Context, t *task, kind string) error {
	message := fmt.Sprintf("the attempt on worker %q took longer than its time-out of %s", t.Hold.Worker, machine.Duration(t.Attempt.TimeoutMS))
	if kind == "heartbeat" {
		message = fmt.Sprintf("the attempt on worker %q sent no heartbeat for %s", t.Hold.Worker, machine.Duration(t.Attempt.HeartbeatTimeoutMS))
	}
	outcome := machine.Outcome{
		Error: &abi.Error{Type: abi.ErrorTimeout, Message: message}, Fields: machine.With(nil, "timeout_kind", kind),
		Heartbeat: t.Attempt.Heartbeat, Lost: t.Attempt.Lost,
	}
	return e.input(ctx, t, true, func(turn *turn) error {
		turn.FinishAttempt(t.TaskKey, t.Attempt.Number, outcome)
		return nil
	})
}

// save writes a task that has been edited, and reports whether nobody else had meanwhile.
func (e *Engine) save(ctx context.Context, t *task) (bool, error) {
	outcome, err := e.Storage.ApplyOne(ctx, t.change())
	if outcome == store.Applied {
		e.counters.commits.Add(1)
		e.taskQueued(t)
	}
	return outcome == store.Applied, err
}

// takeBack undoes a claim whose reply is known not to have left the host.
func (e *Engine) takeBack(t *task) {
	t.Hold, t.DueAt, t.queue = nil, e.now(), queueOf(t.namespace, &t.Task)
	_, err := e.save(e.ctx, t)
	e.logFailure(e.ctx, "take back a task that was not delivered", err)
}

// orphanHolds ends the holds of a worker's other incarnations, and counts the workflow tasks among them.
func (e *Engine) orphanHolds(ctx context.Context, namespace, workerID string) (workflowTasks int, err error) {
	for found := true; found; {
		rows, err := e.Storage.Tasks(ctx, store.TaskQuery{Namespace: namespace, Worker: workerID})
		if err != nil || len(rows) == 0 {
			return workflowTasks, err
		}
		// This read comes second, so that no hold of a still newer incarnation is among the rows.
		current, err := e.roster.Find(ctx, namespace, workerID)
		if err != nil {
			return workflowTasks, err
		}
		var orphans []task
		for _, row := range rows {
			if t, err := decodeTask(row); err == nil && (current == nil || row.Incarnation != current.Incarnation) {
				orphans = append(orphans, t)
			}
		}
		results, err := e.rewrite(ctx, orphans, func(t *task) { t.requeue(holdOrphaned, e.now()) })
		if err != nil {
			return workflowTasks, err
		}
		for i, result := range results {
			if result.OK() {
				if e.taskQueued(&orphans[i]); orphans[i].Kind == machine.Decide {
					workflowTasks++
				}
			}
		}
		found = len(orphans) > 0
	}
	return workflowTasks, nil
}
