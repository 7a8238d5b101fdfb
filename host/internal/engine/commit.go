package engine

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/storage"
	"github.com/reprise-engine/reprise/plugins/store"
	"github.com/reprise-engine/reprise/wasm/history"
)

// commit stores the turn and then acts on it. The outcome is not Applied if the
// turn rested on something that is out of date.
func (t *turn) commit(served []*request) (store.Outcome, error) {
	a, e := t.actor, t.actor.engine
	effects := t.Effects()
	t.records = append(t.records, t.snapshotWrites()...)
	if effects.Empty() && len(t.records) == 0 && (t.box == nil || !t.box.Changed()) {
		return t.confirmVersion(served)
	}
	change, err := t.change(&effects)
	if err != nil {
		return 0, err
	}
	if t.box != nil {
		expiries, err := t.box.AddTo(&change)
		if err != nil {
			return 0, err
		}
		effects.Tasks = mergeTasks(effects.Tasks, expiries)
	}
	limits, err := e.limitsFor(t.ctx, t.Namespace, effects.Tasks)
	if err != nil {
		return 0, err
	}
	plan := e.planTasks(&change, effects.Tasks, t.LastSeq, limits)
	begun := time.Now()
	outcome, err := e.Storage.ApplyOne(t.ctx, change)
	defer plan.finish(outcome)
	if err != nil {
		return 0, fmt.Errorf("commit workflow %q: %w", a.WorkflowID, err)
	}
	if outcome != store.Applied {
		if outcome == store.RecordConflict && t.routes != nil {
			e.Catalog.ForgetRoutes(a.Namespace)
		}
		return outcome, nil
	}
	e.counters.commits.Add(1)
	e.Metrics.Committed(t.Namespace, &effects, time.Since(begun))
	e.Tracer.Committed(t.Namespace, t.ID, &effects)
	a.version = change.Workflow.Version
	t.publish(&effects)
	return store.Applied, nil
}

// confirmVersion stands in for the guard of a turn that has nothing to store:
// its refusals and reads count only if the state was current.
func (t *turn) confirmVersion(served []*request) (store.Outcome, error) {
	// Messages are read after the state, and so may be newer than it.
	if t.fresh && t.box == nil {
		return store.Applied, nil
	}
	if t.box == nil && len(served) == 1 && served[0].confirm != nil && served[0].err == nil {
		served[0].confirm(t.actor.version)
		return store.Applied, nil
	}
	_, version, err := t.actor.engine.readWorkflow(t.ctx, t.actor.Address)
	if version != t.actor.version {
		return store.WorkflowConflict, err
	}
	return store.Applied, err
}

func (t *turn) change(effects *machine.Effects) (store.Change, error) {
	data, err := json.Marshal(&t.Workflow)
	if err != nil {
		return store.Change{}, err
	}
	change := store.Change{
		Namespace: t.Namespace,
		Workflow: &store.WorkflowWrite{
			Workflow: store.Workflow{ID: t.ID, Version: storage.NewVersion(), Data: data},
			Expect:   t.actor.version,
		},
		Events:  make([]store.Event, len(effects.Events)),
		Records: t.records,
	}
	if t.routes != nil {
		change.Checks = []store.RecordCheck{t.routes.Check()}
	}
	for i := range effects.Events {
		event := &effects.Events[i]
		if data, err = event.Encode(); err != nil {
			return store.Change{}, err
		}
		change.Events[i] = store.Event{RunID: event.RunID, Seq: event.Seq, Data: data}
	}
	for i := range effects.Runs {
		row, err := runRow(&effects.Runs[i])
		if err != nil {
			return store.Change{}, err
		}
		change.Runs = append(change.Runs, row)
	}
	written := map[string]bool{}
	for _, outcome := range slices.Backward(effects.Updates) {
		if written[outcome.ID] {
			continue
		}
		written[outcome.ID] = true
		write, err := updateRecord(t.actor.Address, outcome)
		if err != nil {
			return store.Change{}, err
		}
		change.Records = append(change.Records, write)
	}
	return change, nil
}

// mergeTasks lets a later effect on a task stand in for an earlier one.
func mergeTasks(earlier, later []machine.TaskEffect) []machine.TaskEffect {
	replaced := make(map[machine.TaskKey]bool, len(later))
	for _, effect := range later {
		replaced[effect.TaskKey] = true
	}
	return append(slices.DeleteFunc(earlier, func(e machine.TaskEffect) bool { return replaced[e.TaskKey] }), later...)
}

// publish shows a committed turn to those who wait for it, and to the log.
func (t *turn) publish(effects *machine.Effects) {
	a, e := t.actor, t.actor.engine
	if n := len(effects.Events); n > 0 {
		latest := &Result{Summary: t.Run.Summary}
		if last := effects.Events[n-1]; last.Type.Closes() {
			latest.Last = &last
		}
		a.latest.Store(latest)
	}
	t.keepChunks()
	e.notices.changed(a.topic)
	for _, line := range t.log.Take() {
		e.Logger.Info(line, "namespace", t.Namespace, "workflow_id", t.ID, "run_id", t.RunID)
	}
	for i := range effects.Events {
		if event := &effects.Events[i]; event.Type == history.WorkflowBlocked {
			e.Logger.Warn("a run is blocked", "namespace", t.Namespace, "workflow_id", t.ID, "run_id", event.RunID, "reason", event.Blocked.Reason)
		}
	}
	for _, attempt := range effects.Attempts {
		if attempt.Retried {
			e.Logger.Info("an attempt failed and will be retried", "namespace", t.Namespace, "workflow_id", t.ID, "run_id", attempt.RunID,
				"activity", attempt.Name, "attempt", attempt.Number, "error", attempt.Error.Message)
		}
	}
}
