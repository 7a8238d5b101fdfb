package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/reprise-engine/reprise/cmd/reprise/internal/hosting"
	"github.com/reprise-engine/reprise/sdk/client"
	"github.com/reprise-engine/reprise/wasm/abi"
)

// runGrace is short so that Ctrl-C is prompt. An attempt that it cuts off is made again on resuming.
const runGrace = 200 * time.Millisecond

// localRun is one use of `reprise run`.
type localRun struct {
	settings hosting.Settings
	id       optional
	// workflowType is empty until it is known.
	workflowType string
	args         client.Args
	// worker is nil unless the project's is needed.
	worker *builtWorker
}

func runCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run MODULE [TYPE]",
		Short: "Run one workflow on a host of its own, and print its result",
		Long: "Run one workflow on a host of its own, and print its result.\n\n" +
			"MODULE is a .wasm file, or a folder that is built first. TYPE may be left out if the module has\n" +
			"one workflow. With the same --id and --data, it resumes an open run or prints a closed run's result.\n" +
			"It deploys MODULE into the data folder, and so refuses one that a server is using.\n" +
			"If the module has native activities, it also builds the project's worker and keeps it running.",
	}
	r := localRun{settings: hosting.Settings{Grace: runGrace, TrustModules: true}}
	var input inputFlags
	var access deployFlags
	cmd.Flags().SortFlags = false
	cmd.Flags().Var(&r.id, "id", "the workflow's `ID`; a new one by default")
	input.register(cmd)
	access.register(cmd)
	cmd.Flags().Bool("json", false, "print nothing but JSON on standard output, as run always does")
	registerStoreFlag(cmd.Flags(), &r.settings)
	registerHostFlags(cmd.Flags(), &r.settings)

	return action(cmd, func(ctx context.Context, args []string) error {
		if r.settings.Lease == 0 {
			return errNoLease
		}
		options, err := access.options(args[0])
		if err != nil {
			return err
		}
		if r.args, err = input.read(ctx); err != nil {
			return err
		}
		p, err := openProject(args[0])
		if err != nil {
			return err
		}
		defer p.close()
		wasm, err := p.module(ctx)
		if err != nil {
			return err
		}
		// This comes after the build, so that a server has little time to start unseen.
		if err := refuseIfServed(r.settings.Data, args[0]); err != nil {
			return err
		}
		if len(args) > 1 {
			r.workflowType = args[1]
		}
		if !r.id.given {
			r.id.value = time.Now().UTC().Format("20060102-150405-") + strings.ToLower(rand.Text()[:8])
		}
		r.settings.Logger = slog.New(&progressLog{out: os.Stderr, workflowID: r.id.value})
		if err := resolveURLs(r.settings.Logger, &r.settings.Store); err != nil {
			return err
		}
		return hosting.InProcess(ctx, r.settings, func(h *hosting.Host, c *client.Client) error {
			if err := r.prepareWorker(ctx, h, p, wasm); err != nil {
				return err
			}
			deployment, err := c.Deploy(ctx, wasm, options)
			if refusedFor(err, "secret_not_found") {
				return fmt.Errorf("%w, giving it --data %s", err, shellWord(r.settings.Data))
			} else if err != nil {
				return err
			}
			noteSettings(deployment)
			return r.run(ctx, h, c, deployment)
		})
	})
}

// prepareWorker comes before the deploy, so that code which cannot run replaces none that can.
func (r *localRun) prepareWorker(ctx context.Context, h *hosting.Host, p *project, wasm []byte) error {
	native, err := h.NativeActivities(ctx, wasm)
	switch {
	case err != nil || len(native) == 0:
	case p.isFolder():
		r.worker, err = p.worker(ctx)
	case r.settings.Store != "":
		note("The native activities (%s) wait for a worker on one of the store's servers.", strings.Join(native, ", "))
	default:
		err = fmt.Errorf("%s has native activities (%s), whose code is not in a module, so nobody would serve them: "+
			"name the project's folder, or use `reprise serve` with `reprise worker DIR`", p.path, strings.Join(native, ", "))
	}
	return err
}

func refuseIfServed(data, module string) error {
	if served, err := hosting.IsServed(data); !served {
		return err
	}
	return fmt.Errorf("a server is using the data folder %s, and run would replace its deployment: "+
		"give another --data, or use that server with `reprise deploy %s` and `reprise start TYPE --wait`", shellWord(data), shellWord(module))
}

