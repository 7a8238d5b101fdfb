package client

import (
	"context"

	"github.com/reprise-engine/reprise/sdk/api"
)

// Redriven says where a failed run was taken up again.
type Redriven struct {
	// RunID is the new run. It is empty after a dry run.
	RunID string
	// Step is the first step that is made anew.
	Step int64
}

// Redrive opens a run that keeps the steps of a failed one up to its failure, and
// goes on from there on the current deployment. If later steps had effects, as
// when a saga has compensated, it is refused with the reason
// "later_steps_had_effects", unless [FromStep] is given.
//
// To wait for the new run, call w.Run(redriven.RunID).Result.
func (w *Workflow) Redrive(ctx context.Context, opts ...Option) (Redriven, error) {
	var reply api.RedriveReply
	err := w.command(ctx, "/redrive", newBody(), forRedrive, opts, &reply)
	if reply.Outcome == "would_redrive" {
		reply.RunID = ""
	}
	return Redriven{RunID: reply.RunID, Step: reply.Step}, err
}

// FromStep makes Redrive start over at a step. Steps count from 1.
func FromStep(step int64) Option { return Option{field: "from_step", value: step, takenBy: forRedrive} }

// DryRun makes Redrive do its checks and change nothing.
func DryRun() Option { return Option{field: "dry_run", value: true, takenBy: forRedrive} }
