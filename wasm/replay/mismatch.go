package replay

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/reprise-engine/reprise/wasm/abi"
	"github.com/reprise-engine/reprise/wasm/history"
	"github.com/reprise-engine/reprise/wasm/payload"
)

// Mismatch is the first point at which code and history disagree.
type Mismatch struct {
	// Input is the Seq of the event that was being answered.
	Input int64
	// Recorded is the command in history and Made is the code's. Either is nil
	// if that side has no more commands for the input.
	Recorded, Made *history.Event
	// Arguments means that the two differ in nothing else.
	Arguments bool
	// Refusal is set if the code turned down an input that it once accepted.
	Refusal *abi.Error
	// Stack is where the code made its command, if it has said.
	Stack string
}

func (m *Mismatch) Error() string {
	switch {
	case m.Refusal != nil:
		return fmt.Sprintf("the code refuses event %d, which is in the history: %s", m.Input, m.Refusal.Message)
	case m.Arguments:
		return fmt.Sprintf("the code makes %s with other arguments: history has %.200s, the code gave %.200s",
			describe(m.Recorded), m.Recorded.Payload.Data, m.Made.Payload.Data)
	default:
		return fmt.Sprintf("the code and the history disagree on the answer to event %d: history has %s, the code made %s",
			m.Input, describe(m.Recorded), describe(m.Made))
	}
}

func describe(command *history.Event) string {
	if command == nil {
		return "no further command"
	}
	text := string(command.Type)
	if command.Name != "" {
		text += fmt.Sprintf(" %q", command.Name)
	}
	if command.Target != "" {
		text += fmt.Sprintf(" for %q", command.Target)
	}
	if command.Step != 0 {
		text += fmt.Sprintf(" (step %d)", command.Step)
	}
	return text
}

func brief(text string) string {
	const longest = 200
	if start := fmt.Sprintf("%.*s", longest, text); len(start) < len(text) {
		return start + "…"
	}
	return text
}

func briefValue(p history.Payload) string {
	if p.Data == nil {
		return ""
	}
	text, _ := payload.JSON(p) // One that cannot be read is shown as nothing.
	return brief(string(text))
}

// stackText reads a guest's answer to where it is.
func stackText(answer []byte) (stack string) {
	const longest = 16 << 10
	_ = json.Unmarshal(answer, &stack)
	return strings.TrimSpace(strings.ToValidUTF8(stack[:min(len(stack), longest)], ""))
}
