package engine

import (
	"cmp"
	"context"

	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/wasm/abi"
	"github.com/reprise-engine/reprise/wasm/history"
)

// Description is a run, with what it was given and what it waits for.
type Description struct {
	Result
	Input    history.Payload
	Current  bool
	RunCount int64
	// Open is what the current run waits for. It is empty for any other.
	Open   *machine.Run
	WakeAt int64
	// Listening names the signals that the code of a running run has asked for.
	Listening []string
	// Backlog is what the code of the current run has last reported.
	Backlog  abi.Backlog
	Decision machine.Decision
}

// Describe reads a run. An empty runID means the current one.
func (e *Engine) Describe(ctx context.Context, at rows.Address, runID string) (Description, error) {
	d, err := Submit(ctx, e, at, Needs{}, func(t *Turn) (Description, error) { return t.describe(runID) })
	if err == nil && !d.Status.Open() {
		var stored Result
		if stored, err = e.readResult(ctx, at, cmp.Or(runID, d.RunID)); stored.RunID != "" {
			d.Result = stored
		}
	}
	if err == nil {
		var started history.Event
		started, err = e.Store.History(at.Namespace, &d.Summary).Event(ctx, d.StartSeq)
		d.Input = started.Payload
	}
	if damage := ownDamage(err); damage != nil && d.RunID != "" {
		d.Blocked, d.Last = &history.Blocked{Kind: machine.BlockedByDamage, Reason: damage.Error()}, nil
		return d, nil
	}
	return d, err
}

func (t *Turn) describe(runID string) (Description, error) {
	m := t.Machine
	if m.Run == nil {
		return Description{}, machine.NotFound(m.ID)
	}
	d := Description{RunCount: m.Runs, Current: runID == "" || runID == m.RunID, Open: &machine.Run{}}
	if !d.Current {
		return d, nil
	}
	err := t.catchUpAttempts("")
	d.Summary, d.WakeAt, d.Open, d.Decision, d.Backlog = m.Run.Summary, m.WakeAt, m.Run.Clone(), m.Decision, m.Backlog
	if t.actor.damage != nil {
		d.Blocked = t.actor.replayFailure
		if d.Status == machine.Running {
			d.Status = machine.Blocked
		}
	}
	if m.Open && m.Run.OnWorker() {
		d.Open.Awaited = m.Decision.Streams
	}
	if d.Status == machine.Running {
		d.Listening = m.Backlog.Listening
	}
	return d, err
}
