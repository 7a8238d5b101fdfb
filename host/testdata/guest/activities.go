package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	neturl "net/url"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/reprise-engine/reprise/sdk/activity"
	"github.com/reprise-engine/reprise/sdk/activity/activityhttp"
	"github.com/reprise-engine/reprise/sdk/workflow"
)

// errand tells the activity "errand" what to do, and the workflow how to run it.
type errand struct {
	// Do is what each attempt does, the last one standing for all later attempts.
	Do                                       []string
	URL                                      string
	MaxAttempts                              int
	BackoffMS, AttemptMS, TotalMS, SilenceMS int
}

type report struct {
	Attempt       int
	Key, Text     string
	LastHeartbeat int
}

var runErrand = workflow.Activity("errand", func(ctx context.Context, e errand) (r report, err error) {
	r = report{Attempt: activity.Attempt(ctx), Key: activity.Key(ctx)}
	if _, err := activity.LastHeartbeat(ctx, &r.LastHeartbeat); err != nil {
		return r, err
	}
	r.Text, err = do(ctx, e.Do[min(r.Attempt, len(e.Do))-1], e.URL)
	return r, err
})

// remembered outlives an attempt, in an instance that is used again.
var remembered string

func do(ctx context.Context, what, url string) (string, error) {
	switch what {
	case "fail":
		return "", errors.New(activity.Key(ctx))
	case "decline":
		return "", &workflow.Error{Type: "declined", Message: "no funds", NonRetryable: true, Details: []byte(`{"code":51}`)}
	case "beat":
		return what, activity.Heartbeat(ctx, 42)
	case "beat-then-hang":
		if err := activity.Heartbeat(ctx, 42); err != nil {
			return "", err
		}
		select {}
	case "beat-then-get":
		if err := activity.Heartbeat(ctx, 42); err != nil {
			return "", err
		}
		return get(ctx, url)
	case "get":
		return get(ctx, url)
	case "get-regardless":
		return get(context.WithoutCancel(ctx), url)
	case "long":
		return strings.Repeat("x", 20_000), nil
	case "getenv":
		return os.Getenv("REGION"), nil
	case "secret":
		return activity.Secret(ctx, "token")
	case "remember":
		var err error
		remembered, err = activity.Secret(ctx, "token")
		return "", err
	case "recall":
		details, _ := json.Marshal(remembered)
		message := fmt.Sprintf("%s ?key=%s /%s", remembered, neturl.QueryEscape(remembered), neturl.PathEscape(remembered))
		return "", &workflow.Error{Message: message, Details: details, NonRetryable: true}
	case "leak":
		token, _ := activity.Secret(ctx, "token")
		log.Print("using ", token)
		return "", fmt.Errorf("%s was refused", token)
	default:
		return misbehave(what), nil
	}
}

func get(ctx context.Context, url string) (string, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return "", err
	}
	response, err := activityhttp.Client().Do(request)
	if err != nil {
		return "", err
	}
	body, err := io.ReadAll(response.Body)
	return string(body), errors.Join(err, response.Body.Close())
}

func init() {
	workflow.Register("crowd", func(ctx context.Context, e errand) (none, error) {
		var group sync.WaitGroup
		for range 100 {
			group.Go(func() { _, _ = runErrand.Run(ctx, e) })
		}
		group.Wait()
		return none{}, nil
	})
	workflow.Register("errand", func(ctx context.Context, e errand) (report, error) {
		ctx, stop := context.WithCancel(ctx)
		defer stop()
		go func() {
			<-workflow.Signal[none]("stop")
			stop()
		}()
		ms := func(n int) time.Duration { return time.Duration(n) * time.Millisecond }
		backoff := ms(max(e.BackoffMS, 1))
		return runErrand.Run(ctx, e, workflow.MaxAttempts(e.MaxAttempts), workflow.Backoff(backoff, backoff),
			workflow.AttemptTimeout(ms(e.AttemptMS)), workflow.TotalTimeout(ms(e.TotalMS)), workflow.HeartbeatTimeout(ms(e.SilenceMS)))
	})
}
