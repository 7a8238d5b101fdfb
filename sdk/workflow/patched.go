package workflow

import (
	"fmt"

	"github.com/reprise-engine/reprise/sdk/internal/guest"
	"github.com/reprise-engine/reprise/wasm/abi"
)

// unpatched holds the IDs whose last decision was for the old branch.
var unpatched = map[string]bool{}

// Patched chooses between the new code for a change, if true, and the old. It
// is false only while replaying a history that passed this point without the
// call. Each call decides anew, so a loop takes the new branch on its next round.
//
// In a query or a validator it repeats its last decision for id, or is true if
// there was none. It panics if id is blank.
func Patched(id string) bool {
	if err := enterRead("workflow.Patched"); err != nil {
		panic(err)
	}
	guest.CheckName("patch", id)
	if !guest.ReadOnly() {
		reply, err := guest.Call(abi.FuncPatched, &abi.Name{Name: id}, nil)
		if err != nil {
			panic(fmt.Errorf("reprise: the host did not decide the patch %q: %w", id, err))
		}
		if string(reply) == "false" {
			unpatched[id] = true
		} else {
			delete(unpatched, id)
		}
	}
	return !unpatched[id]
}
