package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"time"

	"github.com/reprise-engine/reprise/cmd/dev/testdb"
)

const manyClients = 64

func measureW1(ctx context.Context, s *site) (*report, error) {
	contenders, err := s.open(ctx, repriseGo, repriseRust, dbosSQLite, temporalLocal,
		repriseNative, temporal, reprisePostgres, repriseRustPostgres, dbosPostgres)
	if err != nil {
		return nil, err
	}
	r := &report{}
	many, err := compareW1(ctx, s, r, contenders, manyClients)
	if err != nil {
		return nil, err
	}
	one, err := compareW1(ctx, s, r, contenders, 1)
	holdW1ToTargets(r, many, one)
	return r, err
}

func holdW1ToTargets(r *report, many, one map[string]figures) {
	rate := func(name string) float64 { return many[name].perSecond }
	wait := func(name string) time.Duration { return one[name].median }
	r.atLeast("W1 ÷ the best peer on SQLite", ratio(rate(repriseGo), math.Max, rate(dbosSQLite), rate(temporal), rate(temporalLocal)), 4)
	r.atLeast("W1 on PostgreSQL ÷ DBOS", ratio(rate(reprisePostgres), math.Max, rate(dbosPostgres)), 2.5)
	r.atLeast("W1 with native activities ÷ Temporal", ratio(rate(repriseNative), math.Max, rate(temporal)), 10)
	r.atMost("One client's wait ÷ DBOS on SQLite", ratio(wait(repriseGo), math.Min, wait(dbosSQLite)), 2)
	r.atMost("One client's wait ÷ the best other peer", ratio(wait(repriseGo), math.Min, wait(dbosPostgres), wait(temporal), wait(temporalLocal)), 1)
	r.atMost("Commits a workflow", ratio(many[repriseGo].commits, math.Min, 1), 4)
	r.atMost("Commits a workflow with native activities", ratio(many[repriseNative].commits, math.Min, 1), 4)
}

// w1Round is a sample, with what it cost.
type w1Round struct {
	sample
	peakMemory, stored int64
}

func runW1Round(ctx context.Context, c contender, clients int, length time.Duration) (round w1Round, err error) {
	// While the others had their rounds, its pools and caches have emptied.
	if _, err := measure(ctx, c.engine, clients, length/6); err != nil {
		return round, err
	}
	before, beforeErr := storedBytes(ctx, c.storeURL)
	peak := watchMemory(c.pids...)
	round.sample, err = measure(ctx, c.engine, clients, length)
	round.peakMemory = peak()
	after, afterErr := storedBytes(ctx, c.storeURL)
	round.stored = after - before
	return round, errors.Join(err, beforeErr, afterErr)
}

func compareW1(ctx context.Context, s *site, r *report, contenders []contender, clients int) (map[string]figures, error) {
	rounds, err := inTurn(ctx, s, contenders, s.rounds, func(c contender) (w1Round, error) { return runW1Round(ctx, c, clients, s.length) })
	if err != nil {
		return nil, err
	}
	r.line("W1, clients: %d\nengine\t%s\tpeak MiB\tbytes/workflow", clients, figureColumns)
	all := map[string]figures{}
	for _, c := range contenders {
		var samples []sample
		var peak, stored, workflows int64
		for _, round := range rounds[c.name] {
			samples, peak = append(samples, round.sample), max(peak, round.peakMemory)
			stored, workflows = stored+round.stored, workflows+int64(len(round.latencies))
		}
		all[c.name] = summarize(samples)
		r.line("%s\t%s\t%s\t%d", c.name, all[c.name], shownMiB(peak), stored/workflows)
	}
	return all, nil
}

// fleet gives each workflow to any of its hosts, as a load balancer would.
type fleet []*repriseEngine

func (f fleet) run(ctx context.Context, workflow string, input, output any) error {
	return f[rand.N(len(f))].run(ctx, workflow, input, output)
}

func measureScaleOut(ctx context.Context, s *site) (*report, error) {
	var contenders []contender
	for _, language := range []string{"go", "rust"} {
		for n := 1; n <= manyHosts; n++ {
			c, err := openReprise(language, "", n)(ctx, s)
			if errors.Is(err, testdb.ErrNotInstalled) && language == "rust" {
				break
			} else if err != nil {
				return nil, err
			}
			c.name = fmt.Sprintf("reprise on %s, %s, hosts: %d", s.kind, language, n)
			contenders = append(contenders, c)
		}
	}
	r := &report{}
	_, err := compareW1(ctx, s, r, contenders, manyClients)
	return r, err
}
