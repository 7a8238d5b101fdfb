package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/reprise-engine/reprise/plugins/durable"
	"github.com/reprise-engine/reprise/sdk/client"
)

// exporter is one use of `reprise export`.
type exporter struct {
	client  *client.Client
	options client.ExportOptions
	progress
}

func exportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "export [ID] -o FILE",
		Short: "Save a run, or many, in a file that replays anywhere",
		Long: "Save a run, or many, in a file that replays anywhere.\n\n" +
			"It holds the history, the seed, the pending messages and the module, and no secret or setting.\n" +
			"Without an ID it saves the runs that match the filters, or --all of them.",
	}
	var x exporter
	var filter client.Filter
	var run optional
	var limit count
	flags := cmd.Flags()
	output := flags.StringP("output", "o", "", "the `FILE` to write, - for standard output, or a folder that gets a file for each run")
	flags.BoolVar(&x.options.NoModule, "no-module", false, "leave out the module")
	flags.Var(&run, "run", "save the run `RUN_ID`, and not the current one")
	all := flags.Bool("all", false, "save every run")
	registerFilterFlags(flags, &filter, &limit)

	return new(remote).clientAction(cmd, func(ctx context.Context, c *client.Client, args []string) (err error) {
		many := *all || filter != client.Filter{} || limit.value > 0
		switch x.client = c; {
		case *output == "":
			return usagef("name the file to write, with -o FILE")
		case many == (len(args) > 0) || (many && run.given):
			return usagef("name either a workflow's ID, or many runs with --type, --status, --module, --limit or --all")
		case run.given && strings.TrimSpace(run.value) == "":
			return usagef("--run is blank")
		}
		var runs iter.Seq2[client.Run, error]
		if many {
			runs = listRuns(ctx, c, filter, limit.value)
		} else {
			runs = oneRun(ctx, c.Workflow(args[0]), run.value)
		}
		if info, statErr := os.Stat(*output); os.IsPathSeparator((*output)[len(*output)-1]) || (statErr == nil && info.IsDir()) {
			err = x.toFolder(ctx, *output, runs)
		} else {
			err = replaceFile(*output, func(out io.Writer) error { return x.toFile(ctx, out, runs, many) })
		}
		if err == nil {
			note("Exported %s to %s", plural(x.done, "run"), *output)
		}
		return err
	})
}

func oneRun(ctx context.Context, w *client.Workflow, runID string) iter.Seq2[client.Run, error] {
	return func(yield func(client.Run, error) bool) {
		if runID != "" {
			w = w.Run(runID)
		}
		if d, err := w.Describe(ctx); err != nil {
			yield(client.Run{}, err)
		} else {
			yield(d.Run, nil)
		}
	}
}

func (x *exporter) each(runs iter.Seq2[client.Run, error], save func(client.Run, *client.Workflow) error) error {
	for run, err := range runs {
		if err == nil {
			err = save(run, x.client.Workflow(run.WorkflowID).Run(run.RunID))
		}
		if err != nil {
			return err
		}
		x.step("Exported")
	}
	if x.done == 0 {
		return errors.New("no run matches, so nothing was written")
	}
	return nil
}

// toFolder names each file by its run, since a workflow's ID may not be a file's name.
func (x *exporter) toFolder(ctx context.Context, dir string, runs iter.Seq2[client.Run, error]) error {
	return x.each(runs, func(run client.Run, w *client.Workflow) error {
		if err := durable.MkdirAll(dir, 0o777); err != nil {
			return err
		}
		return replaceFile(filepath.Join(dir, filepath.Base(run.RunID)+".json"), func(out io.Writer) error { return w.Export(ctx, out, x.options) })
	})
}

// toFile writes many runs as a list, in which only the first run on each module has it.
func (x *exporter) toFile(ctx context.Context, out io.Writer, runs iter.Seq2[client.Run, error], asList bool) error {
	if !asList {
		return x.each(runs, func(_ client.Run, w *client.Workflow) error { return w.Export(ctx, out, x.options) })
	}
	written, before := map[string]bool{}, "["
	err := x.each(runs, func(run client.Run, w *client.Workflow) error {
		if _, err := fmt.Fprintln(out, before); err != nil {
			return err
		}
		options := client.ExportOptions{NoModule: x.options.NoModule || written[run.Module]}
		written[run.Module], before = true, ","
		return w.Export(ctx, out, options)
	})
	if err == nil {
		_, err = fmt.Fprintln(out, "]")
	}
	return err
}
