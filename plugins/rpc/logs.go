package rpc

import (
	"bytes"
	"context"
	"encoding/json"
	"log/slog"
	"maps"
	"slices"
)

// maxLineBytes is where a line that does not end is cut.
const maxLineBytes = 64 << 10

// A logWriter logs each line of a plugin's output. Lines from slog's JSON
// handler keep their level and attributes, and any other, such as a panic's,
// is a warning. It is for one goroutine at a time.
type logWriter struct {
	logger *slog.Logger
	censor censor
	line   []byte
	last   string // the latest line that was not JSON
}

func newLogWriter(p Plugin) *logWriter {
	return &logWriter{logger: p.Logger, censor: newCensor(p.URL)}
}

func (w *logWriter) Write(p []byte) (int, error) {
	for part := range bytes.Lines(p) {
		w.line = append(w.line, part...)
		if part[len(part)-1] == '\n' || len(w.line) >= maxLineBytes {
			w.flush()
		}
	}
	return len(p), nil
}

func (w *logWriter) flush() {
	line := bytes.TrimRight(w.line, "\r\n")
	w.line = w.line[:0]
	if len(line) > 0 && !w.logRecord(line) {
		w.last = w.censor.Replace(string(line))
		w.logger.Warn(w.last)
	}
}

// logRecord logs the line if it is a record from slog.
func (w *logWriter) logRecord(line []byte) bool {
	var fields map[string]any
	decoder := json.NewDecoder(bytes.NewReader(line))
	decoder.UseNumber()
	if decoder.Decode(&fields) != nil {
		return false
	}
	message, ok := fields[slog.MessageKey].(string)
	name, _ := fields[slog.LevelKey].(string)
	var level slog.Level
	if !ok || level.UnmarshalText([]byte(name)) != nil {
		return false
	}
	var attrs []slog.Attr
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		if key != slog.MessageKey && key != slog.LevelKey && key != slog.TimeKey {
			attrs = append(attrs, slog.Any(key, w.censor.value(fields[key])))
		}
	}
	w.logger.LogAttrs(context.Background(), level, w.censor.Replace(message), attrs...)
	return true
}
