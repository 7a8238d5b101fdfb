package main

import (
	"context"
	"encoding/json"
	"fmt"
	"net/url"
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

func measureFilters(ctx context.Context, s *site) (*report, error) {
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
	return f.report(), nil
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

func (f filterCosts) report() *report {
	r := &report{}
	r.line("The first page of a list on %s\nfilter\tms with %d runs\twith %d", f.store, f.runs[0], f.runs[1])
	for i, name := range f.names {
		small, large := f.costs[i][0], f.costs[i][1]
		r.line("%s\t%.2f\t%.2f", name, ms(small), ms(large))
		r.atMost(name+", on the large store ÷ the small one", float64(large)/float64(small), mostFilterCost)
	}
	return r
}
