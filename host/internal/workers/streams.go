package workers

import (
	"maps"
	"slices"

	"github.com/reprise-engine/reprise/host/internal/engine"
	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/problem"
)

// StreamReport is what a worker says of the run's inboxes, as positions by stream.
type StreamReport struct {
	// Cursors say how far the code has read, and Waits after which position it waits.
	Cursors, Waits map[string]int64
}

// takeStreamReport checks the whole report, and then consumes the messages that the code has read.
func takeStreamReport(t *engine.Turn, answer *machine.Answer, report StreamReport) error {
	cursors := map[string]int64{}
	for _, name := range slices.Concat(slices.Sorted(maps.Keys(report.Cursors)), slices.Sorted(maps.Keys(report.Waits))) {
		if _, checked := cursors[name]; checked {
			continue
		}
		stream, err := t.Mail().Stream(name)
		if err != nil {
			return err
		}
		cursors[name] = max(stream.Cursor, report.Cursors[name])
		if cursors[name] > stream.Last {
			return problem.Field("message_stream_cursors", "put stream %q at %d, but its last message is at %d", name, cursors[name], stream.Last)
		}
		if after, waits := report.Waits[name]; waits && after != cursors[name] {
			return problem.Field("message_stream_waits", "wait on stream %q after %d, but its cursor is at %d", name, after, cursors[name])
		}
		if cursors[name] > stream.Cursor {
			answer.Cursors = append(answer.Cursors, machine.CursorAdvanced(name, stream.Cursor, cursors[name]))
		}
	}
	answer.Streams = slices.Sorted(maps.Keys(report.Waits))
	for _, advanced := range answer.Cursors {
		if err := t.Mail().ReceiveThrough(advanced.Name, cursors[advanced.Name]); err != nil {
			return err
		}
	}
	return nil
}
