package main

import (
	"context"
	"strings"

	"github.com/reprise-engine/reprise/sdk/workflow"
)

func init() { workflow.Register("chain", chain) }

// chain runs n activities in sequence, on 100 bytes, and counts the marks that they add.
func chain(ctx context.Context, n int) (marks int, _ error) {
	input := strings.Repeat("0", 100)
	for range n {
		output, err := step.Run(ctx, input)
		if err != nil {
			return 0, err
		}
		marks += len(output) - len(input)
	}
	return marks, nil
}
