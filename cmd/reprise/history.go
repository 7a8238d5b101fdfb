package main

import (
	"cmp"
	"context"
	"encoding/json"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/reprise-engine/reprise/sdk/client"
)

func historyCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "history ID", Short: "Print a run's events"}
	var server remote
	return server.workflowAction(cmd, func(ctx context.Context, w *client.Workflow, _ []string) error {
		heading := []string{"#", "TIME", "EVENT", "STEP", "NAME", "PAYLOAD"}
		return printList(server.json, w.History(ctx), "There are no events.", heading, eventCells)
	})
}

// eventCells gives the step and the name columns of their own, where no long payload can push them out.
func eventCells(e client.Event) []string {
	var fields map[string]json.RawMessage
	_ = json.Unmarshal(e.Payload, &fields) // It is an object.
	step := string(fields["sequence"])
	delete(fields, "sequence")
	name := takeText(fields, "workflow_type", "activity_type", "child_workflow_type", "signal_name", "update_name", "stream", "change_id")
	if peer := takeText(fields, "child_workflow_instance_id", "target_workflow_id"); peer != "" {
		name += " → " + peer
	}
	var rest []byte
	if len(fields) > 0 {
		rest, _ = marshal(fields) // They have been parsed.
	}
	return []string{strconv.FormatInt(e.Sequence, 10), timeText(e.Time), e.Type, cmp.Or(step, "-"), cmp.Or(name, "-"), cmp.Or(brief(rest), "-")}
}

// takeText removes and returns the first of the named fields that is a string.
func takeText(fields map[string]json.RawMessage, names ...string) (text string) {
	for _, name := range names {
		if json.Unmarshal(fields[name], &text) == nil {
			delete(fields, name)
			break
		}
	}
	return text
}
