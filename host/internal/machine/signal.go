package machine

import (
	"maps"
	"slices"
	"strings"

	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/wasm/abi"
	"github.com/reprise-engine/reprise/wasm/history"
)

// Signal is a named input for a run's code.
type Signal struct {
	ID string
	// RunID is empty for whichever run is current.
	RunID     string
	Name      string
	Arguments history.Payload
	// Early gives it to the code before the start, which it must not have handled yet.
	Early bool
}

// Signal records a signal. A blocked run keeps it for later.
func (t *Turn) Signal(s Signal) error {
	if err := t.RequireOpen(s.RunID); err != nil {
		return err
	}
	if t.Run.OnWorker() {
		if err := checkSignal(t.Run.Contract, s.Name, s.Arguments); err != nil {
			return err
		}
	} else if err := CheckOneArgument(problem.InvalidSignalInput, s.Arguments); err != nil {
		return err
	}
	if err := t.checkBacklog(s); err != nil {
		return err
	}
	event := history.Event{Type: history.SignalReceived, ID: s.ID, Name: s.Name, Payload: s.Arguments, Early: s.Early}
	if err := t.checkRoom(1, event.Size()); err != nil {
		return err
	}
	t.record(event)
	if t.Run.Status == Blocked && !t.Run.OnWorker() {
		t.countUnread(s.Name)
	}
	return nil
}

// checkBacklog refuses a signal that there is no room for. The run always takes one of a name that it
// listens for and has none unread of, since that may be the one which has it read the others.
func (t *Turn) checkBacklog(s Signal) error {
	l, b := t.limits, &t.Backlog
	// Unread signals are in the guest's memory, beside their decoded copies.
	pending, mostBytes := b.Signals+t.Run.WaitingSignals, l.GuestMemoryBytes/8
	hasUnread := b.Unread[s.Name] > 0
	if b.Unread == nil {
		// The code does not count by name, so all names share one place beyond the limit.
		hasUnread = pending > l.PendingInputs || b.Bytes > mostBytes
	}
	switch bytes := b.Bytes + int64(len(s.Arguments.Data)); {
	case slices.Contains(b.Listening, s.Name) && !hasUnread:
		return nil
	case pending >= l.PendingInputs:
		return l.Over(&l.PendingInputs, problem.Backlog, "the workflow has %d signals that it has not read", pending)
	case b.Bytes > 0 && bytes > mostBytes:
		return l.Over(&l.GuestMemoryBytes, problem.Backlog,
			"the workflow would hold %d bytes of signals that it has not read, and may use an eighth of its memory for them", bytes)
	}
	return nil
}

// countUnread counts a signal in the place of code that is blocked.
func (t *Turn) countUnread(name string) {
	b := t.Backlog
	b.Unread = maps.Clone(b.Unread)
	set(&b.Unread, name, b.Unread[name]+1)
	t.setBacklog(b)
}

// Misfit is the refusal of a signal whose input does not fit its listener, for the reason that the code gave.
func Misfit(name, reason string) error {
	return problem.New(problem.InvalidSignalInput, "the input does not fit the signal %q: %s", name, shorten(reason))
}

// MayListen is false if the run's code is known not to have asked for signals of that name.
func (s *State) MayListen(name string) bool {
	return s.Run.OnWorker() || slices.Contains(s.Backlog.Listening, name) || len(s.Backlog.Listening) == abi.MaxReported
}

// setBacklog keeps as much of the code's report as suits the workflow's row. It shares nothing with b.
func (t *Turn) setBacklog(b abi.Backlog) {
	tooLong := func(name string) bool { return int64(len(name)) > t.limits.NameBytes }
	kept := abi.Backlog{Signals: b.Signals, Bytes: b.Bytes, Listening: slices.DeleteFunc(firstReported(b.Listening), tooLong)}
	others := 0
	for _, name := range slices.Sorted(maps.Keys(b.Unread)) {
		if !slices.Contains(kept.Listening, name) {
			others++
			if others > abi.MaxReported || tooLong(name) {
				continue
			}
		}
		set(&kept.Unread, name, b.Unread[name])
	}
	for _, skipped := range firstReported(b.Skipped) {
		if !tooLong(skipped.Name) {
			skipped.Reason = shorten(skipped.Reason)
			kept.Skipped = append(kept.Skipped, skipped)
		}
	}
	for _, warning := range firstReported(b.Warnings) {
		kept.Warnings = append(kept.Warnings, shorten(warning))
	}
	t.Backlog = kept
}

func firstReported[T any](list []T) []T { return slices.Clone(list[:min(len(list), abi.MaxReported)]) }

// shorten bounds a text that is stored again and again.
func shorten(text string) string {
	const mostBytes = 1000
	if len(text) <= mostBytes {
		return text
	}
	return strings.ToValidUTF8(text[:mostBytes], "") + "…"
}
