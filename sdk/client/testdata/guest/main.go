// The module that the client's examples run.
package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/reprise-engine/reprise/sdk/activity"
	"github.com/reprise-engine/reprise/sdk/workflow"
)

func init() {
	workflow.Register("greet", func(_ context.Context, name string) (string, error) {
		if name == "" {
			return "", &workflow.Error{Type: "nameless", Message: "there is nobody to greet"}
		}
		return "Hello, " + name + "!", nil
	})
	workflow.Register("approval", func(context.Context, struct{}) (string, error) {
		return "approved by " + <-workflow.Signal[string]("approve"), nil
	})
	workflow.Register("tally", tally)
	workflow.Register("locate", func(ctx context.Context, _ struct{}) (string, error) {
		return zone.Run(ctx, struct{}{}, workflow.MaxAttempts(1))
	})
}

// tally adds up messages and updates, and publishes the sum after each message.
// The message 0 ends it, and a negative one continues it as new.
func tally(ctx context.Context, sum int) (int, error) {
	workflow.OnQuery("sum", func(struct{}) (int, error) { return sum, nil })
	workflow.OnUpdate("add", func(_ context.Context, n int) (int, error) {
		sum += n
		return sum, nil
	}, func(n int) error {
		if n < 1 {
			return &workflow.Error{Type: "too_small", Message: "add at least 1"}
		}
		return nil
	})
	for {
		m, err := workflow.Inbox[int]("numbers").Receive(ctx)
		if err != nil || m.Payload == 0 {
			return sum, err
		}
		if m.Payload < 0 {
			return 0, workflow.ContinueAsNew(sum)
		}
		sum += m.Payload
		fmt.Println("added", m.Payload)
		if _, err := workflow.Outbox[int]("sums").Publish(sum); err != nil {
			return 0, err
		}
	}
}

var zone = workflow.Activity("zone", func(ctx context.Context, _ struct{}) (string, error) {
	if zone := activity.Env(ctx, "ZONE"); zone != "" {
		return zone, nil
	}
	return "", errors.New("ZONE is not set")
})

func main() {}
