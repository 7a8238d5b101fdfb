// Command guest holds the workflows of the host's tests.
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"sync"
	"time"

	"github.com/reprise-engine/reprise/sdk/activity"
	"github.com/reprise-engine/reprise/sdk/workflow"
)

type none = struct{}

var (
	echo    = workflow.Activity("echo", func(_ context.Context, v json.RawMessage) (json.RawMessage, error) { return v, nil })
	double  = workflow.Activity("double", func(_ context.Context, n int) (int, error) { return 2 * n, nil })
	text    = workflow.Activity("text", func(_ context.Context, b []byte) (string, error) { return string(b), nil })
	release = workflow.Activity("release", func(ctx context.Context, _ none) (string, error) {
		return "first " + activity.Env(ctx, "RELEASE"), nil
	})
)

func init() {
	workflow.Register("echo", func(ctx context.Context, v json.RawMessage) (json.RawMessage, error) { return echo.Run(ctx, v) })
	workflow.Register("typed", func(_ context.Context, in struct{ Quantity int }) (int, error) { return in.Quantity, nil })
	workflow.Register("bytes", func(ctx context.Context, b []byte) ([]byte, error) {
		s, err := text.Run(ctx, b)
		return []byte(s), err
	})
	workflow.Register("version", func(ctx context.Context, _ none) (string, error) {
		<-workflow.Signal[none]("go")
		return release.Run(ctx, none{})
	})
	workflow.Register("sequence", sequence)
	workflow.Register("parallel", parallel)
	workflow.Register("sleep", sleep)
	workflow.Register("collect", collect)
	workflow.Register("approval", approval)
}

func main() {}

func sequence(ctx context.Context, steps int) (n int, err error) {
	for n = 1; steps > 0 && err == nil; steps-- {
		n, err = double.Run(ctx, n)
	}
	return n, err
}

func parallel(ctx context.Context, width int) (sum int, err error) {
	var group sync.WaitGroup
	for i := range width {
		group.Go(func() {
			n, failure := double.Run(ctx, i)
			if sum += n; failure != nil {
				err = failure
			}
		})
	}
	group.Wait()
	return sum, err
}

func sleep(ctx context.Context, years []float64) (float64, error) {
	const year = 365 * 24 * time.Hour
	start := time.Now()
	for _, n := range years {
		if err := workflow.Sleep(ctx, time.Duration(n*float64(year))); err != nil {
			return 0, err
		}
	}
	return float64(time.Since(start)) / float64(year), nil
}

// collect returns the numbers that it is signalled, up to a negative one.
func collect(context.Context, none) (numbers []int, _ error) {
	for n := range workflow.Signal[int]("add") {
		if n < 0 {
			break
		}
		log.SetFlags(0)
		log.Printf("collected %d", n)
		numbers = append(numbers, n)
	}
	return numbers, nil
}

func approval(context.Context, none) (string, error) {
	select {
	case who := <-workflow.Signal[string]("approve"):
		return fmt.Sprint("approved by ", who), nil
	case <-time.After(30 * 24 * time.Hour):
		return "expired", nil
	}
}
