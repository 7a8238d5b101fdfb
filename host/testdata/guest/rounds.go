package main

import (
	"context"
	"errors"

	"github.com/reprise-engine/reprise/sdk/workflow"
)

var round = workflow.Activity("round", func(_ context.Context, n int) (none, error) {
	if n == 1 {
		return none{}, errors.New("the second round needs the revised module")
	}
	return none{}, nil
})

func init() {
	workflow.Register("rounds", func(ctx context.Context, _ none) (_ none, err error) {
		_, err = workflow.SideEffect(func() string { return "original" })
		for n := 0; n < 3 && err == nil; n++ {
			_, err = round.Run(ctx, n, workflow.MaxAttempts(1))
		}
		return none{}, err
	})
}
