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
	"go.temporal.io/sdk/workflow"

	"github.com/reprise-engine/reprise/cmd/dev/testdb"
	"github.com/reprise-engine/reprise/cmd/dev/testtools"
)

const temporalQueue = "bench"

// temporalSettings turn on eager execution, and lift the limits on rates.
var temporalSettings = []string{
	"system.enableEagerWorkflowStart=true",
	"matching.numTaskqueueReadPartitions=1", "matching.numTaskqueueWritePartitions=1",
	"frontend.rps=100000", "frontend.namespaceRPS=100000", "frontend.namespaceCount=10000", "history.rps=100000", "matching.rps=100000",
}

// temporalEngine is Temporal's development server on a SQLite file, with a worker in this process.
type temporalEngine struct{ client client.Client }

func openTemporal(ctx context.Context, s *site) (c contender, err error) {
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
	w := worker.New(e.client, temporalQueue, worker.Options{MaxConcurrentWorkflowTaskPollers: 8})
	w.RegisterWorkflowWithOptions(temporalTalk, workflow.RegisterOptions{Name: "talk"})
	s.atEnd(func() error {
		w.Stop()
		e.client.Close()
		return nil
	})
	return c, w.Start()
}

func freePort() (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port), listener.Close()
}

func (e *temporalEngine) connect(ctx context.Context, address string) error {
	options := client.Options{HostPort: address, Logger: log.NewStructuredLogger(slog.New(slog.DiscardHandler))}
	return untilReady(ctx, func() (err error) {
		e.client, err = client.DialContext(ctx, options)
		return err
	})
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
	return run.Get(ctx, output)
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

func temporalTalk(ctx workflow.Context, last int) error {
	err := errors.Join(
		workflow.SetQueryHandler(ctx, "last", func() (int, error) { return last, nil }),
		workflow.SetUpdateHandler(ctx, "tell", func(_ workflow.Context, n int) (int, error) { last = n; return last, nil }))
	for err == nil {
		workflow.GetSignalChannel(ctx, "in").Receive(ctx, &last)
	}
	return err
}
