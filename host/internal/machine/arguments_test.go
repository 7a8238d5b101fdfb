package machine_test

import (
	"testing"

	"github.com/reprise-engine/reprise/host/internal/limits"
	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/wasm/history"
)

func TestOnlyARunOnAWorkerStartsWithSeveralArguments(t *testing.T) {
	l, err := limits.Limits{}.Resolve()
	if err != nil {
		t.Fatal(err)
	}
	sandboxed, onWorker := machine.Identity{RunID: "r", Module: "m"}, machine.Identity{RunID: "r", Queue: "q"}
	for _, c := range []struct {
		id        machine.Identity
		arguments string
		want      problem.Reason
	}{
		{sandboxed, `[]`, ""},
		{sandboxed, `[[1,2]]`, ""},
		{sandboxed, `[1,2]`, problem.InvalidInput},
		{sandboxed, `[1,null]`, problem.InvalidInput},
		{onWorker, `[1,2]`, ""},
	} {
		state := machine.State{Namespace: "default", ID: "w"}
		start := machine.Start{Type: "t", Arguments: history.JSONPayload([]byte(c.arguments))}
		started, err := state.Begin(epoch, &l).Start(start, c.id)
		if problem.ReasonOf(err) != c.want || started != (c.want == "") {
			t.Errorf("%s with the module %q: got %t, %v", c.arguments, c.id.Module, started, err)
		}
	}
}
