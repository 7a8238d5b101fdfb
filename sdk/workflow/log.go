package workflow

import (
	"bytes"
	"log/slog"
	"os"

	"github.com/reprise-engine/reprise/sdk/internal/guest"
	"github.com/reprise-engine/reprise/wasm/abi"
)

// Logger returns a logger that writes to the host's log, at level Info and
// above. The host adds the time and the run, and drops what is logged during a
// replay. It works in activities too. In init and outside the sandbox it
// writes to standard error.
func Logger() *slog.Logger {
	return slog.New(slog.NewTextHandler(hostLog{}, &slog.HandlerOptions{ReplaceAttr: dropTime}))
}

func dropTime(groups []string, a slog.Attr) slog.Attr {
	if len(groups) == 0 && a.Key == slog.TimeKey && a.Value.Kind() == slog.KindTime {
		return slog.Attr{}
	}
	return a
}

type hostLog struct{}

func (hostLog) Write(line []byte) (int, error) {
	if !guest.Started() {
		return os.Stderr.Write(line)
	}
	writeLog(bytes.TrimSuffix(line, []byte("\n")))
	return len(line), nil
}

func writeLog(line []byte) {
	// A line that is lost must not change what the workflow does.
	_, _ = guest.Call(abi.FuncLog, nil, line)
}
