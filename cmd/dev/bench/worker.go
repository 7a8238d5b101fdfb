package main

import (
	"context"

	"github.com/reprise-engine/reprise/sdk/worker"
)

// onWorker runs the form of a workflow whose activities are remote.
type onWorker struct{ engine }

func (e onWorker) run(ctx context.Context, workflow string, input, output any) error {
	return e.engine.run(ctx, workflow+"-remote", input, output)
}

// withWorker gives a host a Go worker, in this process as Temporal's is.
func withWorker(open opener) opener {
	return func(ctx context.Context, s *site) (contender, error) {
		c, err := open(ctx, s)
		if err != nil {
			return c, err
		}
		w := worker.New(worker.Config{Server: c.engine.(*repriseEngine).address, Queue: "bench", Concurrency: manyClients, Logger: warnings})
		worker.Activity(w, "remote-step", addMark)
		ctx, stop := context.WithCancel(ctx)
		ended := make(chan error, 1)
		go func() { ended <- w.Run(ctx) }()
		s.atEnd(func() error {
			stop()
			return <-ended
		})
		c.engine = onWorker{c.engine}
		return c, nil
	}
}
