// Package report sums up what replay and upgrade have found, for people and for programs.
package report

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/reprise-engine/reprise/cmd/reprise/internal/terminal"
	"github.com/reprise-engine/reprise/wasm/replay"
)

// Replay is the outcome of checking a module against exported runs.
type Replay struct {
	Passed  int             `json:"passed"`
	Failed  int             `json:"failed"`
	Skipped int             `json:"skipped"`
	Errors  int             `json:"errors"`
	Runs    []replay.Report `json:"runs"`
}

// Add counts a run.
func (s *Replay) Add(r replay.Report) {
	*map[replay.Verdict]*int{replay.Passed: &s.Passed, replay.Failed: &s.Failed, replay.Skipped: &s.Skipped, replay.Unchecked: &s.Errors}[r.Verdict]++
	s.Runs = append(s.Runs, r)
}

func (s *Replay) String() string {
	text := fmt.Sprintf("%d passed, %d failed", s.Passed, s.Failed)
	if s.Skipped > 0 {
		text += fmt.Sprintf(", %d skipped", s.Skipped)
	}
	if s.Errors > 0 {
		text += fmt.Sprintf(", %d could not be checked", s.Errors)
	}
	return text
}

// lines gathers text in which nothing that users wrote can forge a line.
type lines struct{ strings.Builder }

func (l *lines) add(format string, args ...any) {
	l.WriteString(terminal.Line(strings.ReplaceAll(fmt.Sprintf(format, args...), "\t", "    ")) + "\n")
}

var labels = map[replay.Verdict]string{replay.Passed: "ok", replay.Failed: "FAIL", replay.Skipped: "skip", replay.Unchecked: "ERROR"}

// Run is one run's report, for people.
func Run(r *replay.Report) string {
	var l lines
	if r.RunID == "" {
		l.add("%-5s %s", labels[r.Verdict], r.File)
	} else {
		l.add("%-5s %s (%s, %d events) in %s", labels[r.Verdict], r.WorkflowID, r.WorkflowType, r.Events, r.File)
	}
	if l.addLog(r.Log); r.Reason != "" {
		l.add("  %s", r.Reason)
	}
	if r.Finding != nil {
		l.addFinding(r.Finding)
	}
	return l.String()
}

func (l *lines) addLog(log []replay.LogLine) {
	for _, line := range log {
		l.add("  %s #%d %s", line.Time.Format("2006-01-02T15:04:05.000Z"), line.Event, line.Text)
	}
}

// addDifference says where the code and the history part.
func (l *lines) addDifference(f *replay.Finding) {
	l.add("  at step %d, in answer to event %d", f.Step, f.Event)
	l.add("    history: %s", f.History)
	if l.add("    code:    %s", f.Code); f.Location != "" {
		l.add("    at:      %s", f.Location)
	}
	if f.Kind == "arguments" {
		l.add("    If that change is safe, give --allow-changed-args.")
	}
}

func (l *lines) addFinding(f *replay.Finding) {
	l.addDifference(f)
	l.add("  events:")
	for _, event := range f.Around {
		mark := " "
		if strings.HasPrefix(event, strconv.FormatInt(f.Event, 10)+" ") {
			mark = ">"
		}
		l.add("  %s %s", mark, event)
	}
	if f.Stack != "" {
		l.add("  stack:")
	}
	for line := range strings.Lines(f.Stack) {
		l.add("    %s", strings.TrimRight(line, "\n"))
	}
}
