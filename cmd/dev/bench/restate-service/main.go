// The workloads, as a service for Restate. Its argument is the address to listen on.
package main

import (
	"context"
	"log"
	"log/slog"
	"os"

	restate "github.com/restatedev/sdk-go"
	"github.com/restatedev/sdk-go/server"

	"github.com/reprise-engine/reprise/cmd/dev/bench/work"
)

func main() {
	// By default it logs each invocation, which reprise does not.
	warnings := slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn})
	service := server.NewRestate().WithLogger(warnings, true).
		Bind(workflow("W1", work.AddMark)).
		Bind(workflow("W2", withStub(work.Call))).
		Bind(workflow("W3", withStub(work.Revise)))
	log.Fatal(service.Start(context.Background(), os.Args[1]))
}

func workflow[T any](name string, step func(context.Context, T) (T, error)) restate.ServiceDefinition {
	run := func(ctx restate.WorkflowContext, input T) (T, error) {
		return work.Thrice(input, func(value T) (T, error) {
			return restate.Run(ctx, func(ctx restate.RunContext) (T, error) { return step(ctx, value) })
		})
	}
	return restate.NewWorkflow(name).Handler("run", restate.NewWorkflowHandler(run))
}

func withStub[T any](do func(context.Context, string, T) (T, error)) func(context.Context, T) (T, error) {
	stub := os.Getenv(work.StubVariable)
	return func(ctx context.Context, value T) (T, error) { return do(ctx, stub, value) }
}
