// Command revised is a second version of the workflows "script" and "rounds".
package main

import (
	"context"

	"github.com/reprise-engine/reprise/sdk/workflow"
)

type none = struct{}

var round = workflow.Activity("round", func(context.Context, int) (none, error) { return none{}, nil })

func init() {
	workflow.Register("script", func(_ context.Context, script string) (string, error) { return "revised " + script, nil })
	workflow.Register("rounds", func(ctx context.Context, _ none) ([]string, error) {
		effect, err := workflow.SideEffect(func() string { return "revised" })
		trace := []string{effect}
		for n := 0; n < 3 && err == nil; n++ {
			if workflow.Patched("fix") {
				trace = append(trace, "patched")
			} else {
				trace = append(trace, "unpatched")
			}
			_, err = round.Run(ctx, n, workflow.MaxAttempts(1))
		}
		return trace, err
	})
}

func main() {}
