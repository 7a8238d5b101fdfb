package harness

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
)

// Environ is the environment without the REPRISE_ variables, which could name a real server or store.
// It allows for the shared test servers, which do not sync. Unlike the flag, the variable does not upset earlier releases.
func Environ() []string {
	others := slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "REPRISE_") })
	return append(others, "REPRISE_ALLOW_UNSYNCED=true")
}

// Command returns a command that runs in Environ.
func Command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Env = Environ()
	return cmd
}

// WithStore gives cmd a store, unless url is empty. A URL may hold a password, so it is not an argument.
func WithStore(cmd *exec.Cmd, url string) *exec.Cmd {
	if url != "" {
		cmd.Env = append(cmd.Env, "REPRISE_STORE="+url)
	}
	return cmd
}

// Output runs cmd and returns its standard output. An error holds all that it printed.
func Output(cmd *exec.Cmd) ([]byte, error) {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w\n%s%s", cmd, err, out, &stderr)
	}
	return out, nil
}
