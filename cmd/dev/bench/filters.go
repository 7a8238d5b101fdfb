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

func measureFilters(ctx context.Context, s *site) (*report, error) {
	sizes := [2]int{max(s.runs/sizeRatio, leastPopulation), max(s.runs, leastPopulation)}
	var populations [2]*population
	for i, runs := range sizes {
		var err error
		if populations[i], err = populate(ctx, s, runs); err != nil {
			return nil, fmt.Errorf("fill the store: %w", err)
		}
	}
	r := &report{}
	r.line("The first page of a list on %s\nfilter\tms with %d runs\twith %d", s.kind, sizes[0], sizes[1])
	for i, filter := range filtersOf(populations[0]) {
		costs, err := timeBoth(10*s.rounds, func(which int) error {
			p := populations[which]
			return p.host.listFirstPage(ctx, filtersOf(p)[i][1])
		})
		if err != nil {
			return nil, fmt.Errorf("%s: %w", filter[0], err)
		}
		r.addFilter(filter[0], costs)
	}
	return r, nil
}

func (r *report) addFilter(name string, costs [2]time.Duration) {
	r.line("%s\t%.2f\t%.2f", name, ms(costs[0]), ms(costs[1]))
	r.atMost(name+": on the large store ÷ on the small", float64(costs[1])/float64(costs[0]), mostFilterCost)
}

func (e *repriseEngine) listFirstPage(ctx context.Context, filter string) error {
	var page struct {
		Workflows []json.RawMessage `json:"workflows"`
	}
	err := e.call(ctx, "GET", "/workflows?"+filter, nil, &page)
	if err != nil || len(page.Workflows) == firstPage {
		return err
	}
	return fmt.Errorf("the first page has %d runs, and not %d", len(page.Workflows), firstPage)
}
