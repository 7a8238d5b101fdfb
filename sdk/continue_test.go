package sdk_test

import (
	"testing"

	"github.com/reprise-engine/reprise/wasm/abi"
)

func TestContinuingAtOnceWaitsAndLosesNoSignal(t *testing.T) {
	h := newHost(t).signal("b", "[1]").signal("a", `["<2>"]`).start("continue", `["at once"]`)
	h.want("backlog…").wantWakeAt(h.now+1000).
		signal("b", "[3]").want("backlog…").signal("a", "").wake().
		want(`continue_as_new {"signals":[{"name":"b","arguments":[1]},{"name":"a","arguments":["<2>"]},` +
			`{"name":"b","arguments":[3]},{"name":"a","arguments":[]}]} [0]`)
}

func TestContinuingWaitsForUpdates(t *testing.T) {
	newHost(t).start("continue", "[]").signal("go", "[]").want("continue_as_new {} [0]")
	newHost(t).start("continue", "[]").update(7, "add").signal("go", "[]").want().
		signal("n", "[5]").want(`finish_update {"update":7} 5`, "continue_as_new {} [5]")
}

func TestUpdateThatComesWhileContinuingStillRuns(t *testing.T) {
	h := newHost(t)
	h.replies[abi.FuncReceive] = "[]"
	h.start("continue", `["at once"]`).update(7, "add").want("receive…", "backlog…").wake().want().
		signal("n", "[5]").want(`finish_update {"update":7} 5`, "continue_as_new {} [5]")
}

func TestRunThatOnlyContinuesCanBeCancelled(t *testing.T) {
	newHost(t).start("continue", `["at once"]`).cancel().wake().want(`fail {"type":"cancelled"…`)
}
