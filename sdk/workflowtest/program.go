package workflowtest

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
)

// command returns a call of the reprise program.
func command(args ...string) (*exec.Cmd, error) {
	path, err := exec.LookPath(cmp.Or(os.Getenv("REPRISE_BIN"), "reprise"))
	if err != nil {
		return nil, fmt.Errorf("these tests need the reprise program: put it on the PATH, or set REPRISE_BIN to its absolute path (%w)", err)
	}
	cmd := exec.Command(path, args...)
	// Of the settings for a real server, only the limits suit a test.
	cmd.Env = slices.DeleteFunc(os.Environ(), func(v string) bool {
		return strings.HasPrefix(v, "REPRISE_") && !strings.HasPrefix(v, "REPRISE_MAX_")
	})
	return cmd, nil
}

// runProgram returns what reprise printed, which an error has too.
func runProgram(args ...string) (string, error) {
	cmd, err := command(args...)
	if err != nil {
		return "", err
	}
	out, err := cmd.CombinedOutput()
	if out = bytes.TrimSpace(out); err != nil {
		return "", fmt.Errorf("reprise %s: %w\n%s", args[0], err, out)
	}
	return string(out), nil
}
