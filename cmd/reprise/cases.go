package main

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/reprise-engine/reprise/cmd/reprise/internal/cases"
	"github.com/reprise-engine/reprise/cmd/reprise/internal/terminal"
)

// caseFlags choose among the cases of a conformance suite.
type caseFlags struct {
	timeout time.Duration
	only    string
}

func (f *caseFlags) register(cmd *cobra.Command) {
	spanVar(cmd.Flags(), &f.timeout, "timeout", 2*time.Minute, "how long each case may take")
	cmd.Flags().StringVar(&f.only, "case", "", "run only the cases whose names hold `TEXT`")
}

func (f *caseFlags) check() error {
	if f.timeout <= 0 {
		return usagef("--timeout is %s: it must be positive", f.timeout)
	}
	return nil
}

func (f *caseFlags) run(ctx context.Context, kind string, all []cases.Case) error {
	const shownFailures = 3
	chosen := slices.DeleteFunc(all, func(c cases.Case) bool { return !strings.Contains(c.Name, f.only) })
	if len(chosen) == 0 {
		return usagef("no %s case has %q in its name", kind, f.only)
	}
	failed := 0
	for _, c := range chosen {
		began := time.Now()
		verdict, failures := "ok  ", c.Run(ctx, f.timeout)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if len(failures) > 0 {
			verdict, failed = "FAIL", failed+1
		}
		report := fmt.Sprintf("%s %s (%.2fs)\n", verdict, c.Name, time.Since(began).Seconds())
		for _, failure := range failures[:min(len(failures), shownFailures)] {
			report += "     " + strings.ReplaceAll(terminal.Lines(failure), "\n", "\n     ") + "\n"
		}
		if more := len(failures) - shownFailures; more > 0 {
			report += fmt.Sprintf("     and %d more\n", more)
		}
		if _, err := fmt.Print(report); err != nil {
			return err
		}
	}
	if failed > 0 {
		return fmt.Errorf("%d of %d cases failed", failed, len(chosen))
	}
	note("%d of %[1]d cases passed", len(chosen))
	return nil
}
