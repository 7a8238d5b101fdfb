package main

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/reprise-engine/reprise/sdk/client"
)

var longRunners = []string{repriseGo, repriseRust, dbosSQLite}

// timeLongRun runs a workflow that makes n activities, and checks that each has added its mark.
func timeLongRun(ctx context.Context, c contender, workflow string, n int) (time.Duration, error) {
	began, marks := time.Now(), 0
	err := c.run(ctx, workflow, n, &marks)
	if err == nil && marks != n {
		err = fmt.Errorf("%d activities gave the wrong result %d", n, marks)
	}
	return time.Since(began), err
}

// compareLongRuns returns the median time of each contender.
func compareLongRuns(ctx context.Context, s *site, r *report, contenders []contender, workflow string, n int) (map[string]time.Duration, error) {
	peaks := map[string]int64{}
	rounds, err := inTurn(ctx, s, contenders, s.rounds, func(c contender) (time.Duration, error) {
		peak := watchMemory(c.pids...)
		took, err := timeLongRun(ctx, c, workflow, n)
		peaks[c.name] = max(peaks[c.name], peak())
		return took, err
	})
	if err != nil {
		return nil, err
	}
	r.line("%s of %d activities\nengine\tmedian s\trange\tpeak MiB", workflow, n)
	medians := map[string]time.Duration{}
	for _, c := range contenders {
		times := rounds[c.name]
		medians[c.name] = median(times)
		r.line("%s\t%.3f\t%.3f–%.3f\t%s", c.name, medians[c.name].Seconds(), slices.Min(times).Seconds(), slices.Max(times).Seconds(), shownMiB(peaks[c.name]))
	}
	return medians, nil
}

func (r *report) holdToThriceDBOS(what string, took map[string]time.Duration) {
	r.atLeast(what+": DBOS's time ÷ reprise's", ratio(took[dbosSQLite], took[repriseGo]), 3)
}

func measureChain(ctx context.Context, s *site) (*report, error) {
	contenders, err := s.open(ctx, longRunners...)
	if err != nil {
		return nil, err
	}
	r := &report{}
	took, err := compareLongRuns(ctx, s, r, contenders, "chain", s.steps)
	if err != nil {
		return nil, err
	}
	r.holdToThriceDBOS("A chain", took)
	slowdowns := map[string]float64{repriseGo: math.NaN()}
	for _, c := range contenders {
		if host, ours := c.engine.(*repriseEngine); ours && err == nil {
			slowdowns[c.name], err = slowdownOfChains(ctx, host.client, s.steps/10)
			r.line("%s: the last tenth took %.2f times as long as the first", c.name, slowdowns[c.name])
		}
	}
	// Rounds differ by as much as this.
	r.atMost("The time of its last tenth ÷ that of its first", slowdowns[repriseGo], 1.2)
	return r, err
}

// slowdownOfChains compares the median times of their last steps and their first, as their histories have them.
func slowdownOfChains(ctx context.Context, c *client.Client, steps int) (float64, error) {
	var first, last []time.Duration
	for run, err := range c.List(ctx, client.Filter{Type: "chain"}) {
		if err != nil {
			return 0, err
		}
		var times []time.Time
		for event, err := range c.Workflow(run.WorkflowID).History(ctx) {
			if err != nil {
				return 0, err
			} else if event.Type == "WorkflowStarted" || event.Type == "ActivityCompleted" {
				times = append(times, event.Time)
			}
		}
		first, last = append(first, times[steps].Sub(times[0])), append(last, times[len(times)-1].Sub(times[len(times)-1-steps]))
	}
	return float64(median(last)) / float64(median(first)), nil
}

func measureFanOut(ctx context.Context, s *site) (*report, error) {
	contenders, err := s.open(ctx, longRunners...)
	if err != nil {
		return nil, err
	}
	r := &report{}
	small, err := compareLongRuns(ctx, s, r, contenders, "fan-out", s.steps/10)
	if err != nil {
		return nil, err
	}
	large, err := compareLongRuns(ctx, s, r, contenders, "fan-out", s.steps)
	r.holdToThriceDBOS("A fan-out", large)
	r.atMost("Its time ÷ that of a tenth as many", ratio(large[repriseGo], small[repriseGo]), 12)
	return r, err
}
