package machine

import (
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/wasm/history"
	"github.com/reprise-engine/reprise/wasm/payload"
)

// CheckOneArgument refuses a list of several arguments, of which sandboxed code would see only the first.
func CheckOneArgument(reason problem.Reason, arguments history.Payload) error {
	if !payload.HasSeveral(arguments) {
		return nil
	}
	return problem.New(reason, "the input is a list of several arguments, and sandboxed code takes one argument: "+
		"put them in an object, or in a list of their own, as in [[1, 2]]")
}
