package main

import (
	"context"
	"time"

	"github.com/reprise-engine/reprise/sdk/workflow"
)

func init() {
	workflow.Register("talk", talk)
	workflow.Register("nap", func(_ context.Context, untilMicros int64) (any, error) {
		time.Sleep(time.Until(time.UnixMicro(untilMicros)))
		return nil, nil
	})
}

// talk keeps the last number that it was told, and says it back.
func talk(ctx context.Context, last int) (any, error) {
	workflow.OnQuery("last", func(struct{}) (int, error) { return last, nil })
	workflow.OnUpdate("tell", func(_ context.Context, n int) (int, error) { last = n; return last, nil }, nil)
	for {
		m, err := workflow.Inbox[int]("in").Receive(ctx)
		if last = m.Payload; err == nil {
			_, err = workflow.Outbox[int]("out").Publish(last)
		}
		if err != nil {
			return nil, err
		}
	}
}
