package main

import (
	"context"
	"strings"

	"cmp"
	"sync"

	"github.com/reprise-engine/reprise/sdk/workflow"
)

func init() {
	workflow.Register("chain", chain)
	workflow.Register("fan-out", fanOut)
}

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

// fanOut is chain with all of its activities at once.
func fanOut(ctx context.Context, n int) (marks int, failure error) {
	input := strings.Repeat("0", 100)
	var steps sync.WaitGroup
	for range n {
		steps.Go(func() {
			output, err := step.Run(ctx, input)
			marks, failure = marks+len(output)-len(input), cmp.Or(failure, err)
		})
	}
	steps.Wait()
	return marks, failure
}
