package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/reprise-engine/reprise/wasm/history"
	"github.com/reprise-engine/reprise/wasm/replay"
)

// questionFlags have replay ask one exported run something, in place of checking it.
type questionFlags struct {
	query, update, id optional
	at                count
	input             inputFlags
}

func (q *questionFlags) register(cmd *cobra.Command) {
	cmd.Flags().Var(&q.query, "query", "print the answer to the query `NAME`")
	cmd.Flags().Var(&q.update, "update", "print what the update `NAME` would return and do")
	registerAtFlag(cmd, &q.at)
	q.input.register(cmd)
	cmd.Flags().Var(&q.id, "id", "ask the run with this workflow or run `ID`, if the files have several")
}

func registerAtFlag(cmd *cobra.Command, at *count) {
	at.least = 1
	cmd.Flags().Var(at, "at", "ask the run as it stood after the event `N` of its history")
}

func (q *questionFlags) given() bool { return q.query.given || q.update.given }

func (q *questionFlags) check(wantsReport bool) error {
	switch {
	case q.query.given && q.update.given:
		return usagef("give --query or --update, not both")
	case q.given() && wantsReport:
		return usagef("--log and --junit do not go with --query or --update")
	case !q.given() && (q.at.value != 0 || q.id.given || q.input.input.given || q.input.args.given):
		return usagef("--at, --id, --input and --args need --query or --update")
	}
	return nil
}

func (q *questionFlags) ask(ctx context.Context, checker *replay.Checker, files []string) error {
	question := replay.Question{Name: q.query.value + q.update.value, At: q.at.value}
	args, err := q.input.read(ctx)
	if len(args) > 1 {
		return usagef("--args has several, and sandboxed code takes one argument: put them in an object or a list")
	}
	if args != nil && err == nil {
		question.Arguments, err = marshal(args)
	}
	if err != nil {
		return err
	}
	run, err := q.findRun(files)
	if err != nil {
		return err
	}
	if q.query.given {
		return printIfDone(checker.Query(ctx, run, question))
	}
	return printIfDone(checker.DryRun(ctx, run, question))
}

func (q *questionFlags) findRun(files []string) (found *history.Export, _ error) {
	for _, file := range files {
		for run, err := range replay.ReadFile(file) {
			switch {
			case err != nil:
				return nil, fmt.Errorf("%s: %w", file, err)
			case q.id.given && q.id.value != run.WorkflowID && q.id.value != run.RunID:
			case found != nil:
				return nil, usagef("there are several runs, among them %s and %s: name one with --id", found.RunID, run.RunID)
			default:
				found = run
			}
		}
	}
	if found == nil {
		return nil, errors.New("the files have no such run")
	}
	return found, nil
}
