package testbed

import (
	"context"
	"fmt"
	"log/slog"
	"sync"
)

// log is a slog.Handler that keeps a world's lines until its test takes them, after each step.
type log struct {
	mu    sync.Mutex
	lines []string
}

func (l *log) Enabled(_ context.Context, level slog.Level) bool { return level >= slog.LevelInfo }

// The engine makes no loggers of its own.
func (l *log) WithAttrs([]slog.Attr) slog.Handler { return l }
func (l *log) WithGroup(string) slog.Handler      { return l }

// Handle writes a line such as "[order-1 charge #2] declined".
func (l *log) Handle(_ context.Context, r slog.Record) error {
	var source, rest string
	for attr := range r.Attrs {
		switch attr.Key {
		case "run_id":
		case "workflow_id":
			source = attr.Value.String() + source
		case "activity":
			source += " " + attr.Value.String()
		case "attempt":
			source += " #" + attr.Value.String()
		default:
			rest += " " + attr.String()
		}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.lines = append(l.lines, fmt.Sprintf("[%s] %s%s", source, r.Message, rest))
	return nil
}

func (l *log) take() (lines []string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	lines, l.lines = l.lines, nil
	return lines
}
