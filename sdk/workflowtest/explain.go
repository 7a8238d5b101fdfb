package workflowtest

import (
	"fmt"
	"slices"
	"strings"
)

// maxExplained bounds the workflows that a failure describes, and the waits of each.
const maxExplained = 10

func (e *Env) explainBlock(id string) string {
	d, err := e.client.Workflow(id).Describe(background)
	if err != nil || d.Blocked == nil {
		return fmt.Sprintf("workflow %q is blocked (%v)", id, err)
	}
	return fmt.Sprintf("workflow %q is blocked: %s\n%s", id, d.Blocked.Reason, d.Blocked.Stack)
}

// explainWaits says what a workflow waits for and where, and the same of its children.
func (e *Env) explainWaits(id string) string {
	var text strings.Builder
	ids := []string{id}
	for i := 0; i < min(len(ids), maxExplained); i++ {
		w := e.client.Workflow(ids[i])
		d, err := w.Describe(background)
		if err != nil {
			fmt.Fprintln(&text, err)
			continue
		}
		var waits []string
		for _, wait := range d.WaitingOn[:min(len(d.WaitingOn), maxExplained)] {
			if wait.Kind == "child" && !slices.Contains(ids, wait.WorkflowID) {
				ids = append(ids, wait.WorkflowID)
			}
			if wait.Name == "" {
				waits = append(waits, "a "+wait.Kind)
			} else {
				waits = append(waits, fmt.Sprintf("%s %q", wait.Kind, wait.Name))
			}
		}
		if len(waits) == 0 {
			waits = []string{"nothing but its own code"}
		}
		stack, _ := w.Stack(background) // The waits are of use without it.
		fmt.Fprintf(&text, "Workflow %q waits for %s:\n%s\n", w.ID, strings.Join(waits, ", "), strings.TrimSpace(stack))
	}
	return text.String()
}
