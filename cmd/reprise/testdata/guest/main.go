// The one module that the end-to-end tests share, since each costs seconds to compile.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/reprise-engine/reprise/sdk/activity"
	"github.com/reprise-engine/reprise/sdk/activity/activityhttp"
	"github.com/reprise-engine/reprise/sdk/workflow"
)

func init() {
	workflow.Register("echo", func(_ context.Context, in json.RawMessage) (json.RawMessage, error) { return in, nil })
	workflow.Register("await", func(context.Context, any) (string, error) { return <-workflow.Signal[string]("go"), nil })
	workflow.Register("panic", func(_ context.Context, text string) (any, error) { panic(text) })
	workflow.Register("fail", func(_ context.Context, text string) (any, error) {
		fmt.Println(text)
		return nil, errors.New(text)
	})
	workflow.Register("retry", func(ctx context.Context, text string) (any, error) {
		return refuse.Run(ctx, text, workflow.Backoff(time.Hour, time.Hour))
	})
	workflow.Register("settings", func(ctx context.Context, name string) (string, error) { return settings.Run(ctx, name) })
	workflow.Register("deadlock", func(context.Context, any) (any, error) { select {} })
	workflow.Register("fetch", fetch)
	workflow.Register("relay", relay)
}

func main() {}

var refuse = workflow.Activity("refuse", func(_ context.Context, text string) (any, error) { return nil, errors.New(text) })

var settings = workflow.Activity("settings", func(ctx context.Context, name string) (string, error) {
	secret, err := activity.Secret(ctx, name)
	return activity.Env(ctx, "GREETING") + " " + secret, err
})

var get = workflow.Activity("get", func(ctx context.Context, url string) (string, error) {
	resp, err := activityhttp.Client().Get(url)
	if err != nil {
		return "", err
	}
	defer func() { _ = resp.Body.Close() }()
	body, err := io.ReadAll(resp.Body)
	return string(body), err
})

// fetch gets each URL in turn.
func fetch(ctx context.Context, urls []string) (bodies []string, err error) {
	for _, url := range urls {
		body, err := get.Run(ctx, url)
		if err != nil {
			return nil, err
		}
		bodies = append(bodies, body)
	}
	return bodies, nil
}

// relay sleeps and gets url/0, then url/1 and so on, until a body says that it is the last.
func relay(ctx context.Context, url string) (bodies []string, err error) {
	for {
		time.Sleep(20*time.Millisecond + rand.N(300*time.Millisecond))
		body, err := get.Run(ctx, fmt.Sprintf("%s/%d", url, len(bodies)))
		if bodies = append(bodies, body); err != nil || strings.HasPrefix(body, "last") {
			return bodies, err
		}
	}
}
