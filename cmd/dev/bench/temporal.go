package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"time"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/worker"

	"github.com/reprise-engine/reprise/cmd/dev/testdb"
	"github.com/reprise-engine/reprise/cmd/dev/testtools"
)

const temporalQueue = "bench"

// temporalSettings turn on eager execution, and lift the limits that one run of 10,000 activities would meet.
var temporalSettings = []string{
	"system.enableActivityEagerExecution=true", "system.enableEagerWorkflowStart=true",
	"matching.numTaskqueueReadPartitions=1", "matching.numTaskqueueWritePartitions=1",
	"frontend.rps=100000", "frontend.namespaceRPS=100000", "frontend.namespaceCount=10000", "history.rps=100000", "matching.rps=100000",
	"limit.historyCount.error=1000000", "limit.historySize.error=1073741824", "limit.numPendingActivities.error=100000",
	"limit.mutableStateSize.error=1073741824", "system.transactionSizeLimit=1073741824",
}

// temporalEngine is Temporal's development server on a SQLite file, with a worker in this process.
type temporalEngine struct{ client client.Client }

func openTemporal(localActivities bool) opener {
	return func(ctx context.Context, s *site) (c contender, err error) {
		if err := testtools.Temporal(); err != nil {
			return c, fmt.Errorf("%w: %w", testdb.ErrNotInstalled, err)
		}
		if c.storeURL, err = s.newStoreOn("sqlite"); err != nil {
			return c, err
		}
		file := c.storeURL[len("sqlite:"):]
		port, err := freePort()
		if err != nil {
			return c, err
		}
		server := exec.Command("temporal", "server", "start-dev", "--headless", "--ip", "127.0.0.1", "--port", port, "--db-filename", file,
			"--sqlite-pragma", "journal_mode=WAL", "--sqlite-pragma", "synchronous=FULL", "--log-level", "never", "--disable-config-file", "--disable-config-env")
		for _, setting := range temporalSettings {
			server.Args = append(server.Args, "--dynamic-config-value", setting)
		}
		server.Env, server.Stderr = []string{"HOME=" + filepath.Dir(file), "TEMPORAL_VERSION_CHECK_DISABLED=true"}, os.Stderr
		if err := server.Start(); err != nil {
			return c, err
		}
		s.atEnd(func() error {
			err := server.Process.Kill()
			_ = server.Wait() // It reports the kill.
			return err
		})
		e := &temporalEngine{}
		c.engine, c.pids = e, []int{server.Process.Pid}
		if err := e.connect(ctx, "127.0.0.1:"+port); err != nil {
			return c, err
		}
		w := worker.New(e.client, temporalQueue, worker.Options{MaxConcurrentWorkflowTaskPollers: 8, MaxConcurrentActivityTaskPollers: 8})
		registerWithTemporal(w, localActivities)
		s.atEnd(func() error {
			w.Stop()
			e.client.Close()
			return nil
		})
		if err := w.Start(); err != nil {
			return c, err
		}
		return c, w1(ctx, e)
	}
}

func freePort() (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port), listener.Close()
}

func (e *temporalEngine) connect(ctx context.Context, address string) (err error) {
	options := client.Options{HostPort: address, Logger: log.NewStructuredLogger(slog.New(slog.DiscardHandler))}
	for giveUp := time.Now().Add(2 * time.Minute); ; pause(ctx, 100*time.Millisecond) {
		if e.client, err = client.DialContext(ctx, options); err == nil || ctx.Err() != nil || time.Now().After(giveUp) {
			return err
		}
	}
}

func (e *temporalEngine) start(ctx context.Context, workflow string, input any) (client.WorkflowRun, error) {
	options := client.StartWorkflowOptions{TaskQueue: temporalQueue, EnableEagerStart: true, WorkflowTaskTimeout: 2 * time.Minute}
	return e.client.ExecuteWorkflow(ctx, options, workflow, input)
}

func (e *temporalEngine) run(ctx context.Context, workflow string, input, output any) error {
	run, err := e.start(ctx, workflow, input)
	if err != nil {
		return err
	}
	if err = run.Get(ctx, output); err != nil {
		// It would go on taking the machine from the other engines.
		stopping, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Minute)
		defer cancel()
		err = errors.Join(err, e.client.TerminateWorkflow(stopping, run.GetID(), "", "given up on"))
	}
	return err
}

// converse signals, and reads the reply with a query, which waits until the signal has been handled.
func (e *temporalEngine) converse(ctx context.Context, _ *site) (conversation, error) {
	run, err := e.start(ctx, "talk", 0)
	query := func(int) (reply int, _ error) {
		answer, err := e.client.QueryWorkflow(ctx, run.GetID(), run.GetRunID(), "last")
		if err == nil {
			err = answer.Get(&reply)
		}
		return reply, err
	}
	return conversation{
		func(n int) (int, error) {
			if err := e.client.SignalWorkflow(ctx, run.GetID(), run.GetRunID(), "in", n); err != nil {
				return 0, err
			}
			return query(n)
		},
		func(n int) (reply int, _ error) {
			update, err := e.client.UpdateWorkflow(ctx, client.UpdateWorkflowOptions{
				WorkflowID: run.GetID(), UpdateName: "tell", Args: []any{n}, WaitForStage: client.WorkflowUpdateStageCompleted,
			})
			if err == nil {
				err = update.Get(ctx, &reply)
			}
			return reply, err
		},
		query,
	}, err
}
