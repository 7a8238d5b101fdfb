package main

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"text/tabwriter"
	"time"
)

// figures sum up the rounds of one engine.
type figures struct {
	engine string
	// perSecond is the median of the rounds, between the slowest and the fastest.
	perSecond, slowest, fastest float64
	// The rest are over the operations of all rounds.
	median, p99 time.Duration
	commits     float64
}

func summarize(engine string, rounds []sample) figures {
	var rates []float64
	var latencies []time.Duration
	var commits int64
	for _, round := range rounds {
		rates, latencies = append(rates, round.perSecond()), append(latencies, round.latencies...)
		commits += round.commits
	}
	slices.Sort(rates)
	slices.Sort(latencies)
	return figures{
		engine: engine, perSecond: percentile(rates, 50), slowest: rates[0], fastest: rates[len(rates)-1],
		median: percentile(latencies, 50), p99: percentile(latencies, 99),
		commits: float64(commits) / float64(len(latencies)),
	}
}

// percentile picks by nearest rank.
func percentile[T any](sorted []T, percent int) T {
	return sorted[int(math.Ceil(float64(len(sorted)*percent)/100))-1]
}

// comparison is one workload at one number of clients. reprise's figures come first.
type comparison struct {
	workload workload
	clients  int
	figures  []figures
}

func (c comparison) ratio(peer figures) float64 { return c.figures[0].perSecond / peer.perSecond }

func (c comparison) print(out io.Writer) error {
	lines := []string{
		fmt.Sprintf("%s, clients: %d", c.workload.name, c.clients),
		"engine\tworkflows/s\trange\tmedian ms\tp99 ms\tcommits/workflow\treprise ÷ engine",
	}
	for i, f := range c.figures {
		commits, ratio := "-", "-"
		if f.commits > 0 {
			commits = fmt.Sprintf("%.3f", f.commits)
		}
		if i > 0 {
			ratio = fmt.Sprintf("%.2f", c.ratio(f))
		}
		lines = append(lines, fmt.Sprintf("%s\t%.0f\t%.0f–%.0f\t%.2f\t%.2f\t%s\t%s",
			f.engine, f.perSecond, f.slowest, f.fastest, f.median.Seconds()*1000, f.p99.Seconds()*1000, commits, ratio))
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	_, err := fmt.Fprint(table, strings.Join(lines, "\n"), "\n\n")
	return errors.Join(err, table.Flush())
}

// misses returns an error for each part of the workload's target that is not met.
func (c comparison) misses() (errs []error) {
	name, target := c.workload.name, c.workload.target
	if c.clients != target.clients {
		return nil
	}
	if commits := c.figures[0].commits; commits > target.mostCommits {
		errs = append(errs, fmt.Errorf("%s: reprise made %g commits a workflow, and the most allowed is %g", name, commits, target.mostCommits))
	}
	for _, peer := range c.figures[1:] {
		if ratio := c.ratio(peer); ratio < target.leastRatio {
			errs = append(errs, fmt.Errorf("%s: reprise did %.3f times the workflows/s of %s, and the least allowed is %g", name, ratio, peer.engine, target.leastRatio))
		}
	}
	return errs
}
