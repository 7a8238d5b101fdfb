package main

import (
	"context"
	"encoding/json"

	"github.com/reprise-engine/reprise/sdk/workflow"
)

func init() { workflow.Register("count", count) }

// count makes a long history quickly. Then it returns what the signal "go" brings, untouched.
func count(_ context.Context, n int) (json.RawMessage, error) {
	out := workflow.Outbox[int]("numbers")
	for i := range n {
		if _, err := out.Publish(i); err != nil {
			return nil, err
		}
	}
	return <-workflow.Signal[json.RawMessage]("go"), nil
}
