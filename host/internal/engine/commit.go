package engine

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/reprise-engine/reprise/host/internal/budget"
	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/planted"
	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/host/internal/search"
	"github.com/reprise-engine/reprise/plugins/store"
	"github.com/reprise-engine/reprise/wasm/history"
)

// commit stores the turn and then acts on it. The outcome is not Applied if the
// turn rested on something that is out of date.
func (t *Turn) commit() (store.Outcome, error) {
	a, e := t.actor, t.actor.engine
	if err := t.settleDamage(); err != nil {
		return 0, err
	}
	effects := t.Machine.Effects()
	t.records = append(t.records, t.snapshotWrites()...)
	if effects.Empty() && len(t.records) == 0 && (t.box == nil || !t.box.Changed()) {
		return t.confirmVersion()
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
	if err := t.routeNatives(effects.Tasks); err != nil {
		return 0, err
	}
	finish, err := e.Placer.Place(t.ctx, &change, effects.Tasks, t.Machine.LastSeq)
	if err != nil {
		return 0, err
	}
	for i := range change.Tasks {
		if version, assumed := t.assumed[change.Tasks[i].TaskKey]; assumed {
			change.Tasks[i].Expect = version
		}
	}
	if planted.On(planted.LogBeforeCommit) {
		t.writeLog(&machine.Effects{})
	}
	begun := time.Now()
	inFlight := budget.Copies * largeBytes(&change)
	a.account.Add(inFlight)
	outcome, err := e.Store.ApplyOne(t.ctx, change)
	a.account.Add(-inFlight)
	defer finish(outcome)
	if err != nil {
		return 0, fmt.Errorf("commit workflow %q: %w", a.WorkflowID, err)
	}
	if outcome != store.Applied {
		if outcome == store.RecordConflict && t.routes != nil {
			e.Catalog.ForgetRoutes(a.Namespace)
		}
		return outcome, nil
	}
	e.Metrics.Committed(a.Namespace, &effects, time.Since(begun))
	e.Tracer.Committed(a.Namespace, a.WorkflowID, &effects)
	a.version = change.Workflow.Version
	t.publish(&effects)
	t.writeLog(&effects)
	return store.Applied, nil
}

// largeBytes is the size of a change's events and messages, or zero if that is not worth counting.
func largeBytes(change *store.Change) (bytes int64) {
	for i := range change.Events {
		bytes += int64(len(change.Events[i].Data))
	}
	for i := range change.Messages {
		bytes += int64(len(change.Messages[i].Data))
	}
	if bytes <= budget.SmallBytes {
		return 0
	}
	return bytes
}

// confirmVersion stands in for the guard of a turn that has nothing to store:
// its refusals and reads count only if the state was current.
func (t *Turn) confirmVersion() (store.Outcome, error) {
	// Messages are read after the state, and so may be newer than it.
	if (t.fresh && t.box == nil) || (planted.On(planted.StaleQuery) && t.request.Copy) {
		return store.Applied, nil
	}
	_, version, err := t.actor.engine.Store.Workflow(t.ctx, t.actor.Address)
	if version != t.actor.version {
		return store.WorkflowConflict, err
	}
	return store.Applied, err
}

func (t *Turn) change(effects *machine.Effects) (store.Change, error) {
	data, err := json.Marshal(&t.Machine.Workflow)
	if err != nil {
		return store.Change{}, err
	}
	change := store.Change{
		Namespace: t.Machine.Namespace,
		Workflow: &store.WorkflowWrite{
			Workflow: store.Workflow{ID: t.Machine.ID, Version: rows.NewVersion(), Data: data},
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
		row, err := rows.EncodeRun(&effects.Runs[i], search.Index(&effects.Runs[i].Labels))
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

// publish shows a committed turn to those who wait for it.
func (t *Turn) publish(effects *machine.Effects) {
	if n := len(effects.Events); n > 0 {
		latest := &Result{Summary: t.Machine.Run.Summary}
		if last := &effects.Events[n-1]; last.Type.Closes() {
			latest.Last = new(*last)
		}
		t.actor.latest.Store(latest)
	}
	t.keepChunks()
	t.actor.engine.Notices.Changed(t.actor.key)
}

// writeLog writes the lines of the run's code, and the host's own about the turn.
func (t *Turn) writeLog(effects *machine.Effects) {
	a := t.actor
	log := func(level slog.Level, message, runID string, attrs ...any) {
		attrs = append([]any{"namespace", a.Namespace, "workflow_id", a.WorkflowID, "run_id", runID}, attrs...)
		a.engine.Logger.Log(t.ctx, level, message, attrs...)
	}
	for _, line := range t.log.Take() {
		log(slog.LevelInfo, line, t.Machine.RunID)
	}
	for _, write := range t.attemptLogs {
		write()
	}
	for i := range effects.Events {
		if event := &effects.Events[i]; event.Type == history.WorkflowBlocked {
			log(slog.LevelWarn, "a run is blocked", event.RunID, "reason", event.Blocked.Reason)
		}
	}
	for _, attempt := range effects.Attempts {
		if attempt.Retried {
			log(slog.LevelInfo, "an attempt failed and will be retried", attempt.RunID,
				"activity", attempt.Name, "attempt", attempt.Number, "error", attempt.Error.Message)
		}
	}
}