func (r *localRun) run(ctx context.Context, h *hosting.Host, c *client.Client, d client.Deployment) error {
	w := c.Workflow(r.id.value)
	earlier, err := w.Describe(ctx)
	if err != nil && !refusedFor(err, "instance_not_found") {
		return err
	}
	if err := r.chooseType(d, earlier); err != nil {
		return err
	}
	if earlier != nil {
		r.explainResuming(d, earlier)
		if w = w.Run(earlier.RunID); earlier.IsTerminal {
			return printResult(ctx, w)
		}
	}

	working, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	stopWork, err := r.startWork(ctx, h, d, stop)
	if err != nil {
		return err
	}
	defer stopWork()
	if earlier == nil {
		note("Running %s with the ID %s", r.workflowType, r.id.value)
		w, err = c.Start(working, r.workflowType, r.args, client.ID(r.id.value), client.UseExisting())
	}
	if err == nil {
		var watching sync.WaitGroup
		watching.Go(func() { r.warnOfMissingWorker(working, w) })
		defer watching.Wait()
		defer stop(nil)
		err = printResult(working, w)
	}
	if err != nil && h.Err() != nil {
		return h.Err()
	}
	if err != nil && ctx.Err() == nil && working.Err() != nil {
		return context.Cause(working)
	}
	if err != nil && ctx.Err() != nil {
		return fmt.Errorf("interrupted: to resume, give the same command with --id %s --data %s", shellWord(r.id.value), shellWord(r.settings.Data))
	}
	return err
}

// startWork starts the host, and the worker if there is one. If either ends by itself, it calls failed.
func (r *localRun) startWork(ctx context.Context, h *hosting.Host, d client.Deployment, failed func(error)) (stop func(), _ error) {
	hostEnded := func() { failed(h.Err()) }
	if r.worker == nil {
		return h.Start(hostEnded), nil
	}
	values, err := workerValues(ctx, h, d)
	if err != nil {
		return nil, err
	}
	port, err := h.OpenWorkerPort()
	if err != nil {
		return nil, err
	}
	stopHost, stopWorker := h.Start(hostEnded), r.worker.supervise(port, values, runGrace, failed)
	return func() {
		stopWorker() // It needs the host, to hand its attempts back.
		stopHost()
		_ = port.Close() // Nothing depends on it any more.
	}, nil
}

// warnOfMissingWorker says so, once, if the run comes to wait for a worker that is not there.
func (r *localRun) warnOfMissingWorker(ctx context.Context, w *client.Workflow) {
	// The project's own worker may be starting, and its supervisor speaks for it.
	missing := func(wait client.Wait) bool {
		return wait.Unpolled && (r.worker == nil || wait.Queue != abi.NativeQueue)
	}
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(2 * time.Second):
		}
		d, err := w.Describe(ctx)
		if err != nil {
			continue
		}
		if i := slices.IndexFunc(d.WaitingOn, missing); i >= 0 {
			note("The run is waiting: %s. Other workers than the project's connect to `reprise serve` or `reprise dev`.", d.WaitingOn[i].Warning)
			return
		}
	}
}

func refusedFor(err error, reason string) bool {
	refusal, ok := errors.AsType[*client.Error](err)
	return ok && refusal.Reason == reason
}

// chooseType settles the workflow type. earlier is the run that has the ID already, or nil.
func (r *localRun) chooseType(d client.Deployment, earlier *client.Description) error {
	types := strings.Join(d.Workflows, ", ")
	switch {
	case len(d.Workflows) == 0:
		return errors.New("the module has no workflows: register one, in Go with workflow.Register")
	case r.workflowType != "":
		// The data folder may know the type from another module, which is not what was asked for.
		if !slices.Contains(d.Workflows, r.workflowType) {
			return fmt.Errorf("the module has no workflow type %q: name one of %s", r.workflowType, types)
		}
	case len(d.Workflows) == 1:
		r.workflowType = d.Workflows[0]
	case earlier != nil && slices.Contains(d.Workflows, earlier.Type):
		r.workflowType = earlier.Type
	default:
		return usagef("the module has several workflows: after MODULE, name one of %s", types)
	}
	if earlier != nil && earlier.Type != r.workflowType {
		return fmt.Errorf("the ID %q belongs to a run of %s, not of %s: give another --id", r.id.value, earlier.Type, r.workflowType)
	}
	return nil
}

func (r *localRun) explainResuming(d client.Deployment, earlier *client.Description) {
	if earlier.IsTerminal {
		note("%s has already closed. To run it anew, give another --id.", r.id.value)
	} else {
		note("Resuming %s with the ID %s", earlier.Type, r.id.value)
	}
	if earlier.Module != d.Module {
		note("The module has changed, but the run stays on %s. To move it, use `reprise serve` and `reprise upgrade`.", shortHash(earlier.Module))
	}
	given, _ := marshal(r.args) // Both are JSON that has been parsed.
	if recorded, _ := marshal(earlier.Input); r.args != nil && string(given) != string(recorded) {
		note("The input differs and is ignored: the run keeps the arguments %s", brief(earlier.Input))
	}
}

var plainWord = regexp.MustCompile(`^[\w./:@+-]+$`)

// shellWord quotes s, if need be, for pasting into a shell.
func shellWord(s string) string {
	if plainWord.MatchString(s) {
		return s
	}
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}
