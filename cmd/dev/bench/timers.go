package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/reprise-engine/reprise/sdk/client"
)

// mostMiB is what bounded memory means here: the default cache, and as much again.
const mostMiB = 1024

func measureTimers(ctx context.Context, s *site) (*report, error) {
	r := &report{}
	r.line("%d timers due at one moment\nengine\tall fired in s\tearly\tpeak MiB\tW1's clients\tusual p99 ms\tp99 ms meanwhile", s.runs/10)
	return s.withEachGuest(ctx, r, s.watchTimers)
}

// w1Rounds holds those of one client, and those of many.
type w1Rounds [2][]sample

var clientsOfRounds = [2]int{1, manyClients}

func (rounds *w1Rounds) add(ctx context.Context, e engine, length time.Duration) error {
	for i, clients := range clientsOfRounds {
		round, err := measure(ctx, e, w1, clients, length)
		if rounds[i] = append(rounds[i], round); err != nil {
			return err
		}
	}
	return nil
}

func (s *site) watchTimers(ctx context.Context, r *report, c contender) error {
	timers := s.runs / 10
	// The store is filled at well over this many runs a second.
	const fillRate = 5000
	host, due := c.engine.(*repriseEngine), time.Now().Add(2*time.Second+time.Duration(timers)*time.Second/fillRate+4*s.length).Truncate(time.Microsecond)
	if err := s.fillWithSleepers(ctx, host, timers, due); err != nil {
		return err
	}
	var usual, meanwhile w1Rounds
	for len(usual[0]) < 2 || time.Until(due) > s.length+time.Second {
		if err := usual.add(ctx, host, s.length/3); err != nil {
			return err
		}
	}
	if s.length > 0 && time.Now().After(due) {
		return errors.New("the timers came due before the usual figures were in")
	}
	pause(ctx, time.Until(due))
	peak := watchMemory(c.pids...)
	defer peak()
	for sleeping := true; sleeping; {
		var page struct{ Workflows []any }
		const path = "/workflows?workflow_type=nap&status=running&page_size=1"
		if err := errors.Join(meanwhile.add(ctx, host, s.length/3), host.call(ctx, "GET", path, nil, &page)); err != nil {
			return err
		}
		sleeping = len(page.Workflows) > 0
	}
	peakBytes := peak()
	early, last, err := checkNaps(ctx, host.client, timers, due)
	if err != nil {
		return err
	}
	for i, clients := range clientsOfRounds {
		before, during := summarize(usual[i][1:]).p99, summarize(meanwhile[i]).p99
		r.line("%s\t%.1f\t%d\t%.0f\t%d\t%.1f\t%.1f", c.name, last.Sub(due).Seconds(), early, mib(peakBytes), clients, ms(before), ms(during))
		if c.name == repriseGo {
			r.atMost(fmt.Sprintf("W1's p99 meanwhile ÷ its usual, clients: %d", clients), ratio(during, before), 10)
		}
	}
	if c.name == repriseGo {
		r.atMost("Timers that were early", float64(early), 0)
		r.atMost("Peak MiB", measuredMiB(peakBytes), mostMiB)
	}
	return nil
}

func checkNaps(ctx context.Context, c *client.Client, want int, due time.Time) (early int, last time.Time, _ error) {
	completed := 0
	for run, err := range c.List(ctx, client.Filter{Type: "nap", Status: client.StatusCompleted}) {
		if completed++; err != nil {
			return 0, last, err
		}
		if run.ClosedAt.Before(due) {
			early++
		} else if run.ClosedAt.After(last) {
			last = *run.ClosedAt
		}
	}
	if completed != want {
		return 0, last, fmt.Errorf("%d of %d runs completed", completed, want)
	}
	return early, last, nil
}
