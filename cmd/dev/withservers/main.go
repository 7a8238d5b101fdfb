// Withservers runs a command with a throwaway server of each kind, named in its
// environment as package testdb expects, and exits with the command's status.
//
//	go run ./cmd/dev/withservers make test-installed
package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"sync"
	"syscall"

	"github.com/reprise-engine/reprise/cmd/dev/testdb"
)

func main() {
	if len(os.Args) < 2 {
		fmt.Fprintln(os.Stderr, "usage: withservers COMMAND...")
		os.Exit(2)
	}
	status, err := run(os.Args[1], os.Args[2:])
	if err != nil {
		fmt.Fprintln(os.Stderr, "withservers:", err)
		status = max(status, 1)
	}
	os.Exit(status)
}

func run(program string, args []string) (status int, err error) {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)

	kinds := append(slices.Clone(testdb.Databases), testdb.MariaDB, testdb.Redis)
	servers := make([]*testdb.Instance, len(kinds))
	errs := make([]error, len(kinds))
	var starting sync.WaitGroup
	for i, kind := range kinds {
		starting.Go(func() { servers[i], errs[i] = testdb.StartShared(kind) })
	}
	starting.Wait()
	defer func() {
		for _, server := range servers {
			if server != nil {
				err = errors.Join(err, server.Close())
			}
		}
	}()
	if err := errors.Join(errs...); err != nil {
		return 1, err
	}

	cmd := exec.Command(program, args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.Env = os.Stdin, os.Stdout, os.Stderr, os.Environ()
	for i, kind := range kinds {
		cmd.Env = append(cmd.Env, kind.Variable()+"="+servers[i].URL())
	}
	if err := cmd.Start(); err != nil {
		return 127, err
	}
	go func() {
		for s := range signals {
			_ = cmd.Process.Signal(s)
		}
	}()
	var exit *exec.ExitError
	if err := cmd.Wait(); !errors.As(err, &exit) {
		return 0, err
	}
	if wait, ok := exit.Sys().(syscall.WaitStatus); ok && wait.Signaled() {
		return 128 + int(wait.Signal()), nil // As a shell reports it.
	}
	return exit.ExitCode(), nil
}
