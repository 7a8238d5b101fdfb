package workflow

import (
	"slices"

	"github.com/reprise-engine/reprise/sdk/internal/guest"
	"github.com/reprise-engine/reprise/wasm/abi"
)

// maxListening bounds what the host stores for a run that makes up signal names.
const maxListening = 32

// signalBacklog is what the host is told about the run's signals.
type signalBacklog struct {
	now, reported abi.Backlog
	newName       bool
}

var backlog = new(signalBacklog)

func (b *signalBacklog) add(args []byte) {
	b.now.Signals++
	b.now.Bytes += int64(len(args))
}

func (b *signalBacklog) remove(args []byte) {
	b.now.Signals--
	b.now.Bytes -= int64(len(args))
}

// listen takes each name once.
func (b *signalBacklog) listen(name string) {
	if i, _ := slices.BinarySearch(b.now.Listening, name); i < maxListening {
		names := slices.Insert(b.now.Listening, i, name)
		b.now.Listening, b.newName = names[:min(len(names), maxListening)], true
	}
}

func (b *signalBacklog) report() {
	if run.ended || !b.newName && b.now.Signals == b.reported.Signals && b.now.Bytes == b.reported.Bytes {
		return
	}
	b.reported, b.newName = b.now, false
	// It only guides the host's limits, so the run goes on without it.
	_, _ = guest.Call(abi.FuncBacklog, &b.now, nil)
}
