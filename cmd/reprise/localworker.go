package main

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/reprise-engine/reprise/cmd/reprise/internal/hosting"
	"github.com/reprise-engine/reprise/cmd/reprise/internal/supervisor"
	"github.com/reprise-engine/reprise/sdk/client"
)

const (
	// localNamespace is the one that run and dev deploy into.
	localNamespace = "default"
	// exitAllowance is how long a worker gets beyond its grace period, to report and to exit.
	exitAllowance = 3 * time.Second
	// maxVariableBytes is Linux's limit on a variable with its name.
	maxVariableBytes = 128<<10 - 2
)

// workerValues returns a deployment's settings and secrets. In the sandbox os.Getenv gives the settings, so it does here too.
func workerValues(ctx context.Context, h *hosting.Host, d client.Deployment) (map[string][]byte, error) {
	// All of its types have the same settings, and it has at least one.
	values, err := h.DeployedValues(ctx, localNamespace, d.Workflows[0])
	if err != nil {
		return nil, fmt.Errorf("read the settings and secrets for the worker: %w", err)
	}
	return values, nil
}

// supervise keeps the worker running on the port until stop is called, which waits for it. If it cannot start, failed is called.
func (w *builtWorker) supervise(port *hosting.WorkerPort, values map[string][]byte, grace time.Duration, failed func(error)) (stop func()) {
	settings := []string{"REPRISE_NAMESPACE=" + localNamespace, "REPRISE_WORKER_GRACE=" + grace.String()}
	process := supervisor.Process{
		Command: w.command, Dir: w.dir, KillAfter: grace + exitAllowance,
		// The later of two variables wins, so no name of the user's can misdirect the worker.
		Env:    slices.Concat(variablesOf(values), port.Env, settings),
		Output: func(line string) { note("  [worker] %s", expandTabs(line)) },
	}
	s := supervisor.Supervisor{Process: process, Connections: port.Connections, Warn: noteStep}
	ctx, cancel := context.WithCancel(context.Background())
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		if err := s.Run(ctx); err != nil {
			failed(err)
		}
	}()
	return func() {
		cancel()
		<-ended
	}
}

// variablesOf leaves out those that no variable can hold, since they may be meant for the sandbox.
func variablesOf(values map[string][]byte) (env []string) {
	for _, name := range slices.Sorted(maps.Keys(values)) {
		value := values[name]
		if strings.ContainsAny(name, "=\x00") || bytes.IndexByte(value, 0) >= 0 || len(name)+len(value) > maxVariableBytes {
			note("The worker's environment cannot hold %q: a variable takes no = in its name, no zero byte, and at most 128 KiB.", name)
			continue
		}
		env = append(env, name+"="+string(value))
	}
	return env
}

func expandTabs(line string) string { return strings.ReplaceAll(line, "\t", "    ") }
