package workflow

import (
	"fmt"

	"github.com/reprise-engine/reprise/sdk/internal/codec"
	"github.com/reprise-engine/reprise/sdk/internal/guest"
	"github.com/reprise-engine/reprise/wasm/abi"
)

// SetAttributes gives the run search attributes, by which `reprise list` finds it.
// A value is text, a number, a boolean, a time, or a list of those, and nil removes
// one. Others stay as they were. It takes no step, so adding a call breaks no replay.
func SetAttributes(attributes map[string]any) error {
	if err := enterWrite("workflow.SetAttributes"); err != nil || len(attributes) == 0 {
		return err
	}
	body, err := codec.Marshal(attributes)
	if err != nil {
		return fmt.Errorf("encode the attributes: %w", err)
	}
	_, err = guest.Call(abi.FuncSetAttributes, nil, body)
	return err
}
