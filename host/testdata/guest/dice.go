package main

import (
	"context"
	cryptorand "crypto/rand"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/reprise-engine/reprise/sdk/workflow"
)

// dice passes all that could differ between two executions through an
// activity, and fails if what comes back from history is not what it sent.
func dice(ctx context.Context, rounds int) (trace []string, _ error) {
	for range rounds {
		left, right, order := make(chan int, 1), make(chan int, 1), make(chan int)
		left <- 1
		right <- 2
		line := fmt.Sprint(time.Now().UnixNano(), rand.Int64(), cryptorand.Text())
		select {
		case n := <-left:
			line += fmt.Sprint(" select ", n)
		case n := <-right:
			line += fmt.Sprint(" select ", n)
		}
		for key := range map[int]bool{1: true, 2: true, 3: true, 4: true, 5: true} {
			go func() {
				time.Sleep(time.Millisecond)
				order <- key
			}()
		}
		for range 5 {
			line += fmt.Sprint(" ", <-order)
		}
		sent, _ := json.Marshal(line)
		recorded, err := echo.Run(ctx, sent)
		if err != nil || string(recorded) != string(sent) {
			return nil, fmt.Errorf("the code computes %s, and history has %s: %w", sent, recorded, err)
		}
		trace = append(trace, line)
	}
	return trace, nil
}

func init() { workflow.Register("dice", dice) }
