// Command guest is the workflow that the matcher's tests record and replay.
package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/reprise-engine/reprise/sdk/workflow"
)

// script runs each word of its input as an activity, or sleeps if it is a duration.
func script(ctx context.Context, words []string) (string, error) {
	for _, word := range words {
		if pause, err := time.ParseDuration(word); err == nil {
			time.Sleep(pause)
			continue
		}
		fmt.Println("running", word)
		noise := fmt.Sprint(time.Now().UnixMicro(), rand.Int64())
		if _, err := workflow.RemoteActivity[string, any](word).Run(ctx, noise); err != nil {
			return "", err
		}
	}
	return "done", nil
}

func init() { workflow.Register("script", script) }

func main() {}
