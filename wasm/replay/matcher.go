package replay

import (
	"errors"

	"github.com/reprise-engine/reprise/wasm/abi"
	"github.com/reprise-engine/reprise/wasm/history"
	"github.com/reprise-engine/reprise/wasm/payload"
)

// matcher answers the commands of one input from history.
type matcher struct {
	options  *Options
	input    *history.Event
	recorded []history.Event
	// then, if set, takes the commands that come after the recorded ones.
	then Host
	// offered is set for a signal that is in no history yet, which the code may refuse.
	offered bool
}

// errUnpatched answers a patch marker that history does not have.
var errUnpatched = errors.New("the run was recorded without the patch")

// Command replaces made with the recorded command, which has the answer.
func (m *matcher) Command(made *history.Event) error {
	if made.Type == history.SearchAttributesUpserted && m.replaying() {
		// Attributes give the code no answer, so new code may set others.
		if len(m.recorded) > 0 && m.recorded[0].Type == made.Type {
			m.recorded = m.recorded[1:]
		}
		return nil
	}
	next := m.next(made)
	switch {
	case next == len(m.recorded) && m.then != nil:
		m.recorded = nil
		return m.then.Command(made)
	case made.Type == history.VersionMarkerRecorded && (next == len(m.recorded) || m.recorded[next].Type != made.Type):
		return errUnpatched
	case next == len(m.recorded):
		return &Mismatch{Input: m.input.Seq, Made: made}
	}
	recorded := &m.recorded[next]
	if !sameCommand(made, recorded) {
		return &Mismatch{Input: m.input.Seq, Recorded: recorded, Made: made}
	}
	if m.options.CompareArguments && !sameArguments(made, recorded) {
		return &Mismatch{Input: m.input.Seq, Recorded: recorded, Made: made, Arguments: true}
	}
	*made, m.recorded = *recorded, m.recorded[next+1:]
	return nil
}

// next returns the index of the recorded command to compare made with. It
// passes over attributes, and other patch markers, so that code can drop its old patches.
func (m *matcher) next(made *history.Event) int {
	for i := range m.recorded {
		if r := &m.recorded[i]; r.Type != history.SearchAttributesUpserted && (r.Type != history.VersionMarkerRecorded || sameCommand(made, r)) {
			return i
		}
	}
	return len(m.recorded)
}

func sameCommand(a, b *history.Event) bool {
	return a.Type == b.Type && a.Step == b.Step && a.Name == b.Name && a.Target == b.Target && a.Update == b.Update
}

func sameArguments(made, recorded *history.Event) bool {
	switch {
	case made.Type.ReadsInbox():
		return made.Limit == recorded.Limit
	case made.Type == history.SideEffectRecorded:
		return true
	case made.Message != nil && made.Message.Reference != recorded.Message.Reference:
		return false
	default:
		return payload.Equal(made.Payload, recorded.Payload)
	}
}

func (m *matcher) Log(text []byte) {
	if !m.replaying() {
		m.then.Log(text)
	} else if m.options.Log != nil {
		m.options.Log(m.input, text)
	}
}

func (m *matcher) replaying() bool { return m.then == nil || len(m.recorded) > 0 }

// finish checks that the code has made all the recorded commands.
func (m *matcher) finish(refusal *abi.Error) error {
	if refusal != nil && m.replaying() {
		return &Mismatch{Input: m.input.Seq, Refusal: refusal}
	}
	if next := m.next(&history.Event{}); next < len(m.recorded) {
		return &Mismatch{Input: m.input.Seq, Recorded: &m.recorded[next]}
	}
	return nil
}
