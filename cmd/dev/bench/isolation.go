package main

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"slices"
	"syscall"

	"github.com/reprise-engine/reprise/cmd/dev/harness"
	"github.com/reprise-engine/reprise/cmd/dev/testdb"
)

// isolatedVariable only keeps isolate from repeating itself. onlyLoopback does not trust it.
const isolatedVariable = "BENCH_ISOLATED"

// onlyLoopback fails if the network has any other interface, even one that is down.
func onlyLoopback(list func() ([]net.Interface, error)) error {
	interfaces, err := list()
	if err != nil {
		return err
	}
	for _, i := range interfaces {
		if i.Flags&net.FlagLoopback == 0 {
			return fmt.Errorf("a network with only loopback is %w: this one has %s", testdb.ErrNotInstalled, i.Name)
		}
	}
	return nil
}

// isolate starts this process again in a network namespace that has only loopback, which Restate needs.
// It returns if the process is in one already, or with the reason why it cannot be.
func isolate(ctx context.Context, reprise string) error {
	if os.Getenv(isolatedVariable) != "" {
		return nil
	}
	unshare := []string{"unshare", "--net", "sh", "-c", `ip link set lo up && exec "$@"`, "sh"}
	if os.Geteuid() != 0 {
		unshare = slices.Insert(unshare, 1, "--map-current-user", "--keep-caps")
	}
	trial := exec.CommandContext(ctx, unshare[0], append(unshare[1:], "true")...)
	if _, err := harness.Output(trial); err != nil {
		return err
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	if err := fillCaches(ctx, reprise); err != nil {
		return err
	}
	return syscall.Exec(trial.Path, slices.Concat(unshare, []string{self}, os.Args[1:]), append(os.Environ(), isolatedVariable+"=1"))
}

// fillCaches has the toolchains fetch what they will need, while they still can.
func fillCaches(ctx context.Context, reprise string) error {
	if _, err := harness.Output(exec.CommandContext(ctx, "go", "list", "-deps", "./...")); err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "reprise-bench-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	s := &site{options: options{reprise: reprise, dir: dir}}
	for language := range guests {
		_, _ = s.buildGuest(ctx, language) // The workload that needs it reports a failure.
	}
	return nil
}
