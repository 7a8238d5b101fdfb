// Command relay is the workflow of that name in ../guest, with a native activity that also emits its token.
package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/reprise-engine/reprise/sdk/activity"
	"github.com/reprise-engine/reprise/sdk/worker"
	"github.com/reprise-engine/reprise/sdk/workflow"
)

var take = workflow.NativeActivity("take", func(ctx context.Context, url string) (string, error) {
	resp, err := http.Get(url)
	if err != nil {
		return "", err
	}
	defer func() { _ = resp.Body.Close() }()
	token, err := io.ReadAll(resp.Body)
	if err != nil {
		return "", err
	}
	return string(token), activity.Emit(ctx, "tokens", string(token))
})

func init() { workflow.Register("relay", relay) }

func main() { worker.Main() }

func relay(ctx context.Context, url string) (tokens []string, _ error) {
	for {
		time.Sleep(time.Millisecond)
		token, err := take.Run(ctx, fmt.Sprint(url, "/", len(tokens)))
		tokens = append(tokens, token)
		if err != nil || strings.HasPrefix(token, "last") {
			return tokens, err
		}
	}
}
