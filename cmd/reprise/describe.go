package main

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/reprise-engine/reprise/cmd/reprise/internal/terminal"
	"github.com/reprise-engine/reprise/sdk/client"
)

func describeCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "describe ID", SuggestFor: []string{"status", "show", "get"}, Short: "Show a run's status, what it waits for, and why it failed or is blocked"}
	var server remote
	return server.workflowAction(cmd, func(ctx context.Context, w *client.Workflow, _ []string) error {
		d, err := w.Describe(ctx)
		switch {
		case err != nil:
			return err
		case server.json:
			return printJSON(d)
		}
		return printDescription(d)
	})
}

func printDescription(d *client.Description) error {
	t := newTable()
	field := func(name, value string) {
		if value != "" && value != "null" {
			t.row(name, value)
		}
	}
	t.row("Workflow", d.WorkflowID)
	t.row("Type", d.Type)
	t.row("Status", d.Status)
	t.row("Run", fmt.Sprintf("%s (%d of %d)", d.RunID, d.RunNumber, d.RunCount))
	field("Continued from", d.ContinuedFromRunID)
	field("Continued as", d.ContinuedToRunID)
	field("Parent", d.ParentWorkflowID)
	if d.CancelRequested {
		t.row("Cancel", "requested")
	}
	field("Module", d.Module)
	field("Queue", d.Queue)
	field("Business key", d.BusinessKey)
	field("Memo", brief(d.Memo))
	field("Attributes", brief(d.SearchAttributes))
	t.row("Started", timeText(d.StartedAt))
	if d.ClosedAt != nil {
		t.row("Closed", timeText(*d.ClosedAt))
	}
	field("Arguments", brief(d.Input))
	field("Result", brief(d.Output))
	if f := d.Failure; f != nil {
		field("Failure", f.Message)
		field("Failure type", f.Type)
		field("Details", brief(f.Details))
	}
	if d.Blocked != nil {
		t.row("Blocked", d.Blocked.Reason)
		t.row("To resume", resumeHint(d))
	}
	unlisted := d.OpenSteps
	warnings := slices.Clone(d.Warnings)
	for _, wait := range d.WaitingOn {
		t.row("Waiting on", waitText(wait))
		if wait.Warning != "" && !slices.Contains(warnings, wait.Warning) {
			warnings = append(warnings, wait.Warning)
		}
		// An update counts as an open step, but has no number.
		if wait.Step != 0 || wait.Kind == "update" {
			unlisted--
		}
	}
	if unlisted > 0 {
		t.row("Waiting on", fmt.Sprintf("%d more steps", unlisted))
	}
	if d.Status == client.StatusRunning && len(d.WaitingOn) == 0 && d.Module != "" {
		t.row("Waiting on", "no step, timer or input; to see where its code is: reprise stack "+shellWord(d.WorkflowID))
	}
	for _, name := range slices.Sorted(maps.Keys(d.UnreadSignals)) {
		t.row("Unread", fmt.Sprintf("%s %s", plural(int(d.UnreadSignals[name]), "signal"), name))
	}
	for _, skipped := range d.SkippedSignals {
		t.row("Skipped", fmt.Sprintf("%s %s: %s", plural(int(skipped.Count), "signal"), skipped.Name, skipped.Reason))
	}
	for _, warning := range warnings {
		t.row("Warning", warning)
	}
	err := t.Flush()
	if stack := stackOf(d.Failure, d.Blocked); err == nil && stack != "" {
		_, err = fmt.Printf("\n%s\n", terminal.Lines(stack))
	}
	return err
}

func resumeHint(d *client.Description) string {
	if d.Module == "" {
		return "deploy mended workers, and then: reprise repair " + shellWord(d.WorkflowID)
	}
	return "mend the code, and then: reprise upgrade MODULE --id " + shellWord(d.WorkflowID)
}

func waitText(w client.Wait) string {
	switch {
	case w.FireAt != nil:
		return strings.TrimSpace(w.Kind+" "+w.Name) + ", until " + timeText(*w.FireAt)
	case w.Kind == "workflow_task":
		return "a workflow task" + attemptText(w)
	case w.Kind == "message":
		return "a message on " + w.Name
	case w.Kind == "update":
		return "the handler of update " + w.Name
	case w.Kind == "child":
		return fmt.Sprintf("child %s (step %d), with the ID %s", w.Name, w.Step, w.WorkflowID)
	case w.Kind == "outgoing_signal":
		return fmt.Sprintf("the delivery of signal %s (step %d) to %s", w.Name, w.Step, w.WorkflowID)
	case w.Step == 0 || w.Kind == "condition" || w.Kind == "signal":
		return strings.TrimSpace(w.Kind + " " + w.Name)
	}
	return fmt.Sprintf("%s %s (step %d)", w.Kind, w.Name, w.Step) + attemptText(w)
}

var delayTexts = map[string]string{
	"no_slot":        "no host has a slot for it",
	"no_memory":      "its host has no memory for it",
	"activity_limit": "the activity is at its limit",
	"backing_off":    "it backs off, since it may be what stops its host or worker",
	"not_alone":      "a host tries such attempts one at a time",
}

func attemptText(w client.Wait) string {
	var text string
	if w.Queue != "" {
		text += " on queue " + w.Queue
	}
	if w.Attempt != 0 {
		text += fmt.Sprintf(", attempt %d", w.Attempt)
	}
	if w.Losses != 0 {
		text += ", lost " + plural(int(w.Losses), "time")
	}
	if w.Delay != "" {
		text += ", not begun: " + cmp.Or(delayTexts[w.Delay], w.Delay)
	}
	if w.NextRetryAt != nil {
		text += ", retry at " + timeText(*w.NextRetryAt)
	}
	if w.LastError != "" {
		text += ", last error: " + w.LastError
	}
	return text
}
