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
