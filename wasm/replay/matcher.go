package replay

import (
	"fmt"

	"github.com/reprise-engine/reprise/wasm/abi"
	"github.com/reprise-engine/reprise/wasm/history"
)

// Mismatch is the first point at which code and history disagree.
type Mismatch struct {
	// Input is the Seq of the event that was being answered.
	Input int64
	// Recorded is the command in history and Made is the code's. Either is nil
	// if that side has no more commands for the input.
	Recorded, Made *history.Event
	// Refusal is set if the code turned down an input that it once accepted.
	Refusal *abi.Error
}

func (m *Mismatch) Error() string {
	if m.Refusal != nil {
		return fmt.Sprintf("the code refuses event %d, which is in the history: %s", m.Input, m.Refusal.Message)
	}
	return fmt.Sprintf("the code and the history disagree on the answer to event %d: history has %s, the code made %s",
		m.Input, describe(m.Recorded), describe(m.Made))
}

func describe(command *history.Event) string {
	if command == nil {
		return "no further command"
	}
	text := string(command.Type)
	if command.Name != "" {
		text += fmt.Sprintf(" %q", command.Name)
	}
	if command.Step != 0 {
		text += fmt.Sprintf(" (step %d)", command.Step)
	}
	return text
}

// matcher answers the commands of one input from history.
type matcher struct {
	input    int64
	recorded []history.Event
}

func (m *matcher) Command(made *history.Event) error {
	if len(m.recorded) == 0 {
		return &Mismatch{Input: m.input, Made: made}
	}
	recorded := &m.recorded[0]
	if made.Type != recorded.Type || made.Step != recorded.Step || made.Name != recorded.Name {
		return &Mismatch{Input: m.input, Recorded: recorded, Made: made}
	}
	m.recorded = m.recorded[1:]
	return nil
}

func (*matcher) Log([]byte)      {}
func (*matcher) replaying() bool { return true }

func (m *matcher) finish(refusal *abi.Error) error {
	if refusal != nil {
		return &Mismatch{Input: m.input, Refusal: refusal}
	}
	if len(m.recorded) > 0 {
		return &Mismatch{Input: m.input, Recorded: &m.recorded[0]}
	}
	return nil
}
