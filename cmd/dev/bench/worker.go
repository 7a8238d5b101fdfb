package main

import (
	"context"

	"github.com/reprise-engine/reprise/cmd/dev/harness"
)

// onWorker runs the form of a workflow whose activities are native.
type onWorker struct{ *repriseEngine }

func (e onWorker) run(ctx context.Context, workflow string, input, output any) error {
	return e.repriseEngine.run(ctx, workflow+"-native", input, output)
}

// withWorker gives a host the Go guest's worker, as a process of its own with its default settings.
func withWorker(open opener) opener {
	return func(ctx context.Context, s *site) (contender, error) {
		c, err := open(ctx, s)
		if err != nil {
			return c, err
		}
		program, err := s.buildProgram(ctx, "guest")
		if err != nil {
			return c, err
		}
		host, cmd := c.engine.(*repriseEngine), harness.Command(context.WithoutCancel(ctx), program)
		cmd.Env = append(cmd.Env, "REPRISE_SERVER="+host.address)
		worker, err := harness.Start(cmd)
		if err != nil {
			return c, err
		}
		s.atEnd(worker.Stop)
		c.engine, c.worker = onWorker{host}, cmd.Process.Pid
		return c, nil
	}
}
