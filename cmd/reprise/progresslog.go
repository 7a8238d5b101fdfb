package main

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"slices"
	"strconv"
	"strings"

	"github.com/reprise-engine/reprise/cmd/reprise/internal/terminal"
)

// progressLog shows a host's log to someone who is watching one workflow: with
// no times, and without that workflow's IDs.
type progressLog struct {
	// out gets each line in one write.
	out        io.Writer
	workflowID string
	attrs      []slog.Attr
}

func (l *progressLog) Enabled(_ context.Context, level slog.Level) bool {
	return level >= slog.LevelInfo
}

func (l *progressLog) WithGroup(string) slog.Handler { return l }

func (l *progressLog) WithAttrs(attrs []slog.Attr) slog.Handler {
	with := *l
	with.attrs = slices.Concat(l.attrs, attrs)
	return &with
}

func (l *progressLog) Handle(_ context.Context, r slog.Record) error {
	r = r.Clone()
	r.AddAttrs(l.attrs...)
	var source []string
	var details string
	for a := range r.Attrs {
		switch value := a.Value.Resolve().String(); a.Key {
		case "namespace", "run_id":
		case "workflow_id":
			// The host also carries on the other open runs in its data folder.
			if value != l.workflowID {
				source = append(source, value)
			}
		case "activity", "plugin":
			source = append(source, value)
		case "attempt":
			source = append(source, "#"+value)
		case "module":
			details += " (" + shortHash(value) + ")"
		case "error", "reason":
			details += ": " + value
		default:
			details += " " + a.Key + "=" + value
		}
	}
	line := expandTabs(shortenGuestLine(r.Message)) + details
	if r.Level >= slog.LevelWarn {
		line = strings.ToLower(r.Level.String()) + ": " + line
	}
	if len(source) > 0 {
		line = "[" + strings.Join(source, " ") + "] " + line
	}
	_, err := fmt.Fprintf(l.out, "  %s\n", terminal.Line(line))
	return err
}

// shortenGuestLine drops the labels from a line that a guest wrote at slog's usual level.
func shortenGuestLine(line string) string {
	rest, ok := strings.CutPrefix(line, "level=INFO msg=")
	if !ok {
		return line
	}
	if quoted, err := strconv.QuotedPrefix(rest); err == nil {
		message, _ := strconv.Unquote(quoted)
		return message + rest[len(quoted):]
	}
	return rest
}
