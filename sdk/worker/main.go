//go:build !wasip1

package worker

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"strconv"
	"syscall"
	"time"

	"github.com/reprise-engine/reprise/sdk/internal/guest"
	"github.com/reprise-engine/reprise/sdk/tuning"
	"github.com/reprise-engine/reprise/wasm/abi"
)

// nativeConcurrency is what a host allows its sandbox.
const nativeConcurrency = 256

// Main serves the project's native activities until the process gets SIGINT or SIGTERM. Call it from main,
// which the sandbox never runs. If it cannot serve, it says why and exits with status 1.
//
// It reads these variables, each of which may be left out:
//
//	REPRISE_SERVER, REPRISE_TOKEN, REPRISE_NAMESPACE  as the command line does
//	REPRISE_WORKER_ID           see [Config].ID
//	REPRISE_WORKER_CONCURRENCY  the most attempts that run at once, 256 by default
//	REPRISE_WORKER_GRACE        how long running attempts get at shutdown, 10s by default
//	REPRISE_WORKER_SUPERVISED   if it is 1, the worker also stops when its standard input ends
func Main() {
	if err := serveNatives(); err != nil {
		fmt.Fprintln(os.Stderr, "reprise:", err)
		os.Exit(1)
	}
}

func serveNatives() error {
	if len(guest.Natives) == 0 {
		return errors.New("this program is the project's worker, and has no workflow.NativeActivity to serve: " +
			"to run a workflow, use `reprise run` or `reprise dev`")
	}
	config, err := configFromEnvironment()
	if err != nil {
		return err
	}
	tuning.RelaxTimers()
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		// Memory that is never touched costs nothing, and keeps a small heap from being collected all the time.
		defer runtime.KeepAlive(make([]byte, 32<<20))
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// A second signal then ends the process at once.
	context.AfterFunc(ctx, stop)
	if os.Getenv("REPRISE_WORKER_SUPERVISED") == "1" {
		go func() {
			_, _ = io.Copy(io.Discard, os.Stdin) // Any end means that the supervisor has gone.
			stop()
		}()
	}
	return (&Worker{config: config, nativeTo: guest.Workflows.Names(), activities: guest.Natives}).Run(ctx)
}

func configFromEnvironment() (c Config, err error) {
	c = Config{
		Server: os.Getenv("REPRISE_SERVER"), Token: os.Getenv("REPRISE_TOKEN"), Namespace: os.Getenv("REPRISE_NAMESPACE"),
		ID: os.Getenv("REPRISE_WORKER_ID"), Queue: abi.NativeQueue, Concurrency: nativeConcurrency,
	}
	if text := os.Getenv("REPRISE_WORKER_CONCURRENCY"); text != "" {
		if c.Concurrency, err = strconv.Atoi(text); err != nil || c.Concurrency < 1 {
			return c, fmt.Errorf("REPRISE_WORKER_CONCURRENCY is %q: it must be a whole number, at least 1", text)
		}
	}
	if text := os.Getenv("REPRISE_WORKER_GRACE"); text != "" {
		if c.Grace, err = time.ParseDuration(text); err != nil || c.Grace < 0 {
			return c, fmt.Errorf("REPRISE_WORKER_GRACE is %q: it must be a length of time, such as 30s", text)
		}
		if c.Grace == 0 {
			c.Grace = -1 // To Config, zero means the default.
		}
	}
	return c, nil
}
