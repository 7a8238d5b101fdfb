package main

import (
	"context"

	"github.com/reprise-engine/reprise/sdk/workflow"
)

func init() { workflow.Register("tally", tally) }

type total struct{ Count, Sum int }

// tally adds up the numbers that it is signalled. The sum shows a repeat that makes up for a loss.
func tally(context.Context, struct{}) (any, error) {
	var t total
	workflow.OnQuery("total", func(struct{}) (total, error) { return t, nil })
	for {
		n := <-workflow.Signal[int]("add")
		t = total{t.Count + 1, t.Sum + n}
	}
}
