package worker_test

import (
	"context"
	"fmt"
	"strings"

	"github.com/reprise-engine/reprise/sdk/worker"
)

func Example() {
	w := worker.New(worker.Config{Server: serverURL, Queue: "loud"})
	worker.Activity(w, "shout", func(_ context.Context, text string) (string, error) {
		if text == "" {
			return "", &worker.Error{Type: "empty", Message: "there is nothing to shout", NonRetryable: true}
		}
		return strings.ToUpper(text), nil
	})
	ctx, stop := context.WithCancel(context.Background()) // in a program, signal.NotifyContext
	stopped := make(chan error)
	go func() { stopped <- w.Run(ctx) }()

	// The workflow greet calls workflow.RemoteActivity[string, string]("shout") on the queue loud.
	var greeting string
	run, err := c.Start(ctx, "greet", "Ada")
	if err == nil {
		err = run.Result(ctx, &greeting)
	}
	fmt.Println(greeting, err)

	stop()
	fmt.Println(<-stopped)
	// Output:
	// HELLO, ADA <nil>
	// <nil>
}
