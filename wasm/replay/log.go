package replay

import (
	"strings"
	"time"

	"github.com/reprise-engine/reprise/wasm/history"
)

// maxLogBytes bounds a Log, and the part of it that one event may fill.
const maxLogBytes, maxEventLogBytes = 8 << 20, 1 << 20

// LogLine is a line that the code printed, with the event that it was answering.
type LogLine struct {
	Event int64     `json:"sequence"`
	Time  time.Time `json:"timestamp"`
	Text  string    `json:"text"`
}

// Log gathers what Options.Log is given into lines. The zero value is empty.
type Log struct {
	// Truncated means that there was too much, and the oldest lines were left out.
	Truncated bool

	lines   []LogLine
	bytes   int
	input   LogLine
	pending []byte
}

// Write is for Options.Log.
func (l *Log) Write(input *history.Event, text []byte) {
	if input.Seq != l.input.Event {
		l.flush()
		l.input = LogLine{Event: input.Seq, Time: time.UnixMicro(input.Time).UTC()}
	}
	room := maxEventLogBytes - len(l.pending)
	if room >= 0 && len(text) > room {
		l.pending = append(append(l.pending, text[:room]...), "\n(the rest of this event's output was dropped)"...)
	} else if room >= 0 {
		l.pending = append(l.pending, text...)
	}
}

// Lines returns the lines so far, without blank ones.
func (l *Log) Lines() []LogLine {
	l.flush()
	return l.lines
}

func (l *Log) flush() {
	const bytesPerLine = 64
	for line := range strings.Lines(string(l.pending)) {
		if l.input.Text = strings.TrimRight(line, "\r\n"); l.input.Text != "" {
			l.lines, l.bytes = append(l.lines, l.input), l.bytes+len(l.input.Text)+bytesPerLine
		}
	}
	for l.pending = l.pending[:0]; l.bytes > maxLogBytes; {
		l.lines, l.bytes, l.Truncated = l.lines[1:], l.bytes-len(l.lines[0].Text)-bytesPerLine, true
	}
}
