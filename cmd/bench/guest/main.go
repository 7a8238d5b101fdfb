// The workloads, as a module for reprise.
package main

import (
	"context"

	"github.com/reprise-engine/reprise/sdk/workflow"
)

var step = workflow.Activity("step", func(_ context.Context, text string) (string, error) { return text + "+", nil })

func init() { workflow.Register("W1", w1) }
func main() {}

func w1(ctx context.Context, text string) (_ string, err error) {
	for range 3 {
		if text, err = step.Run(ctx, text); err != nil {
			return "", err
		}
	}
	return text, nil
}
