package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/reprise-engine/reprise/sdk/client"
)

// orStartFlags let a signal or a message start its workflow.
type orStartFlags struct{ workflowType, input optional }

func (f *orStartFlags) register(cmd *cobra.Command) {
	cmd.Flags().Var(&f.workflowType, "or-start", "if the ID has no open run, start one of this `TYPE` in the same change")
	cmd.Flags().Var(&f.input, "start-input", "the argument of that run: `JSON`, @FILE or -")
}

func (f *orStartFlags) options(ctx context.Context) ([]client.Option, error) {
	switch {
	case f.input.given && !f.workflowType.given:
		return nil, usagef("--start-input needs --or-start")
	case f.input.given:
		input, err := readJSON(ctx, "--start-input", f.input.value)
		return []client.Option{client.OrStart(f.workflowType.value, input)}, err
	case f.workflowType.given:
		return []client.Option{client.OrStart(f.workflowType.value, nil)}, nil
	}
	return nil, nil
}
