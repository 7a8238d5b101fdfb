package httpapi

import (
	"cmp"
	"context"
	"fmt"
	"net/http"

	"github.com/reprise-engine/reprise/host/internal/engine"
	"github.com/reprise-engine/reprise/host/internal/httpcall"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/sdk/api"
	"github.com/reprise-engine/reprise/wasm/replay"
)

func receipt(c *call, r rows.Receipt, outcome string) *api.Receipt {
	return &api.Receipt{RunID: r.RunID, Acceptance: api.Acceptance{
		WorkflowID: c.WorkflowID, CommandID: r.CommandID, CommandStatus: "accepted", Outcome: outcome,
	}}
}

func signal(c *call, body *api.SignalRequest) (*api.SignalReply, error) {
	start, err := orStart(c, body.Start)
	if err != nil {
		return nil, err
	}
	s, err := c.Engine.Signal(c.Context(), c.Target, c.Name, c.Input, start)
	reply := &api.SignalReply{Acceptance: receipt(c, s.Receipt, "signal_received").Acceptance, Name: c.Name}
	reply.RunID, reply.Started = s.RunID, s.Started
	if s.Unheard {
		reply.Listening, reply.Warning = append([]string{}, s.Listening...), unheardWarning(c.Name, s.Listening)
	}
	c.Status = http.StatusAccepted
	return reply, err
}

func unheardWarning(name string, listening []string) string {
	if len(listening) == 0 {
		return fmt.Sprintf("the signal %q is kept unread: the run listens for no signal yet", name)
	}
	return fmt.Sprintf("the signal %q is kept unread: so far the run listens only for %q", name, listening)
}

type stopFunc func(*engine.Engine, context.Context, engine.Target, string) (engine.Stopped, error)

// stop serves a cancellation and a termination.
func stop(do stopFunc, outcome string) func(*call, *api.StopRequest) (*api.Receipt, error) {
	return func(c *call, body *api.StopRequest) (*api.Receipt, error) {
		if err := c.Engine.Limits.CheckText("the reason", body.Reason); err != nil {
			return nil, err
		}
		stopped, err := do(c.Engine, c.Context(), c.Target, body.Reason)
		if stopped.OnWorker {
			return receipt(c, stopped.Receipt, "cancelled"), err
		}
		return receipt(c, stopped.Receipt, outcome), err
	}
}

func repair(c *call, _ *api.Command) (*api.Receipt, error) {
	repaired, err := c.Engine.Repair(c.Context(), c.Target)
	if repaired.NotNeeded {
		return receipt(c, repaired.Receipt, "repair_not_needed"), err
	}
	return receipt(c, repaired.Receipt, "repair_dispatched"), err
}

func redrive(c *call, body *api.RedriveRequest) (*api.RedriveReply, error) {
	fromStep := *cmp.Or(body.FromStep, new(int64))
	if body.FromStep != nil && fromStep < 1 {
		return nil, problem.Field("from_step", "is %d: steps count from 1", fromStep)
	}
	r, err := c.Engine.Redrive(c.Context(), c.Target, fromStep, body.DryRun)
	reply := &api.RedriveReply{Receipt: *receipt(c, rows.Receipt{RunID: r.RunID}, "redriven"), Step: r.Step}
	if body.DryRun {
		reply.Outcome = "would_redrive"
	}
	return reply, err
}

// updateReply has the state of an update, or else what a dry run of it would do.
type updateReply struct {
	api.RunRef
	*api.UpdateState
	Name   string            `json:"update_name"`
	DryRun *replay.Rehearsal `json:"dry_run,omitzero"`
}

func update(c *call, body *api.UpdateRequest) (*updateReply, error) {
	reply := &updateReply{RunRef: api.RunRef{WorkflowID: c.WorkflowID}, Name: c.Name}
	if body.DryRun {
		runID, rehearsal, err := c.Engine.Rehearse(c.Context(), c.Target, c.Name, c.Input)
		reply.RunID, reply.DryRun = runID, &rehearsal
		return reply, err
	}
	waitFor := cmp.Or(body.WaitFor, "accepted")
	waitMS, err := httpcall.Millis("wait_timeout_seconds", *cmp.Or(body.Timeout, new(httpcall.DefaultWait.Seconds())))
	if waitFor == "accepted" {
		waitMS = 0
	} else if waitFor != "completed" {
		err = problem.Field("wait_for", "is %q: it must be accepted or completed", waitFor)
	}
	if err != nil {
		return nil, err
	}
	u, err := c.Engine.Update(c.Context(), c.Target, c.Name, c.Input, c.AtMostLongPoll(waitMS))
	if err != nil {
		return nil, err
	}
	s := &api.UpdateState{Receipt: *receipt(c, rows.Receipt{CommandID: u.ID}, ""), ID: u.ID, WaitFor: waitFor}
	switch outcome := u.Outcome; {
	case outcome == nil:
		c.Status, s.Status, s.Blocked = http.StatusAccepted, "accepted", blockedView(u.Blocked)
		s.WaitTimedOut = waitFor == "completed" && u.Blocked == nil
	case outcome.Error != nil:
		c.Status, s.Status, s.Outcome, s.Reason =
			http.StatusUnprocessableEntity, "failed", "update_failed", "update_failed"
		s.Failure, s.FailureMessage, s.Message = outcome.Error, &outcome.Error.Message, &outcome.Error.Message
	default:
		s.Status, s.Outcome = "completed", "update_completed"
		s.Result, s.Envelope = c.Show(outcome.Result)
	}
	reply.RunID, reply.UpdateState = u.RunID, s
	return reply, nil
}
