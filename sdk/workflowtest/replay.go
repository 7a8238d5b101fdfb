package workflowtest

import (
	"os"
	"path/filepath"
	"testing"
)

// Replay fails the test unless module replays every run in exports, as `reprise
// replay` checks. exports is a file from `reprise export` or [Run.Export], or a
// folder of them. One that holds no run fails too.
func Replay(t testing.TB, module, exports string) {
	t.Helper()
	watchTree(exports)
	file := filepath.Join(t.TempDir(), "module.wasm")
	wasm, err := moduleAt(module).bytes()
	if err == nil {
		err = os.WriteFile(file, wasm, 0o600)
	}
	var report string
	if err == nil {
		report, err = runProgram("replay", "--", file, exports)
	}
	if err != nil {
		t.Fatalf("workflowtest: %v", err)
	}
	t.Log(report)
}
