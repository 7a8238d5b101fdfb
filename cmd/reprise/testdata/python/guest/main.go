// Guest is the sandboxed side of the Python SDK's tests.
package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/reprise-engine/reprise/sdk/workflow"
)

// sample has the values that a trip through float64 or through text would damage.
type sample struct {
	Number int64          `json:"number"`
	Data   workflow.Bytes `json:"data"`
	Text   string         `json:"text"`
}

var (
	stampActivity = workflow.RemoteActivity[sample, sample]("stamp")
	stampChild    = workflow.Remote[sample, sample]("stamper")
	refuse        = workflow.RemoteActivity[string, any]("refuse")
	onPython      = workflow.Queue("python")
)

func init() {
	workflow.Register("go-stamper", stamp)
	workflow.Register("go-caller", callPython)
	workflow.Register("go-catcher", catch)
	workflow.Register("go-failer", func(_ context.Context, message string) (any, error) {
		return nil, &workflow.Error{Type: "OutOfStock", Message: message}
	})
}

func main() {}

// stamp changes each field, so that a value which was only handed on cannot pass.
func stamp(_ context.Context, s sample) (sample, error) {
	return sample{Number: s.Number - 1, Data: append(s.Data, 0xfe), Text: s.Text + "🐹"}, nil
}

func callPython(ctx context.Context, s sample) (sample, error) {
	s, _ = stamp(ctx, s)
	s, err := stampActivity.Run(ctx, s, onPython)
	if err != nil {
		return s, err
	}
	return stampChild.Run(ctx, s, onPython)
}

func catch(ctx context.Context, message string) (string, error) {
	_, err := refuse.Run(ctx, message, onPython, workflow.MaxAttempts(3))
	var failure *workflow.Error
	if !errors.As(err, &failure) {
		return "", fmt.Errorf("want the activity's failure, got: %w", err)
	}
	return failure.Type + ": " + failure.Message, nil
}
