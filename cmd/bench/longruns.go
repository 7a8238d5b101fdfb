package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/reprise-engine/reprise/sdk/client"
)

// peerPatience bounds one long run. A peer that needs longer counts as having taken this, which flatters it.
const peerPatience = time.Minute

// timeLongRun runs a workflow that makes n activities, and returns how many marks they added.
func timeLongRun(ctx context.Context, c contender, workflow string, n int) (time.Duration, error) {
	limited, cancel := context.WithTimeout(ctx, peerPatience)
	defer cancel()
	began, marks := time.Now(), 0
	err := c.run(limited, workflow, n, &marks)
	if _, ours := c.engine.(*repriseEngine); !ours && errors.Is(limited.Err(), context.DeadlineExceeded) {
		return peerPatience, nil
	} else if err == nil && marks != n {
		err = fmt.Errorf("%d activities gave the wrong result %d", n, marks)
	}
	return time.Since(began), err
}

// compareLongRuns returns the median time of each contender.
func compareLongRuns(ctx context.Context, s *site, r *report, contenders []contender, workflow string, n int) (map[string]time.Duration, error) {
	timedOut := map[string]bool{}
	rounds, err := inTurn(ctx, s, contenders, s.rounds, func(c contender) (took time.Duration, err error) {
		if took = peerPatience; !timedOut[c.name] {
			took, err = timeLongRun(ctx, c, workflow, n)
		}
		timedOut[c.name] = took == peerPatience
		return took, err
	})
	if err != nil {
		return nil, err
	}
	r.line("%s of %d activities\nengine\tmedian s\trange", workflow, n)
	medians := map[string]time.Duration{}
	for _, c := range contenders {
		times := rounds[c.name]
		if medians[c.name] = median(times); medians[c.name] == peerPatience {
			r.line("%s\tover %.0f\t", c.name, peerPatience.Seconds())
		} else {
			r.line("%s\t%.3f\t%.3f–%.3f", c.name, medians[c.name].Seconds(), slices.Min(times).Seconds(), slices.Max(times).Seconds())
		}
	}
	return medians, nil
}

func (r *report) holdToThriceThePeers(what string, took map[string]time.Duration) {
	r.atLeast(what+": the best peer's time ÷ reprise's", 1/ratio(took[repriseGo], math.Min, took[dbosSQLite], took[temporal]), 3)
}

func measureChain(ctx context.Context, s *site) (result, error) {
	contenders, err := s.open(ctx, repriseGo, repriseRust, dbosSQLite, temporal)
	if err != nil {
		return nil, err
	}
	r := &report{}
	took, err := compareLongRuns(ctx, s, r, contenders, "chain", s.steps)
	if err != nil {
		return nil, err
	}
	r.holdToThriceThePeers("A chain", took)
	slowdown := math.NaN()
	if took[repriseGo] > 0 {
		slowdown, err = slowdownOfChains(ctx, contenders[0].engine.(*repriseEngine).client, s.steps/10)
	}
	// Rounds differ by as much as this.
	r.atMost("The time of its last tenth ÷ that of its first", slowdown, 1.2)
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

func measureFanOut(ctx context.Context, s *site) (result, error) {
	contenders, err := s.open(ctx, repriseGo, repriseRust, dbosSQLite, temporal)
	if err != nil {
		return nil, err
	}
	r := &report{}
	small, err := compareLongRuns(ctx, s, r, contenders, "fan-out", s.steps/10)
	if err != nil {
		return nil, err
	}
	large, err := compareLongRuns(ctx, s, r, contenders, "fan-out", s.steps)
	r.holdToThriceThePeers("A fan-out", large)
	r.atMost("Its time ÷ that of a tenth as many", ratio(large[repriseGo], math.Min, small[repriseGo]), 12)
	return r, err
}
