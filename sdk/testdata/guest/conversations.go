package main

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/reprise-engine/reprise/sdk/workflow"
)

var (
	child  = workflow.Remote[int, int]("child")
	inbox  = workflow.Inbox[int]("in")
	outbox = workflow.Outbox[int]("out")
)

func init() {
	workflow.Register("children", children)
	workflow.Register("options misfit", optionsMisfit)
	workflow.Register("handlers", handlers)
	workflow.Register("continue", continues)
	workflow.Register("await", awaits)
	workflow.Register("crowd", crowd)
	workflow.Register("inbox", reads)
	workflow.Register("outbox", sends)
	workflow.Register("blame", blame)
	workflow.Register("listen", listens)
}

func children(ctx context.Context, how string) (any, error) {
	if how == "run" {
		return child.Run(ctx, 1, workflow.ID("c"), workflow.Queue("q"), workflow.RunTimeout(time.Second),
			workflow.OnParentClose(workflow.RequestCancel), workflow.IfIDTaken(workflow.ReuseFailed))
	}
	c, err := child.Start(ctx, 1)
	if err != nil {
		return nil, err
	}
	switch how {
	case "cancel":
		c.Cancel()
	case "detached":
		ctx = context.WithoutCancel(ctx)
	}
	n, err := c.Result(ctx)
	return []any{c.WorkflowID, c.RunID, n}, err
}

func optionsMisfit(ctx context.Context, _ string) (any, error) {
	_, a := child.Run(ctx, 1, workflow.MaxAttempts(1))
	_, b := remote.Run(ctx, payload{}, workflow.ID("x"))
	_, c := echo.Run(ctx, payload{}, workflow.Queue("q"))
	return nil, errors.Join(a, b, c)
}

func second[T any](_ T, err error) error { return err }

func handlers(ctx context.Context, _ string) (any, error) {
	gone, cancel := context.WithCancel(ctx)
	cancel()
	workflow.OnQuery("count", func(payload) (int64, error) { return -1, nil })
	workflow.OnQuery("count", func(p payload) (int64, error) { return p.Count, nil })
	workflow.OnQuery("stuck", func(struct{}) (int, error) { select {} })
	workflow.OnQuery("look", func(struct{}) ([]any, error) {
		n, err := inbox.Pending()
		peeked, _ := inbox.Peek(1)
		return []any{n, len(peeked), inbox.Ready() != nil, workflow.Patched("p"), workflow.Patched("other")}, err
	})
	workflow.OnQuery("write", func(struct{}) (allowed []int, _ error) {
		workflow.Child[int]{}.Cancel()
		for i, err := range []error{
			workflow.Sleep(gone, 0), workflow.Await(gone, func() bool { return true }), workflow.SendSignal(gone, "w", "s", 1),
			second(remote.Run(gone, payload{})), second(child.Run(gone, 1)), second(child.Start(gone, 1)),
			second(workflow.Child[int]{}.Result(gone)), second(workflow.SideEffect(func() int { panic("called") })),
			second(inbox.Receive(gone)), second(inbox.TryReceive(1)),
			second(outbox.Send("w", 1)), second(outbox.SendReference("w", "r")), second(outbox.Publish(1)),
			&workflow.Error{Type: "read_only"},
		} {
			if !errors.Is(err, workflow.ErrReadOnly) {
				allowed = append(allowed, i)
			}
		}
		return allowed, nil
	})
	workflow.OnUpdate("call", func(ctx context.Context, p payload) (payload, error) { return remote.Run(ctx, p) }, func(p payload) error {
		if p.Count < 0 {
			return errors.New("negative")
		}
		return nil
	})
	workflow.OnUpdate("panic", func(context.Context, struct{}) (int, error) { panic("boom") }, nil)
	workflow.Patched("p")
	<-ctx.Done()
	return nil, nil
}

// continues leaves behind goroutines that would swallow signals and messages.
func continues(ctx context.Context, how string) (any, error) {
	total := new(int)
	workflow.OnUpdate("add", func(ctx context.Context, _ struct{}) (int, error) {
		*total += <-workflow.Signal[int]("n")
		return *total, nil
	}, nil)
	if how == "at once" {
		signals := workflow.Signal[int]("b")
		go func() {
			for range signals {
				*total = -1
			}
		}()
		go func() { _, _ = inbox.Receive(ctx) }()
	} else {
		<-workflow.Signal[struct{}]("go")
	}
	return nil, fmt.Errorf("wrapped: %w", workflow.ContinueAsNew(total))
}

// awaits has three goroutines compete for the tokens that signals bring.
func awaits(ctx context.Context, _ string) (any, error) {
	tokens := 0
	go func() {
		for n := range workflow.Signal[int]("tokens") {
			tokens += n
		}
	}()
	var wg sync.WaitGroup
	for i := range 3 {
		wg.Go(func() {
			err := workflow.Await(ctx, func() bool { return tokens > 0 })
			fmt.Print(i, tokens, err)
			tokens--
		})
	}
	wg.Wait()
	return nil, nil
}

// crowd has n goroutines wait for one condition.
func crowd(ctx context.Context, n int) (woken int, _ error) {
	open := false
	var wg sync.WaitGroup
	for range n {
		wg.Go(func() {
			if workflow.Await(ctx, func() bool { return open }) == nil {
				woken++
			}
		})
	}
	<-workflow.Signal[any]("open")
	open = true
	wg.Wait()
	return woken, nil
}

func reads(ctx context.Context, how string) (any, error) {
	switch how {
	case "three":
		var wg sync.WaitGroup
		for i := range 3 {
			wg.Go(func() {
				m, err := inbox.Receive(ctx)
				fmt.Print(i, m.Payload, err)
			})
		}
		wg.Wait()
	case "ready":
		for {
			select {
			case <-inbox.Ready():
				return inbox.Receive(ctx)
			case <-workflow.Signal[int]("poke"):
			}
		}
	case "batch":
		list, err := inbox.TryReceive(3)
		return fmt.Sprint(len(list), list[0].Payload, list[1].Payload, err), nil
	case "drain":
		for {
			if _, err := inbox.Receive(ctx); err != nil {
				return nil, err
			}
		}
	}
	return nil, nil
}

func sends(context.Context, string) (any, error) {
	_, _ = outbox.SendReference("w", "r", workflow.SendOption{}, workflow.ExpiresAt(time.Time{}))
	_, _ = outbox.Publish(2)
	m, err := outbox.Send("w", 1, workflow.Key("k"), workflow.CorrelationID("c"), workflow.Channel("ch"),
		workflow.Metadata(map[string]string{"a": "b"}), workflow.ExpiresAt(time.UnixMicro(7)))
	recorded, _ := workflow.SideEffect(func() int { return 3 })
	return []any{m.ID, m.Payload, recorded}, err
}

func blame(ctx context.Context, _ string) (any, error) {
	_, first := remote.Run(ctx, payload{})
	_, later := remote.Run(ctx, payload{})
	return nil, errors.Join(&workflow.Error{Message: "own"}, fmt.Errorf("wrapped: %w", later), first)
}

func listens(ctx context.Context, _ string) (any, error) {
	for i := range 40 {
		workflow.Signal[int](fmt.Sprint(49 - i))
	}
	<-ctx.Done()
	workflow.Signal[int]("99")
	select {}
}
