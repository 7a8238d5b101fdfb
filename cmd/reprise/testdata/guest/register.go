package main

import (
	"context"

	"github.com/reprise-engine/reprise/sdk/workflow"
)

func init() {
	workflow.Register("register", register)
	workflow.Register("errand", func(ctx context.Context, word string) (string, error) {
		return workflow.RemoteActivity[string, string]("shout").Run(ctx, word, workflow.Queue("errands"))
	})
}

// register holds one value, which the update "swap" and the signal "set" replace. It continues as new now and then.
func register(ctx context.Context, value int) (int, error) {
	const swapsInARun = 30
	swaps := 0
	workflow.OnQuery("value", func(struct{}) (int, error) { return value, nil })
	workflow.OnUpdate("swap", func(_ context.Context, next int) (before int, _ error) {
		before, value, swaps = value, next, swaps+1
		return before, nil
	}, nil)
	go func() {
		for value = range workflow.Signal[int]("set") {
		}
	}()
	if err := workflow.Await(ctx, func() bool { return swaps >= swapsInARun }); err != nil {
		return value, err
	}
	return 0, workflow.ContinueAsNew(value)
}
