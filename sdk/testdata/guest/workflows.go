// This is the one module that the SDK's tests drive, since each costs seconds to compile.
package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"sync"
	"time"

	"github.com/reprise-engine/reprise/sdk/activity"
	"github.com/reprise-engine/reprise/sdk/workflow"
)

type payload struct {
	Text  string `json:"text,omitempty"`
	Count int64  `json:"count,omitempty"`
	Any   any    `json:"any,omitempty"`
}

var (
	remote       = workflow.RemoteActivity[payload, payload]("remote")
	echoText     = workflow.Activity("echo text", func(_ context.Context, text string) (string, error) { return text, nil })
	errorsInInit = fmt.Sprint(workflow.Sleep(context.Background(), time.Second))
)

func main() {}

func init() {
	workflow.Register("three", func(ctx context.Context, p payload) (_ payload, err error) {
		for i := 0; i < 3 && err == nil; i++ {
			p, err = echo.Run(ctx, p)
		}
		return p, err
	})
	workflow.Register("three texts", func(ctx context.Context, text string) (_ string, err error) {
		for i := 0; i < 3 && err == nil; i++ {
			text, err = echoText.Run(ctx, text)
		}
		return text, err
	})
	workflow.Register("call", func(ctx context.Context, p payload) (payload, error) { return remote.Run(ctx, p) })
	workflow.Register("options", func(ctx context.Context, d time.Duration) (payload, error) {
		return remote.Run(ctx, payload{}, workflow.Queue("q"), workflow.MaxAttempts(-7), workflow.Backoff(d, time.Second),
			workflow.AttemptTimeout(2*time.Second), workflow.TotalTimeout(math.MaxInt64), workflow.HeartbeatTimeout(3*time.Second),
			workflow.NonRetryable("a"), workflow.NonRetryable("b"), workflow.Option{})
	})
	workflow.Register("parallel", parallel)
	workflow.Register("classify", classify)
	workflow.Register("deadline", func(ctx context.Context, _ struct{}) (payload, error) {
		ctx, cancel := context.WithTimeout(ctx, time.Minute)
		defer cancel()
		return remote.Run(ctx, payload{})
	})
	workflow.Register("sleep", func(ctx context.Context, d time.Duration) (time.Duration, error) {
		start := time.Now()
		err := workflow.Sleep(ctx, d)
		return time.Since(start), err
	})
	workflow.Register("sleep then call", func(ctx context.Context, _ struct{}) (bool, error) {
		_ = workflow.Sleep(ctx, time.Hour)
		_, err := remote.Run(ctx, payload{Text: "never"})
		_, _ = remote.Run(context.WithoutCancel(ctx), payload{Text: "clean up"})
		return false, err
	})
	workflow.Register("signals", signals)
	workflow.Register("leftover", func(ctx context.Context, _ struct{}) (string, error) {
		go func() {
			for {
				_, _ = remote.Run(ctx, payload{})
			}
		}()
		return "done", nil
	})
	workflow.Register("info", func(context.Context, struct{}) (workflow.RunInfo, error) {
		workflow.Logger().Info("hello", "n", 1)
		return workflow.Info(), nil
	})
	workflow.Register("heap", func(context.Context, struct{}) ([]uint64, error) {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		for range 500 {
			garbage = make([]byte, 1000)
		}
		runtime.ReadMemStats(&after)
		return []uint64{after.Sys - before.Sys, uint64(after.NumGC)}, nil
	})
	workflow.Register("misuse", misuse)
}

var garbage []byte //nolint:unused // Storing here makes an allocation escape to the heap.

func parallel(ctx context.Context, _ struct{}) (order []int64, _ error) {
	var wg sync.WaitGroup
	for i := range int64(3) {
		wg.Go(func() {
			p, _ := remote.Run(ctx, payload{Count: i + 1})
			order = append(order, i+1, p.Count)
		})
	}
	wg.Wait()
	return order, nil
}

func classify(ctx context.Context, _ struct{}) (string, error) {
	_, err := remote.Run(ctx, payload{})
	e, _ := errors.AsType[*workflow.Error](err)
	return fmt.Sprint(e.Type, " ", errors.Is(err, context.Canceled), errors.Is(err, context.DeadlineExceeded)), nil
}

// signals reads in the way that the signal "read" names, until "end".
func signals(_ context.Context, early bool) (got []int, _ error) {
	if early {
		workflow.Signal[int]("n")
	}
	for how := range workflow.Signal[string]("read") {
		ch := workflow.Signal[int]("n")
		switch how {
		case "one":
			got = append(got, <-ch)
		case "drain":
			for len(ch) > 0 {
				got = append(got, <-ch)
			}
		case "all":
			go func() {
				for n := range ch {
					got = append(got, n)
				}
			}()
		case "end":
			return got, nil
		}
	}
	return nil, errors.New("the channel was closed")
}

func misuse(ctx context.Context, how string) (any, error) {
	switch how {
	case "init":
		return errorsInInit, nil
	case "register":
		workflow.Register("late", parallel)
	case "key":
		activity.Key(ctx)
	case "two types":
		workflow.Signal[int]("s")
		workflow.Signal[string]("s")
	case "recurse":
		return recurse(0), nil
	case "nan":
		return math.NaN(), nil
	}
	panic("boom")
}

func recurse(n int) int { return recurse(n+1) + 1 } //nolint:staticcheck // It is to overflow the stack.
