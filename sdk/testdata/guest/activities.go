package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/reprise-engine/reprise/sdk/activity"
	"github.com/reprise-engine/reprise/sdk/activity/activityhttp"
	"github.com/reprise-engine/reprise/sdk/workflow"
)

var (
	echo   = workflow.Activity("echo", func(_ context.Context, p payload) (payload, error) { return p, nil })
	client = activityhttp.Client()
)

func init() {
	workflow.Activity("fail", fail)
	workflow.Activity("about", about)
	workflow.Activity("fetch", fetch)
	workflow.Activity("linger", linger)
	workflow.Activity("release", func(context.Context, struct{}) ([]string, error) {
		close(release)
		return <-lingered, nil
	})
}

func fail(ctx context.Context, how string) (any, error) {
	switch how {
	case "plain":
		return nil, errors.New("plain")
	case "wrapped":
		return nil, fmt.Errorf("outer: %w", &workflow.Error{Type: "t", Message: "inner", NonRetryable: true, Details: []byte(`{"a":1}`)})
	case "bad details":
		return nil, &workflow.Error{Type: "t", Message: "inner", Details: []byte(`{`)}
	case "own cancel":
		return nil, context.Canceled
	case "wait":
		<-ctx.Done()
		return nil, ctx.Err()
	case "sleep":
		return nil, workflow.Sleep(ctx, time.Second)
	}
	panic("boom")
}

func about(ctx context.Context, _ struct{}) ([]any, error) {
	var progress int
	found, err := activity.LastHeartbeat(ctx, &progress)
	secret, secretErr := activity.Secret(ctx, "token")
	err = errors.Join(err, secretErr, activity.Heartbeat(ctx, progress+1))
	return []any{activity.Key(ctx), activity.Attempt(ctx), activity.Env(ctx, "A"), secret, found}, err
}

// fetch posts to all the URLs at once, and logs each piece of a body as it comes.
func fetch(ctx context.Context, urls []string) ([]string, error) {
	bodies, errs := make([]string, len(urls)), make([]error, len(urls))
	var wg sync.WaitGroup
	for i, url := range urls {
		wg.Go(func() {
			req, _ := http.NewRequestWithContext(ctx, http.MethodPost, url, strings.NewReader("ping"))
			req.Header.Set("X-Key", "k")
			resp, err := client.Do(req)
			if errs[i] = err; err != nil {
				return
			}
			defer func() { _ = resp.Body.Close() }()
			var body strings.Builder
			_, errs[i] = io.CopyBuffer(logWriter{&body}, resp.Body, make([]byte, 3))
			bodies[i] = resp.Status + " " + resp.Header.Get("X-Reply") + " " + body.String()
		})
	}
	wg.Wait()
	return bodies, errors.Join(errs...)
}

type logWriter struct{ io.Writer }

func (w logWriter) Write(p []byte) (int, error) {
	workflow.Logger().Info(string(p))
	return w.Writer.Write(p)
}

var release, lingered = make(chan struct{}), make(chan []string)

// linger leaves a goroutine behind that acts during the attempt of "release".
func linger(ctx context.Context, _ struct{}) (string, error) {
	resp, err := client.Get("http://a.test/") //nolint:bodyclose // The body is to outlive its attempt.
	if err != nil {
		return "", err
	}
	go func() {
		<-release
		ctx := context.WithoutCancel(ctx)
		_, secretErr := activity.Secret(ctx, "token")
		_, readErr := resp.Body.Read(make([]byte, 1))
		_ = resp.Body.Close()
		req, _ := http.NewRequestWithContext(ctx, http.MethodGet, "http://a.test/", nil)
		_, httpErr := client.Do(req) //nolint:bodyclose // The request must fail.
		report := []string{activity.Key(ctx)}
		for _, err := range []error{activity.Heartbeat(ctx, 1), secretErr, readErr, httpErr} {
			report = append(report, fmt.Sprint(errors.Is(err, context.Canceled)))
		}
		lingered <- report
	}()
	return "first", nil
}
