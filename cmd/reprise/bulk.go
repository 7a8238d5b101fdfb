package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/sync/errgroup"

	"github.com/reprise-engine/reprise/sdk/client"
)

// bulk is one use of a command that acts on a workflow, or on each run that matches a filter.
type bulk struct {
	// status is the only one that the command can act on, and verb what it has done to a run.
	status, verb string

	client    *client.Client
	filter    client.Filter
	limit     count
	confirmed bool

	mu sync.Mutex // guards the rest
	progress
	tally struct {
		Matched int `json:"matched"`
		Done    int `json:"done"`
		// Skipped runs had moved on since they were counted, or were not their workflow's last.
		Skipped int `json:"skipped"`
		Refused int `json:"refused"`
	}
}

const bulkAtOnce = 8

// action is workflowAction for a command whose usage begins with [ID]. Given a filter, do gets no workflow, and calls each.
func (b *bulk) action(cmd *cobra.Command, do func(context.Context, *client.Workflow, []string) error) *cobra.Command {
	var run runFlag
	run.register(cmd)
	choice := pflag.NewFlagSet("", pflag.ContinueOnError)
	registerFilterFlags(choice, &b.filter, &b.limit)
	all := choice.Bool("all", false, "in place of an ID: every run that the command can act on")
	cmd.Flags().AddFlagSet(choice)
	cmd.Flags().BoolVar(&b.confirmed, "yes", false, "act on the runs that match; without it they are only counted")

	many := false
	new(remote).clientAction(cmd, func(ctx context.Context, c *client.Client, args []string) error {
		if b.client = c; many {
			return do(ctx, nil, args)
		}
		w, err := run.of(c.Workflow(args[0]))
		if err != nil {
			return err
		}
		return do(ctx, w, args[1:])
	})
	cmd.Args = func(cmd *cobra.Command, args []string) (err error) {
		// An unset variable in a script must not widen the filter.
		choice.VisitAll(func(f *pflag.Flag) {
			if f.Changed && ((f.Value.Type() == "string" && strings.TrimSpace(f.Value.String()) == "") || (f.Name == "limit" && b.limit.value == 0)) {
				err = fmt.Errorf("--%s is blank or zero", f.Name)
			}
		})
		names := strings.Fields(strings.NewReplacer("[", "", "]", "").Replace(cmd.Use))[1:]
		if many = *all || b.filter != (client.Filter{}) || b.limit.value > 0; many {
			if names = names[1:]; len(args) > len(names) || run.given {
				return errors.New("name either a workflow's ID, or many runs with a filter or --all")
			}
		}
		return cmp.Or(err, checkArgs(cmd, names, args))
	}
	return cmd
}

// each counts the runs before it acts on any, so that none which starts meanwhile is among them.
func (b *bulk) each(ctx context.Context, act func(context.Context, *client.Workflow) error) error {
	matches, err := b.match(ctx)
	if err != nil {
		return err
	}
	b.tally.Matched = len(matches)
	if note("Found %s", plural(len(matches), b.status+" run")); !b.confirmed && len(matches) > 0 {
		return errors.New("nothing was changed: add --yes to go ahead")
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(bulkAtOnce)
	for i := 0; i < len(matches) && ctx.Err() == nil; i++ {
		group.Go(func() error { return b.count(matches[i], b.follow(ctx, matches[i], act)) })
	}
	interrupted := ctx.Err() // Wait ends the context.
	err = cmp.Or(group.Wait(), interrupted)
	note("%s %d of %s", b.verb, b.tally.Done, plural(len(matches), "run"))
	if err == nil && b.tally.Refused > 0 {
		err = fmt.Errorf("the server refused %s", plural(b.tally.Refused, "run"))
	}
	return cmp.Or(err, printJSON(b.tally))
}

func (b *bulk) match(ctx context.Context) (matches []*client.Workflow, _ error) {
	b.filter.Status = cmp.Or(b.filter.Status, b.status)
	var counted progress
	for run, err := range listRuns(ctx, b.client, b.filter, 0) {
		if err != nil {
			return nil, err
		}
		if run.Status == b.status || (b.status == client.StatusRunning && !run.IsTerminal) {
			matches = append(matches, b.client.Workflow(run.WorkflowID).Run(run.RunID))
			if counted.step("Counted"); int64(len(matches)) == b.limit.value {
				break
			}
		}
	}
	return matches, nil
}

// follow acts on the run, or on the one that it has continued as since it was counted.
func (b *bulk) follow(ctx context.Context, w *client.Workflow, act func(context.Context, *client.Workflow) error) error {
	for {
		err := act(ctx, w)
		if !refusedFor(err, "historical_run_command_rejected") || b.status != client.StatusRunning {
			return err
		}
		d, describeErr := w.Describe(ctx)
		if describeErr != nil || d.ContinuedToRunID == "" {
			return cmp.Or(describeErr, err)
		}
		w = w.Run(d.ContinuedToRunID)
	}
}

var movedOn = []string{"run_not_active", "run_not_failed", "source_run_not_current", "historical_run_command_rejected", "instance_not_found", "run_not_found"}

// count notes a refusal that concerns one run, and returns any other error.
func (b *bulk) count(w *client.Workflow, err error) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch refusal, refused := errors.AsType[*client.Error](err); {
	case err == nil:
		b.tally.Done++
		b.step(b.verb)
	case !refused || slices.Contains([]string{"unavailable", "unauthorized", "forbidden", "validation_failed"}, refusal.Reason):
		return err
	case slices.Contains(movedOn, refusal.Reason):
		b.tally.Skipped++
	default:
		b.tally.Refused++
		note("%s: %s", w.ID, refusal.Message)
	}
	return nil
}
