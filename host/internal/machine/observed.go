package machine

import (
	"crypto/sha256"
	"encoding/hex"
	"iter"
	"slices"
	"strings"

	"github.com/reprise-engine/reprise/wasm/abi"
	"github.com/reprise-engine/reprise/wasm/history"
)

// EndedAttempt is an attempt whose outcome a turn has taken.
type EndedAttempt struct {
	RunID, Name    string
	Step, Number   int64
	DueAt, EndedAt int64
	Error          *abi.Error
	// Retried means that another attempt follows.
	Retried bool
	// Trace is the run's Span.
	Trace string
}

// Milestones yields the events that start, block or close a run, each with the run as the turn leaves it.
func (e *Effects) Milestones() iter.Seq2[*history.Event, *Summary] {
	return func(yield func(*history.Event, *Summary) bool) {
		for i := range e.Events {
			event := &e.Events[i]
			if event.Type != history.WorkflowStarted && event.Type != history.WorkflowBlocked && !event.Type.Closes() {
				continue
			}
			if run := slices.IndexFunc(e.Runs, func(s Summary) bool { return s.RunID == event.RunID }); run >= 0 && !yield(event, &e.Runs[run]) {
				return
			}
		}
	}
}

// Span is the run's own place in its trace, as a W3C traceparent, or "" if it is in none. Every host derives the same.
func (s *Summary) Span() string {
	if s.Trace == "" {
		return ""
	}
	fields, id := strings.Split(s.Trace, "-"), sha256.Sum256([]byte(s.RunID))
	if len(fields) != 4 {
		return ""
	}
	fields[2] = hex.EncodeToString(id[:8])
	return strings.Join(fields, "-")
}
