package engine

import (
	"context"
	"slices"

	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/host/internal/storage"
	"github.com/reprise-engine/reprise/wasm/abi"
	"github.com/reprise-engine/reprise/wasm/history"
)

// Decided is how a run stands after a worker's report on a workflow task.
type Decided struct {
	RunID    string
	Status   machine.Status
	Decision machine.Decision
	// Created names the tasks for workers that the report has led to.
	Created []string
}

// Decide records the commands with which a worker has answered a workflow task. There may be none.
func (e *Engine) Decide(ctx context.Context, r Report, commands []machine.Command, streams StreamReport) (Decided, error) {
	return e.endDecision(ctx, r, func(t *turn, held *task) error {
		answer := machine.Answer{Seen: held.Hold.Seen, Commands: slices.Clone(commands)}
		if err := t.CheckAnswer(&answer); err != nil {
			return err
		}
		var last *history.Event
		if n := len(commands); n > 0 && commands[n-1].Type == history.WorkflowContinuedAsNew {
			last = &answer.Commands[n-1].Event
			if err := t.prepareContinuation(&answer, last); err != nil {
				return err
			}
		}
		if err := t.takeStreamReport(&answer, streams); err != nil {
			return err
		}
		if t.Decide(&answer); last != nil {
			return spoilIf(true, t.continueRun(last))
		}
		return nil
	})
}

func (t *turn) prepareContinuation(answer *machine.Answer, command *history.Event) error {
	if t.Bytes() > 0 {
		// The signals that the next run is handed are read from the store.
		return errNextTurn
	}
	command.TargetRun = t.newRunID()
	return t.actor.engine.eachEventPage(t.ctx, t.Namespace, &t.Run.Summary, answer.Seen, t.LastSeq, func(events []history.Event) error {
		for _, event := range events {
			if event.Type == history.SignalReceived && event.Name != machine.StreamSignal {
				answer.Unseen = append(answer.Unseen, event)
			}
		}
		return nil
	})
}

// FailDecision offers a workflow task again, or if that cannot help, blocks its run.
func (e *Engine) FailDecision(ctx context.Context, r Report, failure *abi.Error, hopeless bool) (Decided, error) {
	return e.endDecision(ctx, r, func(t *turn, held *task) error {
		if hopeless {
			t.BlockDecision(failure)
		} else {
			t.RetryDecision(failure, held.Hold.Attempt)
		}
		return nil
	})
}

func (e *Engine) endDecision(ctx context.Context, r Report, end func(*turn, *task) error) (decided Decided, err error) {
	held, err := e.held(ctx, r)
	if err != nil {
		return decided, err
	}
	var counted bool
	err = e.actors.submit(context.WithoutCancel(ctx), held.address(), &request{apply: func(t *turn) error {
		// A task that has failed keeps its key, so a repeat of that report is told apart by its attempt.
		if counted = t.AwaitsDecision(held.TaskKey) && t.Decision.Tried < held.Hold.Attempt; !counted {
			return nil
		}
		run, earlier := t.Run, t.WorkerTasks()
		if err := end(t, held); err != nil {
			return err
		}
		err := t.drive()
		decided = Decided{RunID: run.RunID, Status: run.Status, Decision: t.Decision, Created: []string{}}
		for key, created := range t.WorkerTasks() {
			if earlier[key] == nil {
				decided.Created = append(decided.Created, wireID(created))
			}
		}
		slices.Sort(decided.Created)
		return err
	}})
	if err == nil && !counted {
		err = e.explainGone(ctx, r)
	}
	return decided, err
}

// TaskHistory reads a further page of the history that a workflow task shows.
func (e *Engine) TaskHistory(ctx context.Context, r Report, from Place, size int) (WorkerPage, error) {
	t, err := e.held(ctx, r)
	if err != nil {
		return WorkerPage{}, err
	}
	if from.Shown > t.Hold.Seen {
		return WorkerPage{}, problem.Field("next_history_page_token", "is not one of this task")
	}
	run, err := e.readRun(ctx, t.address(), t.RunID)
	if err != nil {
		return WorkerPage{}, err
	}
	return e.readForWorker(ctx, r.Namespace, &run, t.Hold.Seen, from, size, maxTurnBytes)
}

// Repair gives a new workflow task to a run on a worker that is stuck. Existing means that it was not.
func (e *Engine) Repair(ctx context.Context, to Target) (Accepted, error) {
	commandID := storage.NewID().String()
	return e.command(ctx, to.Address, newOnce(to, "repair"), &request{}, func(t *turn) (Accepted, error) {
		repaired, err := t.Repair(to.RunID)
		return Accepted{RunID: t.RunID, CommandID: commandID, Existing: !repaired}, err
	})
}

// retryChild starts a failed child again.
func (t *turn) retryChild(key machine.TaskKey) error {
	t.RemoveTask(key)
	if !t.Open || key.RunID != t.RunID || !t.Run.Calls[key.Step].IsChild() {
		return nil
	}
	return t.issueAgain(t.Run.Calls[key.Step])
}

// expireQueued ends a step whose attempt has waited too long for a worker.
func (t *turn) expireQueued(expiry *task) error {
	ref := expiry.ref()
	ref.Kind = machine.RunActivity
	if t.Changed() {
		// This turn may have replaced both tasks.
		return errNextTurn
	}
	attempt, err := t.actor.engine.readTask(t.ctx, ref)
	if err != nil || (attempt != nil && attempt.Attempt.Number != expiry.Tries) {
		return err
	}
	if t.RemoveTask(expiry.TaskKey); attempt != nil && attempt.Hold == nil {
		t.Run.CatchUp(ref.Step, attempt.Attempt)
		t.ExpireQueued(ref.TaskKey, attempt.Attempt.Number)
	}
	return nil
}
