package client

import (
	"context"
	"time"
)

// Log is what a run's code has logged.
type Log struct {
	Lines []LogLine `json:"lines"`
	// Truncated means that there is more than the server sends.
	Truncated bool `json:"truncated"`
}

// LogLine is one line of a Log.
type LogLine struct {
	// Sequence and Time are those of the event that the code was handling.
	Sequence int64     `json:"sequence"`
	Time     time.Time `json:"timestamp"`
	Text     string    `json:"text"`
}

// Logs returns the log of the workflow's own code, without its activities'. The
// server makes it again by replaying the run from its start.
func (w *Workflow) Logs(ctx context.Context) (Log, error) {
	var log Log
	err := w.get(ctx, "/logs", &log)
	return log, err
}

// Stack returns where the run's code is waiting, or where it was blocked.
func (w *Workflow) Stack(ctx context.Context) (string, error) {
	var reply struct {
		Stack string `json:"stack"`
	}
	err := w.get(ctx, "/stack", &reply)
	return reply.Stack, err
}
