package engine

import (
	"context"

	"github.com/reprise-engine/reprise/host/internal/guestlog"
	"github.com/reprise-engine/reprise/wasm/history"
	"github.com/reprise-engine/reprise/wasm/replay"
)

const maxLogBytes = 8 << 20

// Log is what a run's code has printed.
type Log struct {
	RunID string
	Lines []LogLine
	// Truncated means that older lines were left out.
	Truncated bool

	bytes   int
	pending guestlog.Buffer
	input   LogLine
}

// LogLine is a line with the event that the code was answering.
type LogLine struct {
	Seq, Time int64
	Text      string
}

// Logs makes a run's log again, by replaying it.
func (e *Engine) Logs(ctx context.Context, to Target) (*Log, error) {
	// The workflow is read first: if the run is open after that, its last event is known.
	workflow, _, err := e.readWorkflow(ctx, to.Address)
	if err != nil {
		return nil, err
	}
	if to.RunID == "" {
		to.RunID = workflow.RunID
	}
	run, err := e.readRun(ctx, to.Address, to.RunID)
	if err != nil {
		return nil, err
	}
	lastSeq := run.CloseSeq
	if run.Status.Open() && run.RunID == workflow.RunID {
		lastSeq = workflow.LastSeq
	}
	log := &Log{RunID: run.RunID}
	guest, err := e.replay(ctx, to.Namespace, &run, lastSeq, replay.Options{Log: log.write})
	if err != nil {
		return nil, err
	}
	guest.Close()
	log.flush()
	return log, nil
}

func (l *Log) write(input *history.Event, text []byte) {
	if input.Seq != l.input.Seq {
		l.flush()
		l.input = LogLine{Seq: input.Seq, Time: input.Time}
	}
	l.pending.Write(text)
}

func (l *Log) flush() {
	const bytesPerLine = 64
	for _, text := range l.pending.Take() {
		l.input.Text = text
		l.Lines, l.bytes = append(l.Lines, l.input), l.bytes+len(text)+bytesPerLine
	}
	for l.bytes > maxLogBytes {
		l.Lines, l.bytes, l.Truncated = l.Lines[1:], l.bytes-len(l.Lines[0].Text)-bytesPerLine, true
	}
}
