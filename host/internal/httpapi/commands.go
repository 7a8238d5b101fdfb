package httpapi

import (
	"cmp"
	"context"
	"fmt"
	"net/http"

	"github.com/reprise-engine/reprise/host/internal/engine"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/host/internal/rows"
)

func (c *call) commandReply(accepted rows.Receipt, outcome string) object {
	return object{
		"workflow_id": c.WorkflowID, "run_id": optional(accepted.RunID), "command_id": optional(accepted.CommandID),
		"command_status": "accepted", "outcome": optional(outcome), "reason": nil,
	}
}

func signal(c *call) (reply, error) {
	var body struct {
		commandBody
		Start *startBody `json:"start"`
	}
	arguments, err := c.readCommand(&body)
	if err != nil {
		return reply{}, err
	}
	orStart, err := c.orStart(body.Start)
	if err != nil {
		return reply{}, err
	}
	accepted, err := c.engine.Signal(c.Context(), c.Target, c.name, arguments, orStart)
	answer := c.commandReply(accepted.Receipt, "signal_received")
	answer["signal_name"], answer["started"] = c.name, accepted.Started
	if accepted.Unheard {
		answer["listening"], answer["warning"] = append([]string{}, accepted.Listening...), unheardWarning(c.name, accepted.Listening)
	}
	return reply{http.StatusAccepted, answer}, err
}

func unheardWarning(name string, listening []string) string {
	if len(listening) == 0 {
		return fmt.Sprintf("the signal %q is kept unread: the run listens for no signal yet", name)
	}
	return fmt.Sprintf("the signal %q is kept unread: so far the run listens only for %q", name, listening)
}

func cancel(c *call) (reply, error)    { return c.stop(c.engine.Cancel, "cancel_requested") }
func terminate(c *call) (reply, error) { return c.stop(c.engine.Terminate, "terminated") }

func (c *call) stop(do func(context.Context, engine.Target, string) (engine.Stopped, error), outcome string) (reply, error) {
	var body struct {
		commandBody
		Reason string `json:"reason"`
	}
	_, err := c.readCommand(&body)
	if err = cmp.Or(err, c.engine.Limits.CheckText("the reason", body.Reason)); err != nil {
		return reply{}, err
	}
	accepted, err := do(c.Context(), c.Target, body.Reason)
	if accepted.OnWorker {
		outcome = "cancelled"
	}
	return reply{http.StatusOK, c.commandReply(accepted.Receipt, outcome)}, err
}

func repair(c *call) (reply, error) {
	if _, err := c.readCommand(&commandBody{}); err != nil {
		return reply{}, err
	}
	accepted, err := c.engine.Repair(c.Context(), c.Target)
	outcome := "repair_dispatched"
	if accepted.NotNeeded {
		outcome = "repair_not_needed"
	}
	return reply{http.StatusOK, c.commandReply(accepted.Receipt, outcome)}, err
}

func redrive(c *call) (reply, error) {
	var body struct {
		commandBody
		FromStep *int64 `json:"from_step"`
		DryRun   bool   `json:"dry_run"`
	}
	if _, err := c.readCommand(&body); err != nil {
		return reply{}, err
	}
	var fromStep int64
	if body.FromStep != nil {
		if fromStep = *body.FromStep; fromStep < 1 {
			return reply{}, problem.Field("from_step", "is %d: steps count from 1", fromStep)
		}
	}
	accepted, err := c.engine.Redrive(c.Context(), c.Target, fromStep, body.DryRun)
	answer := c.commandReply(rows.Receipt{RunID: accepted.RunID}, "redriven")
	if answer["resume_step_sequence"] = accepted.Step; body.DryRun {
		answer["outcome"] = "would_redrive"
	}
	return reply{http.StatusOK, answer}, err
}

func update(c *call) (reply, error) {
	var body struct {
		commandBody
		WaitFor string   `json:"wait_for"`
		Timeout *float64 `json:"wait_timeout_seconds"`
		DryRun  bool     `json:"dry_run"`
	}
	arguments, err := c.readCommand(&body)
	if err != nil {
		return reply{}, err
	}
	if body.DryRun {
		runID, rehearsal, err := c.engine.Rehearse(c.Context(), c.Target, c.name, arguments)
		return reply{http.StatusOK, object{"workflow_id": c.WorkflowID, "run_id": runID, "update_name": c.name, "dry_run": rehearsal}}, err
	}
	waitFor := cmp.Or(body.WaitFor, "accepted")
	waitMS, err := millis("wait_timeout_seconds", *cmp.Or(body.Timeout, new(defaultWait.Seconds())))
	if waitFor == "accepted" {
		waitMS = 0
	} else if waitFor != "completed" {
		err = problem.Field("wait_for", "is %q: it must be accepted or completed", waitFor)
	}
	if err != nil {
		return reply{}, err
	}
	state, err := c.engine.Update(c.Context(), c.Target, c.name, arguments, c.atMostLongPoll(waitMS))
	if err != nil {
		return reply{}, err
	}
	answer := c.commandReply(rows.Receipt{RunID: state.RunID, CommandID: state.ID}, "")
	answer["update_id"], answer["update_name"], answer["wait_for"], answer["wait_timed_out"] = state.ID, c.name, waitFor, false
	switch outcome := state.Outcome; {
	case outcome == nil:
		answer["update_status"], answer["wait_timed_out"] = "accepted", waitFor == "completed" && state.Blocked == nil
		if state.Blocked != nil {
			answer["blocked"] = blockedView(state.Blocked)
		}
		return reply{http.StatusAccepted, answer}, nil
	case outcome.Error != nil:
		answer["update_status"], answer["outcome"], answer["reason"] = "failed", "update_failed", "update_failed"
		answer["failure"], answer["failure_message"], answer["message"] = outcome.Error, outcome.Error.Message, outcome.Error.Message
		return reply{http.StatusUnprocessableEntity, answer}, nil
	default:
		answer["update_status"], answer["outcome"] = "completed", "update_completed"
		c.setValue(answer, "result", outcome.Result)
		return ok(answer)
	}
}
