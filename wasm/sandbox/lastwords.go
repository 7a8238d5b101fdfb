package sandbox

import "bytes"

// How the Go runtime starts the report of a crash.
const (
	panicPrefix = "panic: "
	fatalPrefix = "fatal error: "
)

// maxTailBytes leaves room in a reason for how the guest ended.
const maxTailBytes = maxReasonBytes / 2

// lastWords follows descriptor 2 during one event, in bounded space. It keeps
// the message and the trace of the last crash that was announced, however much
// came before or between them, and otherwise the last lines.
type lastWords struct {
	line           []byte // not yet ended
	message, trace []byte
	announced      bool
}

func (w *lastWords) write(p []byte) {
	for line := range bytes.Lines(p) {
		w.line = appendUpTo(w.line, line, maxReasonBytes+1)
		if line[len(line)-1] == '\n' {
			w.endLine()
		}
	}
}

func (w *lastWords) endLine() {
	line := w.line
	w.line = line[:0]
	starts := func(prefix string) bool { return bytes.HasPrefix(line, []byte(prefix)) }
	switch {
	case starts(panicPrefix), starts(fatalPrefix):
		w.message, w.trace, w.announced = append(w.message[:0], line...), w.trace[:0], true
	case !w.announced:
		w.message = appendUpTo(w.message, line, len(w.message)+maxTailBytes)
		w.message = w.message[max(0, len(w.message)-maxTailBytes):]
	case len(w.trace) > 0, starts("goroutine "), starts("runtime stack:"):
		w.trace = appendUpTo(w.trace, line, maxStackBytes+1)
	default:
		w.message = appendUpTo(w.message, line, maxReasonBytes+1)
	}
}

func (w *lastWords) report() (message, trace string, announced bool) {
	w.endLine()
	return string(bytes.TrimSpace(w.message)), string(bytes.TrimSpace(w.trace)), w.announced
}

func appendUpTo(dst, src []byte, limit int) []byte {
	return append(dst, src[:min(len(src), limit-len(dst))]...)
}
