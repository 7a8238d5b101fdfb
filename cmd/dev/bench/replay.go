package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/reprise-engine/reprise/host"
	"github.com/reprise-engine/reprise/sdk/client"
	"github.com/reprise-engine/reprise/wasm/history"
	"github.com/reprise-engine/reprise/wasm/replay"
)

const replaysPerRound = 20

// replayTimes are what it takes to check a workflow's code against a history that is in memory.
type replayTimes struct {
	activities        int
	reprise, temporal time.Duration
}

func measureReplay(ctx context.Context, s *site) (*report, error) {
	run, err := s.recordChain(ctx)
	if err != nil {
		return nil, err
	}
	wasm, err := os.ReadFile(s.module)
	if err != nil {
		return nil, err
	}
	checker, err := replay.NewChecker(ctx, replay.Config{Module: wasm, CacheDir: s.compiled})
	if err != nil {
		return nil, err
	}
	s.cleanups.add(checker.Close)
	temporal, err := temporalReplay(s.activities, func(int) string { return "step" })
	if err != nil {
		return nil, err
	}
	// The run's result counts its activities, and a pass means that the code returned the same.
	medians, err := alternate(s.rounds*replaysPerRound, [2]func() error{func() error {
		if report := checker.Check(ctx, run); report.Verdict != replay.Passed {
			return fmt.Errorf("the run does not replay: %s %+v", report.Reason, report.Finding)
		}
		return nil
	}, temporal})
	if err != nil {
		return nil, err
	}
	return replayTimes{s.activities, medians[0], medians[1]}.report(), nil
}

func (s *site) recordChain(ctx context.Context) (*history.Export, error) {
	hosts, err := s.embedHosts(ctx, host.Limits{})
	if err != nil {
		return nil, err
	}
	w, err := hosts[0].client.Start(ctx, "chain", s.activities)
	if err != nil {
		return nil, err
	}
	var marks int
	if err := w.Result(ctx, &marks); err != nil {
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

func (t replayTimes) report() *report {
	r := &report{}
	r.line("replay of %d activities\tms\nTemporal\t%.1f\nreprise\t%.1f", t.activities, ms(t.temporal), ms(t.reprise))
	r.atMost("reprise's replay ÷ Temporal's", float64(t.reprise)/float64(t.temporal), 1)
	return r
}
