package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/reprise-engine/reprise/sdk/activity"
	"github.com/reprise-engine/reprise/sdk/workflow"
)

func init() {
	workflow.Register("chat", chat)
	workflow.Register("speak", func(ctx context.Context, _ any) (any, error) {
		return stutter.Run(ctx, nil, workflow.Backoff(time.Millisecond, time.Millisecond))
	})
	workflow.Register("parent", func(ctx context.Context, child string) (string, error) {
		return workflow.Remote[any, string]("await").Run(ctx, nil, workflow.ID(child))
	})
	workflow.Register("twice", func(ctx context.Context, _ any) (both [2]string, err error) {
		if both[0], err = setting.Run(ctx, "FIRST"); err == nil {
			both[1], err = setting.Run(ctx, "SECOND", workflow.MaxAttempts(1))
		}
		return both, err
	})
}

// chat keeps, logs and publishes each message. "again" continues it as new, and "bye" ends it.
func chat(ctx context.Context, heard []string) ([]string, error) {
	workflow.OnQuery("last", func(n int) ([]string, error) {
		if n > len(heard) {
			return nil, &workflow.Error{Type: "too_few", Message: fmt.Sprint("there are only ", len(heard))}
		}
		return heard[len(heard)-n:], nil
	})
	workflow.OnUpdate("add", func(_ context.Context, text string) (int, error) {
		switch text {
		case "fail":
			return 0, &workflow.Error{Type: "asked", Message: "as you wish"}
		case "wait":
			text = <-workflow.Signal[string]("go")
		case "panic":
			panic("boom")
		}
		heard = append(heard, text)
		return len(heard), nil
	}, func(text string) error {
		if text == "" {
			return errors.New("say something")
		}
		return nil
	})
	out := workflow.Outbox[string]("out")
	for {
		m, err := workflow.Inbox[string]("in").Receive(ctx)
		switch {
		case err != nil:
			_, publishErr := out.Publish("cleaned up")
			return nil, errors.Join(err, publishErr)
		case m.Payload == "again":
			return nil, workflow.ContinueAsNew(heard)
		case m.Payload == "bye":
			return heard, nil
		}
		heard = append(heard, m.Payload)
		fmt.Printf("heard %.40s\n", m.Payload)
		if _, err := out.Publish(m.Payload); err != nil {
			return nil, err
		}
	}
}

// stutter emits a chunk in each of two attempts.
var stutter = workflow.Activity("stutter", func(ctx context.Context, _ any) (any, error) {
	if err := activity.Emit(ctx, "out", "Hel"); err != nil || activity.Attempt(ctx) > 1 {
		return nil, err
	}
	return nil, errors.New("cut off")
})

var setting = workflow.Activity("setting", func(ctx context.Context, name string) (string, error) {
	if value := activity.Env(ctx, name); value != "" {
		return value, nil
	}
	return "", errors.New(name + " is not set")
})
