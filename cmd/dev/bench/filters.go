package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/url"
	"text/tabwriter"
	"time"
)

const (
	// sizeRatio is how many times more runs the large store has than the small one.
	sizeRatio      = 100
	mostFilterCost = 3
	firstPage      = 50
)

// filtersOf gives each filter that is measured a name. Each has a full first page.
func filtersOf(p *population) [][2]string {
	query := func(text string) string { return "query=" + url.QueryEscape(text) }
	return [][2]string{
		{"none", ""},
		{"type, common", "workflow_type=W1"},
		{"type, rare", "workflow_type=tally"},
		{"status, common", "status=completed"},
		{"status, rare", "status=running"},
		{"module, common", "module=" + p.module},
		{"module, rare", "module=" + rareModule},
		{"start time", "started_before=" + p.halfWay.UTC().Format(time.RFC3339Nano)},
		{"common type, rare status", "workflow_type=W1&status=terminated"},
		{"rare type, common status", "workflow_type=tally&status=completed"},
		{"attribute, 1 in 10", query(`Tier = "gold"`)},
		{"attribute, rare", query(`Tier = "rare"`)},
		{"range, all", query("Total >= 1")},
		{"range, 1 in 10", query("Total >= 500")},
		{"range, 1 in 100", query("Total >= 2000")},
		{"range, rare", query("Total >= 9000")},
	}
}

// filterCosts is what the first page of each filter costs on a small store and on a large one.
type filterCosts struct {
	store string
	runs  [2]int
	names []string
	costs [][2]time.Duration
}

func measureFilters(ctx context.Context, s *site) (result, error) {
	f := filterCosts{store: s.kind, runs: [2]int{max(s.runs/sizeRatio, leastPopulation), max(s.runs, leastPopulation)}}
	var populations [2]*population
	for i, runs := range f.runs {
		var err error
		if populations[i], err = populate(ctx, s, runs); err != nil {
			return nil, fmt.Errorf("fill the store: %w", err)
		}
	}
	for i, filter := range filtersOf(populations[0]) {
		list := func(p *population) func() error {
			return func() error { return p.host.listFirstPage(ctx, filtersOf(p)[i][1]) }
		}
		costs, err := alternate(10*s.rounds, [2]func() error{list(populations[0]), list(populations[1])})
		if err != nil {
			return nil, fmt.Errorf("%s: %w", filter[0], err)
		}
		f.names, f.costs = append(f.names, filter[0]), append(f.costs, costs)
	}
	return f, nil
}

func (e *repriseEngine) listFirstPage(ctx context.Context, filter string) error {
	var page struct {
		Workflows []json.RawMessage `json:"workflows"`
	}
	if err := e.get(ctx, "/workflows?"+filter, &page); err != nil || len(page.Workflows) == firstPage {
		return err
	}
	return fmt.Errorf("the first page has %d runs, and not %d", len(page.Workflows), firstPage)
}

func (f filterCosts) ratio(i int) float64 { return float64(f.costs[i][1]) / float64(f.costs[i][0]) }

func (f filterCosts) print(out io.Writer) error {
	text := fmt.Sprintf("The first page of a list on %s\nfilter\tms with %d runs\twith %d\tratio\n", f.store, f.runs[0], f.runs[1])
	for i, name := range f.names {
		text += fmt.Sprintf("%s\t%.2f\t%.2f\t%.2f\n", name, f.costs[i][0].Seconds()*1000, f.costs[i][1].Seconds()*1000, f.ratio(i))
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	_, err := fmt.Fprintln(table, text)
	return errors.Join(err, table.Flush())
}

func (f filterCosts) misses() (misses []error) {
	for i, name := range f.names {
		if f.ratio(i) > mostFilterCost {
			misses = append(misses, fmt.Errorf("filters: %q costs %.2f times as much with %d runs as with %d, and the most allowed is %d", name, f.ratio(i), f.runs[1], f.runs[0], mostFilterCost))
		}
	}
	return misses
}
