package machine

import "github.com/reprise-engine/reprise/wasm/history"

// Upgrade moves the run to code that has replayed its history, and resumes it
// if it is blocked. stands is how that code stands, and waiting holds the inputs
// that no code has handled.
func (t *Turn) Upgrade(module, deployment string, stands Reaction, waiting []history.Event) {
	t.Upgrades, t.Snapshot = t.Upgrades+1, SnapshotRef{}
	t.record(history.Event{Type: history.WorkflowUpgraded, Upgrade: &history.Upgrade{From: t.Run.Module, Module: module, Deployment: deployment}})
	t.unhandled = waiting
	t.setBacklog(stands.Backlog)
	t.setWakeAt(stands.WakeAt)
}

// Reissue writes a step's pending attempt again, so that it is made on the run's present deployment.
// A try that is under way is lost.
func (t *Turn) Reissue(pending *Task, underWay bool) {
	a, open := t.Run.Activities[pending.Step]
	if !open || a.CancelRequested {
		return
	}
	next, dueAt := *pending.Attempt, pending.DueAt
	next.Deployment = t.Run.Deployment
	if underWay {
		next.Lost, dueAt = next.Lost+1, t.now
	}
	t.putAttempt(a, dueAt, &next)
}
