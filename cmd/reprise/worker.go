package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/reprise-engine/reprise/cmd/reprise/internal/supervisor"
)

func workerCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "worker DIR",
		Short: "Build a project's native activities, and serve them",
		Long: "Build a project's native activities, and serve them. It deploys nothing.\n\n" +
			"The worker runs in DIR, and reads its secrets from the environment. An interrupt stops it gracefully,\n" +
			"and a second one at once. If it dies, so does this command. To ship it, see `reprise build --worker`.",
	}
	var server remote
	server.register(cmd)
	return action(cmd, func(ctx context.Context, args []string) error {
		// This finds a mistake in the flags before a long build.
		if _, err := server.connect(); err != nil {
			return err
		}
		p, err := openProject(args[0])
		if err != nil {
			return err
		}
		defer p.close()
		w, err := p.worker(ctx)
		if err != nil {
			return err
		}
		c := server.config
		err = supervisor.Process{
			Command: w.command, Dir: w.dir,
			Env:    []string{"REPRISE_SERVER=" + c.Server, "REPRISE_TOKEN=" + c.Token, "REPRISE_NAMESPACE=" + c.Namespace},
			Output: func(line string) { noteStep(expandTabs(line)) },
		}.Run(ctx)
		switch {
		case err != nil:
			return fmt.Errorf("the worker failed: %w", err)
		case ctx.Err() == nil:
			return errors.New("the worker ended without being asked to")
		}
		return nil
	})
}
