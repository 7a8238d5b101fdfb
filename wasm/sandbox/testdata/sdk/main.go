// Command sdk is a guest as users write one: three activities in a row.
package main

import (
	"context"

	"github.com/reprise-engine/reprise/sdk/workflow"
)

var echo = workflow.Activity("echo", func(_ context.Context, in string) (string, error) { return in, nil })

func init() { workflow.Register("steps", steps) }
func main() {}

func steps(ctx context.Context, in string) (out string, err error) {
	if in == "panic" {
		panic("boom")
	}
	for range 3 {
		if in, err = echo.Run(ctx, in); err != nil {
			return "", err
		}
	}
	return in, nil
}
