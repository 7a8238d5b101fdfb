package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/reprise-engine/reprise/cmd/dev/harness"
	"github.com/reprise-engine/reprise/sdk/client"
	"github.com/reprise-engine/reprise/wasm/history"
	"github.com/reprise-engine/reprise/wasm/replay"
)

const replaysPerRound = 20

// measureReplay times the check of a workflow's code against a history that is in memory.
func measureReplay(ctx context.Context, s *site) (*report, error) {
	run, recordErr := s.recordChain(ctx)
	wasm, readErr := os.ReadFile(s.module)
	temporal, temporalErr := temporalReplay(s.activities, func(int) string { return "step" })
	if err := errors.Join(recordErr, readErr, temporalErr); err != nil {
		return nil, err
	}
	checker, err := replay.NewChecker(ctx, replay.Config{Module: wasm, CacheDir: harness.CompileCache()})
	if err != nil {
		return nil, err
	}
	s.atEnd(checker.Close)
	// The run's result counts its activities, and a pass means that the code returned the same.
	medians, err := timeBoth(s.rounds*replaysPerRound, func(which int) error {
		if which == 1 {
			return temporal()
		}
		if report := checker.Check(ctx, run); report.Verdict != replay.Passed {
			return fmt.Errorf("the run does not replay: %s %+v", report.Reason, report.Finding)
		}
		return nil
	})
	return reportOfReplays(s.activities, medians[0], medians[1]), err
}

func (s *site) recordChain(ctx context.Context) (*history.Export, error) {
	hosts, err := s.newHosts(ctx, 1)
	if err != nil {
		return nil, err
	}
	var marks int
	w, err := hosts[0].client.Execute(ctx, "chain", s.activities, &marks)
	if err != nil {
		return nil, err
	}
	if marks != s.activities {
		return nil, fmt.Errorf("a chain of %d activities gave the wrong result %d", s.activities, marks)
	}
	var file bytes.Buffer
	if err := w.Export(ctx, &file, client.ExportOptions{NoModule: true}); err != nil {
		return nil, err
	}
	for run, err := range history.ReadExports(&file) {
		return run, err
	}
	return nil, errors.New("the export has no run")
}

func reportOfReplays(activities int, reprise, temporal time.Duration) *report {
	r := &report{}
	r.line("replay of %d activities\tms\nTemporal\t%.1f\nreprise\t%.1f", activities, ms(temporal), ms(reprise))
	r.atMost("A replay ÷ Temporal's", float64(reprise)/float64(temporal), 1)
	return r
}
