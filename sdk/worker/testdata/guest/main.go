// The guest calls the activity "work" as its input says, and returns how that went.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/reprise-engine/reprise/sdk/worker"
	"github.com/reprise-engine/reprise/sdk/workflow"
)

type call struct {
	Queue    string
	Input    json.RawMessage
	Attempts int
	Timeout  time.Duration
}

type ending struct {
	Result json.RawMessage `json:",omitempty"`
	Error  *workflow.Error
}

var (
	work  = workflow.RemoteActivity[json.RawMessage, json.RawMessage]("work")
	shout = workflow.RemoteActivity[string, string]("shout")
)

func init() {
	workflow.Register("call", func(ctx context.Context, c call) (e ending, err error) {
		e.Result, err = work.Run(ctx, c.Input, workflow.Queue(c.Queue), workflow.MaxAttempts(max(c.Attempts, 1)),
			workflow.AttemptTimeout(c.Timeout), workflow.Backoff(time.Millisecond, time.Millisecond))
		e.Error, _ = errors.AsType[*workflow.Error](err)
		return e, nil
	})
	workflow.Register("greet", func(ctx context.Context, name string) (string, error) {
		return shout.Run(ctx, "hello, "+name, workflow.Queue("loud"))
	})
}

func main() { worker.Main() }
