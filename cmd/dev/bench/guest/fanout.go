package main

import (
	"cmp"
	"context"
	"strings"
	"sync"

	"github.com/reprise-engine/reprise/sdk/workflow"
)

func init() { workflow.Register("fan-out", fanOut) }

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
