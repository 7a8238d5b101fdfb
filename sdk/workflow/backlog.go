package workflow

import (
	"slices"

	"github.com/reprise-engine/reprise/sdk/internal/guest"
	"github.com/reprise-engine/reprise/wasm/abi"
)

// signalBacklog is what the host is told about the run's signals.
type signalBacklog struct {
	now abi.Backlog
	// unheard holds the first queues that have signals and no listener.
	unheard []*signalQueue
	// A signal that is read in the event that brought it needs no report. Any other
	// makes the count differ from reportedSignals, and all else sets changed.
	reportedSignals int64
	changed         bool
}

var backlog = new(signalBacklog)

func (b *signalBacklog) add(q *signalQueue, args []byte) {
	b.now.Signals++
	b.now.Bytes += int64(len(args))
	if q.channel == nil && len(b.unheard) < abi.MaxReported && !slices.Contains(b.unheard, q) {
		b.unheard = append(b.unheard, q)
	}
}

func (b *signalBacklog) remove(s signal) {
	b.now.Signals--
	b.now.Bytes -= int64(len(s.Body))
	b.changed = b.changed || s.arrival != guest.Events()
}

// listen takes each queue once.
func (b *signalBacklog) listen(q *signalQueue) {
	b.unheard = slices.DeleteFunc(b.unheard, func(other *signalQueue) bool { return other == q })
	if i, _ := slices.BinarySearch(b.now.Listening, q.name); i < abi.MaxReported {
		names := slices.Insert(b.now.Listening, i, q.name)
		b.now.Listening, b.changed = names[:min(len(names), abi.MaxReported)], true
	}
}

func (b *signalBacklog) skip(name string, misfit error) {
	i := slices.IndexFunc(b.now.Skipped, func(s abi.SkippedSignals) bool { return s.Name == name })
	if i < 0 && len(b.now.Skipped) < abi.MaxReported {
		i, b.now.Skipped = len(b.now.Skipped), append(b.now.Skipped, abi.SkippedSignals{Name: name})
	}
	if i >= 0 {
		b.now.Skipped[i].Count++
		b.now.Skipped[i].Reason, b.changed = misfit.Error(), true
	}
}

func (b *signalBacklog) report() {
	if !b.changed && b.now.Signals == b.reportedSignals {
		return
	}
	b.reportedSignals, b.changed, b.now.Unread = b.now.Signals, false, nil
	if b.now.Signals > 0 {
		b.now.Unread = b.unreadByName()
	}
	// It only informs the host, so the run goes on without it.
	_, _ = guest.Call(abi.FuncBacklog, &b.now, nil)
}

func (b *signalBacklog) unreadByName() map[string]int64 {
	queues := slices.Clone(b.unheard)
	for _, name := range b.now.Listening {
		queues = append(queues, signals.byName[name])
	}
	unread := map[string]int64{}
	for _, q := range queues {
		if count := len(q.sent) + len(q.waiting); count > 0 {
			unread[q.name] = int64(count)
		}
	}
	return unread
}
