package workflow

import (
	"github.com/reprise-engine/reprise/sdk/internal/codec"
	"github.com/reprise-engine/reprise/sdk/internal/guest"
	"github.com/reprise-engine/reprise/wasm/abi"
)

// SideEffect records what fn returns, and returns the recorded value. A replay
// calls fn too, but returns what was recorded, so the value stays the same when
// a later module would compute another. fn must not wait or give commands.
func SideEffect[T any](fn func() T) (T, error) {
	var recorded T
	if err := enterWrite("workflow.SideEffect"); err != nil {
		return recorded, err
	}
	if fn == nil {
		return recorded, invalid("the function of workflow.SideEffect is nil")
	}
	value := fn()
	body, err := codec.Marshal(&value)
	if err != nil {
		return recorded, invalid("the side effect's value cannot be encoded: %v", err)
	}
	reply, err := guest.Call(abi.FuncSideEffect, nil, body)
	if err != nil {
		return recorded, err
	}
	if err := codec.Unmarshal(reply, &recorded); err != nil {
		return *new(T), invalid("the side effect's recorded value does not fit: %v", err)
	}
	return recorded, nil
}
