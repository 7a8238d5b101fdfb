package main

import (
	"context"
	"fmt"

	"github.com/reprise-engine/reprise/sdk/workflow"
)

func init() { workflow.Register("sender", sender) }

// sender makes identical sends to a target, as many as each update asks for. The update returns the total.
func sender(ctx context.Context, target string) (any, error) {
	sent := 0
	workflow.OnUpdate("send", func(_ context.Context, n int) (int, error) {
		for range n {
			if _, err := workflow.Outbox[string]("s").Send(target, "the same"); err != nil {
				return 0, err
			}
			sent++
		}
		fmt.Println(sent)
		return sent, nil
	}, nil)
	<-ctx.Done()
	return nil, ctx.Err()
}
