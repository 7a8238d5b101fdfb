// Command conformance is the Go SDK's module for reprise guest check. docs/abi.md says what it must do.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"log"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/reprise-engine/reprise/sdk/workflow"
)

type (
	none  = struct{}
	value = json.RawMessage
)

func init() {
	workflow.Register("echo", func(ctx context.Context, v value) (value, error) { return echo.Run(ctx, v) })
	workflow.Register("typed", func(_ context.Context, in struct{ Count int64 }) (int64, error) { return in.Count, nil })
	workflow.Register("retry", func(ctx context.Context, n int) (any, error) {
		return reported(flaky.Run(ctx, n, workflow.MaxAttempts(3), workflow.Backoff(time.Millisecond, time.Millisecond)))
	})
	workflow.Register("parallel", parallel)
	workflow.Register("remote", runOutside)
	workflow.Register("reach", func(ctx context.Context, url string) (reached, error) { return reach.Run(ctx, url) })
	workflow.Register("sleep", sleep)
	workflow.Register("race", race)
	workflow.Register("random", random)
	workflow.Register("sequence", sequence)
	workflow.Register("counter", counter)
	workflow.Register("parent", parent)
	workflow.Register("notify", func(ctx context.Context, target string) (any, error) {
		return reported("sent", workflow.SendSignal(ctx, target, "go", "hello"))
	})
	workflow.Register("cancel", cancel)
	workflow.Register("patched", patched)
	workflow.Register("tagged", tagged)
	workflow.Register("countdown", countdown)
	workflow.Register("crash", func(context.Context, none) (none, error) {
		waitForGo()
		panic("on purpose")
	})
	workflow.Register("mailroom", mailroom)
}

func main() {}

func waitForGo() string { return <-workflow.Signal[string]("go") }

func reported[T any](result T, err error) (any, error) {
	if failure, ok := errors.AsType[*workflow.Error](err); ok {
		return failure.Type + ": " + failure.Message, nil
	}
	return result, err
}

func echoed[T any](ctx context.Context, in T) (out T, err error) {
	v, err := json.Marshal(in)
	if err == nil {
		v, err = echo.Run(ctx, v)
	}
	if err != nil {
		return out, err
	}
	return out, json.Unmarshal(v, &out)
}

func runOutside(ctx context.Context, v value) (value, error) {
	return outside.Run(ctx, v, workflow.Queue("conformance"), workflow.MaxAttempts(1))
}

func parallel(ctx context.Context, width int) (sum int, err error) {
	var group sync.WaitGroup
	for i := range width {
		group.Go(func() {
			n, failure := echoed(ctx, i)
			sum, err = sum+n, errors.Join(err, failure)
		})
	}
	group.Wait()
	return sum, err
}

func sleep(ctx context.Context, ms time.Duration) (int64, error) {
	began := time.Now()
	err := workflow.Sleep(ctx, ms*time.Millisecond)
	return time.Since(began).Milliseconds(), err
}

func race(_ context.Context, ms time.Duration) (string, error) {
	select {
	case word := <-workflow.Signal[string]("go"):
		return word, nil
	case <-time.After(ms * time.Millisecond):
		return "timeout", nil
	}
}

func random(ctx context.Context, _ none) ([]int32, error) {
	drawn := rand.Int32()
	workflow.OnQuery("drawn", func(none) (int32, error) {
		rand.Int32()
		return drawn, nil
	})
	log.Print("drew")
	waitForGo()
	first, err := echoed(ctx, drawn)
	return []int32{first, rand.Int32()}, err
}

func sequence(ctx context.Context, n int) ([]any, error) {
	first, err := echoed(ctx, n)
	if err != nil {
		return nil, err
	}
	word := waitForGo()
	second, err := echoed(ctx, n+1)
	return []any{first, word, second}, err
}

func counter(context.Context, none) (total int, _ error) {
	workflow.OnQuery("total", func(none) (int, error) { return total, nil })
	workflow.OnUpdate("set", func(ctx context.Context, n int) (old int, err error) {
		n, err = echoed(ctx, n)
		old, total = total, n
		return old, err
	}, func(n int) error {
		if n < 0 {
			return errors.New("negative")
		}
		return nil
	})
	for {
		select {
		case n := <-workflow.Signal[int]("add"):
			total += n
		case <-workflow.Signal[string]("go"):
			return total, nil
		}
	}
}

type childOrder struct {
	Type  string
	Input value
}

func parent(ctx context.Context, child childOrder) (any, error) {
	waitForGo()
	return reported(workflow.Remote[value, value](child.Type).Run(ctx, child.Input, workflow.ID(workflow.Info().WorkflowID+"/child")))
}

func cancel(ctx context.Context, _ none) (none, error) {
	_, stalled := stall.Run(ctx, none{})
	if _, err := echoed(context.WithoutCancel(ctx), "cleaned"); err != nil {
		return none{}, err
	}
	return none{}, stalled
}

func patched(context.Context, none) ([]any, error) {
	fixed := workflow.Patched("fix")
	effect, err := workflow.SideEffect(func() string { return "effect" })
	return []any{fixed, effect}, err
}

func tagged(_ context.Context, pair [2]map[string]any) (none, error) {
	if err := workflow.SetAttributes(pair[0]); err != nil {
		return none{}, err
	}
	waitForGo()
	return none{}, workflow.SetAttributes(pair[1])
}

func countdown(_ context.Context, n int) ([]string, error) {
	if n > 0 {
		waitForGo()
		return nil, workflow.ContinueAsNew(n - 1)
	}
	carried := workflow.Signal[string]("carried")
	return []string{<-carried, <-carried}, nil
}
