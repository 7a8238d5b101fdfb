// Command guest holds the workflows of a saved set.
package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/reprise-engine/reprise/sdk/activity"
	"github.com/reprise-engine/reprise/sdk/workflow"
)

type none = struct{}

// ages outlasts any set.
const ages = 100 * 365 * 24 * time.Hour

var (
	echo  = workflow.Activity("echo", func(_ context.Context, n int64) (int64, error) { return n, nil })
	flaky = workflow.Activity("flaky", func(ctx context.Context, _ none) (string, error) {
		if activity.Attempt(ctx) == 1 {
			return "", errors.New("not yet")
		}
		return fmt.Sprint("attempt ", activity.Attempt(ctx)), nil
	})
	// reveal fails while the secret is not set.
	reveal = workflow.Activity("reveal", func(ctx context.Context, name string) (string, error) {
		secret, err := activity.Secret(ctx, name)
		return activity.Env(ctx, "GREETING") + " " + secret, err
	})
	pack = workflow.RemoteActivity[string, string]("pack")
)

func main() {}

func init() { workflow.Register("saved", saved) }

// saved does what every run does, and then what its argument names.
func saved(ctx context.Context, what string) (string, error) {
	// The draw is made again by replay, and must equal the one that was recorded.
	drawn := rand.Int64()
	recorded, err := echo.Run(ctx, drawn)
	if err != nil || recorded != drawn {
		return "", fmt.Errorf("drew %d, and history has %d: %w", drawn, recorded, err)
	}
	verb, argument, _ := strings.Cut(what, " ")
	result, err := verbs[verb](ctx, argument)
	return edition + ": " + result, err
}

func signalled() string { return <-workflow.Signal[string]("go") }

//nolint:unparam // All verbs have one type.
var verbs = map[string]func(ctx context.Context, argument string) (string, error){
	"return": func(_ context.Context, text string) (string, error) { return text, nil },
	"signal": func(context.Context, string) (string, error) { return signalled(), nil },
	"sleep": func(ctx context.Context, length string) (string, error) {
		d, err := time.ParseDuration(length)
		return "woke", errors.Join(err, workflow.Sleep(ctx, d))
	},
	"select": func(context.Context, string) (string, error) {
		select {
		case text := <-workflow.Signal[string]("go"):
			return text, nil
		case <-time.After(ages):
			return "too early", nil
		}
	},
	"receive": func(ctx context.Context, _ string) (string, error) { return receive(ctx) },
	"receive-later": func(ctx context.Context, _ string) (string, error) {
		signalled()
		return receive(ctx)
	},
	"send": func(_ context.Context, target string) (string, error) {
		for _, text := range []string{"one", "two", "three"} {
			if _, err := workflow.Outbox[string]("in").Send(target, text); err != nil {
				return "", err
			}
		}
		return signalled(), nil
	},
	"publish": func(context.Context, string) (string, error) {
		_, err := workflow.Outbox[string]("out").Publish("chunk")
		return signalled(), err
	},
	"child": func(ctx context.Context, id string) (string, error) {
		return workflow.Remote[string, string]("saved").Run(ctx, "signal", workflow.ID(id))
	},
	"retry": func(ctx context.Context, _ string) (string, error) {
		return flaky.Run(ctx, none{}, workflow.Backoff(ages, ages))
	},
	"remote": func(ctx context.Context, queue string) (string, error) {
		return pack.Run(ctx, "parcel", workflow.Queue(queue))
	},
	"update": func(ctx context.Context, _ string) (string, error) {
		var answer string
		workflow.OnUpdate("ask", func(_ context.Context, question string) (string, error) {
			answer = question + " " + signalled()
			return answer, nil
		}, nil)
		err := workflow.Await(ctx, func() bool { return answer != "" })
		return answer, err
	},
	"continue": func(context.Context, string) (string, error) {
		<-workflow.Signal[none]("continue")
		return "", workflow.ContinueAsNew("signal-twice")
	},
	"signal-twice": func(context.Context, string) (string, error) { return signalled() + " " + signalled(), nil },
	"secret": func(ctx context.Context, name string) (string, error) {
		signalled()
		return reveal.Run(ctx, name, workflow.MaxAttempts(1))
	},
	"secret-first": func(ctx context.Context, name string) (string, error) {
		text, err := reveal.Run(ctx, name, workflow.MaxAttempts(1))
		if err != nil {
			return "", err
		}
		return text + " " + signalled(), nil
	},
	"panic": func(context.Context, string) (string, error) {
		text := signalled()
		if edition != "second" {
			panic("mended in the second module")
		}
		return text + " " + signalled(), nil
	},
	"tally": func(context.Context, string) (string, error) {
		sum := 0
		workflow.OnQuery("sum", func(none) (int, error) { return sum, nil })
		for n := range workflow.Signal[int]("add") {
			if n < 0 {
				break
			}
			sum += n
		}
		return fmt.Sprint(sum), nil
	},
	"tag": func(context.Context, string) (string, error) {
		err := workflow.SetAttributes(map[string]any{"Total": 250})
		return signalled(), err
	},
}

// receive returns three messages.
func receive(ctx context.Context) (string, error) {
	var texts []string
	for range 3 {
		m, err := workflow.Inbox[string]("in").Receive(ctx)
		if err != nil {
			return "", err
		}
		texts = append(texts, m.Payload)
	}
	return strings.Join(texts, " "), nil
}
