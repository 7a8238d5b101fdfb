package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/reprise-engine/reprise/sdk/activity"
	"github.com/reprise-engine/reprise/sdk/activity/activityhttp"
	"github.com/reprise-engine/reprise/sdk/workflow"
)

const (
	actionPrefix = "ACTION: "
	instructions = "You are a helpful assistant. To do something for the user, reply with nothing but '" +
		actionPrefix + "' and what you want to do. The user will be asked to approve it."
)

var model = workflow.Activity("model", callModel)

type chatRequest struct {
	Model    string `json:"model"`
	Messages []Turn `json:"messages"`
	Stream   bool   `json:"stream"`
}

// callModel returns the model's reply, and emits its pieces as they come.
func callModel(ctx context.Context, transcript []Turn) (string, error) {
	client, url := activityhttp.Client(), activity.Env(ctx, "MODEL_URL")
	if url == "" {
		client = &http.Client{Transport: standIn{}}
	}
	body, err := json.Marshal(chatRequest{activity.Env(ctx, "MODEL"), append([]Turn{{"system", instructions}}, transcript...), true})
	if err != nil {
		return "", err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, strings.TrimSuffix(url, "/")+"/chat/completions", bytes.NewReader(body))
	if err != nil {
		return "", err
	}
	req.Header.Set("Content-Type", "application/json")
	// A local server needs no key, and one that does will say so.
	if key, err := activity.Secret(ctx, "MODEL_KEY"); err == nil {
		req.Header.Set("Authorization", "Bearer "+key)
	}
	resp, err := client.Do(req)
	if err != nil {
		return "", err
	}
	defer func() { _ = resp.Body.Close() }()
	if resp.StatusCode != http.StatusOK {
		why, _ := io.ReadAll(io.LimitReader(resp.Body, 1000))
		return "", &workflow.Error{
			Type: "model", Message: fmt.Sprintf("the model answered %s: %s", resp.Status, why),
			NonRetryable: resp.StatusCode < 500 && resp.StatusCode != http.StatusTooManyRequests,
		}
	}
	return relay(ctx, resp.Body)
}

// relay reads the server-sent events of a chat completion.
func relay(ctx context.Context, events io.Reader) (string, error) {
	var reply strings.Builder
	lines := bufio.NewScanner(events)
	for lines.Scan() {
		data, ok := strings.CutPrefix(lines.Text(), "data:")
		if !ok {
			continue
		}
		if strings.TrimSpace(data) == "[DONE]" {
			return reply.String(), nil
		}
		var event struct{ Choices []struct{ Delta Turn } }
		if err := json.Unmarshal([]byte(data), &event); err != nil {
			return "", err
		}
		if len(event.Choices) > 0 && event.Choices[0].Delta.Content != "" {
			piece := event.Choices[0].Delta.Content
			reply.WriteString(piece)
			if err := activity.Emit(ctx, "reply", piece); err != nil {
				return "", err
			}
		}
	}
	return "", errors.Join(errors.New("the model's reply was cut short"), lines.Err())
}
