package build

import (
	"context"
	"errors"
	"os/exec"
	"strings"
	"time"
)

// commandIn returns a command that runs in dir, with env added to the environment.
func commandIn(ctx context.Context, dir string, env []string, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = dir
	cmd.Env = append(cmd.Environ(), env...)
	// The children of a killed program hold its pipes open.
	cmd.WaitDelay = time.Second
	return cmd
}

// output returns a command's standard output. Its error is what the command complained of.
func output(cmd *exec.Cmd) ([]byte, error) {
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if complaint := strings.TrimSpace(stderr.String()); err != nil && complaint != "" {
		return nil, errors.New(complaint)
	}
	return out, err
}

// allOutput returns all that a command printed, which is also its error if it fails.
func allOutput(cmd *exec.Cmd) (string, error) {
	out, err := cmd.CombinedOutput()
	if said := strings.TrimSpace(string(out)); err != nil && said != "" {
		return "", errors.New(said)
	}
	return string(out), err
}
