package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/reprise-engine/reprise/sdk/activity"
	"github.com/reprise-engine/reprise/sdk/activity/activityhttp"
	"github.com/reprise-engine/reprise/sdk/workflow"
)

var (
	outside = workflow.RemoteActivity[value, value]("outside")
	echo    = workflow.Activity("echo", func(_ context.Context, v value) (value, error) { return v, nil })
	flaky   = workflow.Activity("flaky", func(ctx context.Context, n int) (int, error) {
		if attempt := activity.Attempt(ctx); attempt < n {
			return 0, &workflow.Error{Type: "flaky", Message: fmt.Sprint("attempt ", attempt)}
		}
		return activity.Attempt(ctx), nil
	})
	reach = workflow.Activity("reach", post)
	stall = workflow.Activity("stall", func(ctx context.Context, _ none) (none, error) {
		if err := activity.Emit(ctx, "out", "stalling"); err != nil {
			return none{}, err
		}
		select {
		case <-time.After(time.Hour):
		case <-ctx.Done():
		}
		return none{}, ctx.Err()
	})
)

type reached struct {
	Status int    `json:"status"`
	Body   string `json:"body"`
	Env    string `json:"env"`
	Secret string `json:"secret"`
}

func post(ctx context.Context, url string) (reached, error) {
	secret, err := activity.Secret(ctx, "key")
	request, requestErr := http.NewRequestWithContext(ctx, http.MethodPost, url, strings.NewReader("ping"))
	if err := errors.Join(err, requestErr, activity.Heartbeat(ctx, nil), activity.Emit(ctx, "out", "chunk")); err != nil {
		return reached{}, err
	}
	request.Header.Set("X-Key", activity.Key(ctx))
	response, err := activityhttp.Client().Do(request)
	if err != nil {
		return reached{}, err
	}
	body, err := io.ReadAll(response.Body)
	return reached{response.StatusCode, string(body), activity.Env(ctx, "GREETING"), secret}, errors.Join(err, response.Body.Close())
}
