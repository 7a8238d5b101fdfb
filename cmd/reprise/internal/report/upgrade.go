package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/reprise-engine/reprise/sdk/client"
	"github.com/reprise-engine/reprise/wasm/replay"
)

const causesShown = 20

// Upgrade is the outcome of moving runs to a module, or of a dry run of that.
type Upgrade struct {
	Module string `json:"module"`
	DryRun bool   `json:"dry_run"`
	// Upgraded includes Resumed, which were blocked, and BlockedAgain.
	BlockedAgain int `json:"blocked_again"`
	Upgraded     int `json:"upgraded"`
	Resumed      int `json:"resumed"`
	NotNeeded    int `json:"not_needed"`
	// Closed counts those that ended after they were listed.
	Closed     int      `json:"closed"`
	Mismatched int      `json:"mismatched"`
	Errors     int      `json:"errors"`
	Causes     []*Cause `json:"causes"`

	causes map[string]*Cause
}

// Cause is a reason for which runs stay where they are.
type Cause struct {
	Cause       string   `json:"cause"`
	WorkflowIDs []string `json:"workflow_ids"`
	// Example is the mismatch of the first of them. It is nil for an error.
	Example *client.Mismatch `json:"example,omitempty"`
}

// Add counts a run.
func (s *Upgrade) Add(workflowID string, u *client.Upgraded) {
	switch u.Outcome {
	case client.OutcomeNotNeeded:
		s.NotNeeded++
	case client.OutcomeMismatch:
		s.Mismatched++
		s.group(u.Mismatch.Cause, workflowID, u.Mismatch)
	default:
		if s.Upgraded++; u.BlockedAgain {
			s.BlockedAgain++
			s.group("it has moved, and a later input has blocked it: see reprise describe", workflowID, nil)
		} else if u.WasBlocked {
			s.Resumed++
		}
	}
}

// AddRefusal counts a run that the server would not check.
func (s *Upgrade) AddRefusal(workflowID string, refusal *client.Error) {
	if refusal.Reason == "run_not_active" {
		s.Closed++
		return
	}
	s.Errors++
	s.group(refusal.Message, workflowID, nil)
}

func (s *Upgrade) group(cause, workflowID string, mismatch *client.Mismatch) {
	if s.causes == nil {
		s.causes = map[string]*Cause{}
	}
	if s.causes[cause] == nil {
		s.causes[cause] = &Cause{Cause: cause, Example: mismatch}
		s.Causes = append(s.Causes, s.causes[cause])
	}
	s.causes[cause].WorkflowIDs = append(s.causes[cause].WorkflowIDs, workflowID)
}

// Sort puts the most common cause first.
func (s *Upgrade) Sort() {
	slices.SortFunc(s.Causes, func(a, b *Cause) int {
		return cmp.Or(cmp.Compare(len(b.WorkflowIDs), len(a.WorkflowIDs)), cmp.Compare(a.Cause, b.Cause))
	})
}

// Text is the report for people.
func (s *Upgrade) Text() string {
	const idsShown = 5
	var l lines
	for _, c := range s.Causes[:min(len(s.Causes), causesShown)] {
		l.add("%d × %s", len(c.WorkflowIDs), c.Cause)
		if l.add("  such as %q", c.WorkflowIDs[:min(len(c.WorkflowIDs), idsShown)]); c.Example != nil {
			l.addFinding((*replay.Finding)(c.Example))
		}
		l.add("")
	}
	if more := len(s.Causes) - causesShown; more > 0 {
		l.add("There are %d more causes: see --json.", more)
	}
	moved := "upgraded to"
	if s.DryRun {
		moved = "would be upgraded to"
	}
	l.add("%d %s %.12s", s.Upgraded, moved, s.Module)
	for _, count := range []struct {
		n    int
		what string
	}{
		{s.Resumed, "of them from being blocked"}, {s.BlockedAgain, "of them blocked again"},
		{s.NotNeeded, "on it already"}, {s.Closed, "ended meanwhile"},
		{s.Mismatched, "left behind by a mismatch"}, {s.Errors, "left behind by an error"},
	} {
		if count.n > 0 {
			l.add("%d %s", count.n, count.what)
		}
	}
	return l.String()
}

// Brief is the report for someone who gets one at every save. It is empty if there is nothing to tell.
func (s *Upgrade) Brief() string {
	const idsShown = 50
	var l lines
	if s.Upgraded > 0 {
		l.add("Open runs moved to the new code: %d", s.Upgraded)
	}
	for _, c := range s.Causes[:min(len(s.Causes), causesShown)] {
		ids := fmt.Sprintf("%q", c.WorkflowIDs[:min(len(c.WorkflowIDs), idsShown)])
		if more := len(c.WorkflowIDs) - idsShown; more > 0 {
			ids += fmt.Sprintf(" and %d more", more)
		}
		if c.Example == nil {
			l.add("Open runs %s: %s", ids, c.Cause)
			continue
		}
		l.add("Open runs that do not replay, and stay on their old code: %s", ids)
		l.addDifference((*replay.Finding)(c.Example))
	}
	if more := len(s.Causes) - causesShown; more > 0 {
		l.add("There are %d more causes: see reprise upgrade --dry-run --json.", more)
	}
	return l.String()
}
