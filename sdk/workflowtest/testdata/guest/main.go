// The guest of workflowtest's tests.
package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"time"

	"github.com/reprise-engine/reprise/sdk/activity"
	"github.com/reprise-engine/reprise/sdk/workflow"
)

var (
	local  = workflow.Activity("local", describe)
	native = workflow.NativeActivity("native", describe)
	absent = workflow.NativeActivity("absent", describe)
	remote = workflow.RemoteActivity[string, string]("remote")
	echo   = workflow.Register("echo", echoMessage)
)

func init() {
	workflow.Register("local", func(ctx context.Context, in string) (string, error) { return local.Run(ctx, in) })
	workflow.Register("native", func(ctx context.Context, in string) (string, error) { return native.Run(ctx, in) })
	workflow.Register("absent", func(ctx context.Context, in string) (string, error) { return absent.Run(ctx, in) })
	workflow.Register("remote", callRemote)
	workflow.Register("gather", gather)
	workflow.Register("parent", parent)
	workflow.Register("counter", counter)
	workflow.Register("panics", panics)
	workflow.Register("ticks", ticks)
}

func main() {}

func describe(ctx context.Context, in string) (string, error) {
	workflow.Logger().Info("describing")
	if err := activity.Emit(ctx, "progress", "half"); err != nil {
		return "", err
	}
	secret, err := activity.Secret(ctx, "key")
	return fmt.Sprint(in, " ", activity.Env(ctx, "REGION"), " ", len(secret)), err
}

func callRemote(ctx context.Context, total time.Duration) (string, error) {
	opts := []workflow.Option{workflow.MaxAttempts(3), workflow.AttemptTimeout(time.Hour)}
	if total > 0 {
		opts = append(opts, workflow.TotalTimeout(total))
	}
	return remote.Run(ctx, "in", opts...)
}

// gather has a planted bug: it joins results in the order in which they come.
func gather(ctx context.Context, parts []string) (string, error) {
	var joined strings.Builder
	var all sync.WaitGroup
	for _, part := range parts {
		begun := make(chan struct{})
		all.Go(func() {
			close(begun)
			out, _ := remote.Run(ctx, part)
			joined.WriteString(out)
		})
		<-begun
	}
	all.Wait()
	return joined.String(), nil
}

// parent tells all that chance decides: its children's IDs and order, and a random number.
func parent(ctx context.Context, children int) (string, error) {
	results := make(chan string)
	for i := range children {
		child, err := echo.Start(ctx, struct{}{})
		if err != nil {
			return "", err
		}
		workflow.Logger().Info("started a child")
		go func() {
			_, _ = workflow.Outbox[int]("in").Send(child.WorkflowID, i)
			out, _ := child.Result(ctx)
			results <- out
		}()
	}
	told := fmt.Sprint(rand.Int())
	for range children {
		told += " " + <-results
	}
	return told, nil
}

func echoMessage(ctx context.Context, _ struct{}) (string, error) {
	m, err := workflow.Inbox[int]("in").Receive(ctx)
	return fmt.Sprint(m.Payload, "@", m.ID), err
}

// counter adds what updates give it, an hour later, and continues as new at each signal.
func counter(ctx context.Context, total int) (int, error) {
	workflow.OnQuery("total", func(struct{}) (int, error) { return total, nil })
	workflow.OnUpdate("add", func(ctx context.Context, n int) (int, error) {
		err := workflow.Sleep(ctx, time.Hour)
		total += n
		return total, err
	}, func(n int) error {
		if n < 0 {
			return fmt.Errorf("%d is negative", n)
		}
		return nil
	})
	select {
	case <-workflow.Signal[bool]("renew"):
		return 0, workflow.ContinueAsNew(total)
	case <-ctx.Done():
		return 0, ctx.Err()
	}
}

func panics(ctx context.Context, _ struct{}) (int, error) {
	_ = workflow.Sleep(ctx, time.Hour)
	panic("out of teapots")
}

func ticks(ctx context.Context, every time.Duration) (int, error) {
	for {
		if _, err := remote.Run(ctx, "tick"); err != nil {
			return 0, err
		}
		_ = workflow.Sleep(ctx, every)
	}
}
