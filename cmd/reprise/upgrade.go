package main

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"os"
	"regexp"
	"slices"
	"sync"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/reprise-engine/reprise/cmd/reprise/internal/report"
	"github.com/reprise-engine/reprise/sdk/client"
)

const defaultUpgradesAtOnce = 4

// upgrader is one use of `reprise upgrade`.
type upgrader struct {
	client  *client.Client
	options client.UpgradeOptions

	mu      sync.Mutex // guards the rest
	summary report.Upgrade
	progress
}

func upgradeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "upgrade MODULE",
		Short: "Move open runs to a module, each only if its history replays there",
		Long: "Move open runs to a module, each only if its history replays there. A blocked run resumes.\n\n" +
			"MODULE is a .wasm file, a folder that is built first, or a hash that `reprise modules` shows.\n" +
			"To go back, upgrade to the old module. New runs use a module only once it is deployed.",
	}
	var server remote
	var u upgrader
	var id, only optional
	var access deployFlags
	parallel := count{value: defaultUpgradesAtOnce, least: 1}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.BoolVar(&u.options.DryRun, "dry-run", false, "report what would happen, and move no run")
	flags.Var(&id, "id", "only the workflow with this `ID`")
	flags.Var(&only, "type", "only runs of this workflow `TYPE`")
	flags.BoolVar(&u.options.AllowChangedArgs, "allow-changed-args", false, allowChangedArgsUsage)
	flags.Var(&parallel, "parallel", "have the server replay `N` runs at once")
	access.register(cmd)

	return server.clientAction(cmd, func(ctx context.Context, c *client.Client, args []string) error {
		settings, err := access.options(args[0])
		if err != nil {
			return err
		}
		if id.given && only.given {
			return usagef("give --id or --type, not both")
		}
		u.client, u.options.DropSettings = c, access.drop
		if len(settings.AllowHTTP)+len(settings.Env)+len(settings.Secrets) > 0 {
			u.options.Settings = &settings
		}
		module, err := u.provide(ctx, args[0])
		if err != nil {
			return err
		}
		types := module.Workflows
		if only.given && !slices.Contains(types, only.value) {
			return fmt.Errorf("the module has no workflow type %q: it has %q", only.value, types)
		} else if only.given {
			types = []string{only.value}
		}
		u.summary = report.Upgrade{Module: module.Hash, DryRun: u.options.DryRun, Causes: []*report.Cause{}}
		if id.given {
			err = u.upgrade(ctx, c.Workflow(id.value))
		} else {
			err = u.upgradeAll(ctx, openRuns(ctx, c, types), int(min(parallel.value, 256)))
		}
		return u.conclude(module, server.json, err)
	})
}

var hashPrefix = regexp.MustCompile(`^[0-9a-f]{6,64}$`)

// provide makes sure that the server has the module.
func (u *upgrader) provide(ctx context.Context, name string) (client.Module, error) {
	if _, err := os.Stat(name); err == nil || !hashPrefix.MatchString(name) {
		wasm, err := loadModule(ctx, name)
		if err != nil {
			return client.Module{}, err
		}
		note("Uploading %s (the server first compiles a module that is new to it)", name)
		uploaded, err := u.client.Upload(ctx, wasm)
		if name = uploaded.Module; err != nil {
			return client.Module{}, err
		}
	}
	return findModule(ctx, u.client, name)
}

func openRuns(ctx context.Context, c *client.Client, types []string) iter.Seq2[client.Run, error] {
	return func(yield func(client.Run, error) bool) {
		for _, workflowType := range types {
			for run, err := range c.List(ctx, client.Filter{Type: workflowType, Status: client.StatusRunning}) {
				if (err != nil || run.Module != "") && !yield(run, err) {
					return
				}
			}
		}
	}
}

func (u *upgrader) upgradeAll(ctx context.Context, runs iter.Seq2[client.Run, error], parallel int) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallel)
	for run, err := range runs {
		group.Go(func() error {
			if err != nil {
				return err
			}
			return u.upgradeListed(ctx, &run)
		})
		if err != nil || ctx.Err() != nil {
			break
		}
	}
	return group.Wait()
}

// upgradeListed notes a refusal and goes on, since it concerns this run alone.
func (u *upgrader) upgradeListed(ctx context.Context, run *client.Run) error {
	err := u.upgrade(ctx, u.client.Workflow(run.WorkflowID))
	if refusedFor(err, "historical_run_command_rejected") {
		// It has continued as new during its check.
		err = u.upgrade(ctx, u.client.Workflow(run.WorkflowID))
	}
	refusal, refused := errors.AsType[*client.Error](err)
	if !refused || refusal.Reason == "unavailable" || refusal.Reason == "secret_not_found" {
		return err
	}
	u.mu.Lock()
	defer u.mu.Unlock()
	u.summary.AddRefusal(run.WorkflowID, refusal)
	return nil
}

func (u *upgrader) upgrade(ctx context.Context, w *client.Workflow) error {
	outcome, err := w.Upgrade(ctx, u.summary.Module, u.options)
	if err != nil {
		return err
	}
	u.mu.Lock()
	defer u.mu.Unlock()
	u.summary.Add(w.ID, &outcome)
	u.step("Checked")
	return nil
}

// conclude reports what has been done, even if an error stopped the rest.
func (u *upgrader) conclude(module client.Module, asJSON bool, stopped error) (err error) {
	if stopped != nil && u.done == 0 {
		return stopped
	}
	if u.summary.Sort(); asJSON {
		err = printJSON(&u.summary)
	} else {
		_, err = fmt.Print(u.summary.Text())
	}
	if len(module.DeployedFor) == 0 && !u.options.DryRun && u.summary.Upgraded > 0 {
		note("The module is not deployed. Until it is, new runs, children and runs that continue as new use another.")
	}
	switch left := u.summary.Mismatched + u.summary.Errors; {
	case stopped != nil:
		return fmt.Errorf("%w\nThe other runs were not checked. The same command goes on from here", stopped)
	case left > 0 && err == nil:
		return fmt.Errorf("%s cannot move to the module", plural(left, "run"))
	case u.summary.BlockedAgain > 0 && err == nil:
		return fmt.Errorf("the module has blocked %s again", plural(u.summary.BlockedAgain, "run"))
	}
	return err
}
