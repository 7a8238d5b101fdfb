package examples_test

import (
	"os/exec"
	"testing"

	"github.com/reprise-engine/reprise/cmd/dev/harness"
)

// command calls the built program, through which the examples are tested as a user runs them.
func command(t *testing.T, args ...string) *exec.Cmd {
	t.Helper()
	binary, err := harness.Binary()
	must(t, err)
	return harness.Command(t.Context(), binary, args...)
}

// reprise runs a command that must succeed, and returns its standard output.
func reprise(t *testing.T, args ...string) []byte {
	t.Helper()
	out, err := harness.Output(command(t, args...))
	must(t, err)
	return out
}

func newData(t *testing.T) string { return harness.ShareCompileCache(t.TempDir()) }

// serve starts a server that lasts as long as the test.
func serve(t *testing.T) *harness.Server {
	t.Helper()
	binary, err := harness.Binary()
	must(t, err)
	server, err := harness.Serve(t.Context(), binary, newData(t), "", "--grace", "1ms")
	must(t, err)
	t.Cleanup(func() { must(t, server.Stop()) })
	return server
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
