package main

import (
	"context"
	"errors"
	"fmt"
	"time"
)

const manyClients = 64

// A comparison has the figures of each contender with many clients, and with one.
type comparison struct{ many, one map[string]figures }

func (c comparison) speed(name, peer string) float64 {
	return ratio(c.many[name].perSecond, c.many[peer].perSecond)
}

func (c comparison) wait(name, peer string) float64 {
	return ratio(c.one[name].median, c.one[peer].median)
}

func holdW1(r *report, c comparison) {
	r.atLeast("W1 ÷ Restate", c.speed(repriseGo, restate), 3)
	r.atMost("W1, one client's wait ÷ Restate's", c.wait(repriseGo, restate), 0.25)
	r.atMost("W1, one client's wait ÷ DBOS's", c.wait(repriseGo, dbosSQLite), 1)
	r.atMost("Bytes stored for a W1 ÷ DBOS's", ratio(c.many[repriseGo].stored, c.many[dbosSQLite].stored), 1)
}

func holdW2(r *report, c comparison) {
	r.atLeast("W2, native ÷ Restate", c.speed(repriseNative, restate), 1.5)
	r.atMost("W2, native, one client's wait ÷ Restate's", c.wait(repriseNative, restate), 2.0/3)
	r.atLeast("W2 in the sandbox ÷ Restate", c.speed(repriseGo, restate), 1)
	r.atLeast("W2 in the sandbox, Rust ÷ Restate", c.speed(repriseRust, restate), 1.5)
	r.atLeast("W2, native, on PostgreSQL ÷ DBOS", c.speed(repriseNativePostgres, dbosPostgres), 2)
}

func holdW3(r *report, c comparison) {
	r.atLeast("W3, native ÷ Restate", c.speed(repriseNative, restate), 1)
}

// shortWorkload compares contenders on one operation, and has hold judge them.
func shortWorkload(name string, do operation, hold func(*report, comparison), names ...string) workload {
	return workload{name: name, measure: func(ctx context.Context, s *site) (*report, error) {
		contenders, err := s.open(ctx, names...)
		if err != nil {
			return nil, err
		}
		r, all := &report{}, map[int]map[string]figures{}
		for _, clients := range []int{manyClients, 1} {
			if s.clients != 0 && s.clients != clients {
				continue
			}
			rounds, err := inTurn(ctx, s, contenders, s.rounds, func(c contender) (costedSample, error) {
				return measureCosts(ctx, c, do, clients, s.length)
			})
			if err != nil {
				return nil, err
			}
			r.line("%s, clients: %d\nengine\t%s\tpeak MiB\tbytes/workflow\tCPU µs/workflow: %s", name, clients, figureColumns, usageColumns)
			all[clients] = map[string]figures{}
			for _, c := range contenders {
				all[clients][c.name] = r.addRounds(c.name, rounds[c.name])
			}
		}
		hold(r, comparison{all[manyClients], all[1]})
		return r, nil
	}}
}

// A costedSample is a sample, with what it cost.
type costedSample struct {
	sample
	peakMemory, stored int64
	usage              usage
}

func measureCosts(ctx context.Context, c contender, do operation, clients int, length time.Duration) (round costedSample, err error) {
	// While the others had their rounds, its pools and caches have emptied.
	if _, err := measure(ctx, c.engine, do, clients, length/6); err != nil {
		return round, err
	}
	before, beforeErr := storedBytes(ctx, c.storeURL)
	peak, used := watchMemory(append([]int{c.worker}, c.pids...)...), usageOf(c)
	round.sample, err = measure(ctx, c.engine, do, clients, length)
	round.usage, round.peakMemory = usageOf(c).plus(-1, used), peak()
	after, afterErr := storedBytes(ctx, c.storeURL)
	round.stored = after - before
	return round, errors.Join(err, beforeErr, afterErr)
}

func (r *report) addRounds(name string, rounds []costedSample) figures {
	var samples []sample
	var peak, stored, workflows int64
	var used usage
	for _, round := range rounds {
		samples, peak, used = append(samples, round.sample), max(peak, round.peakMemory), used.plus(1, round.usage)
		stored, workflows = stored+round.stored, workflows+int64(len(round.latencies))
	}
	f, bytes := summarize(samples), "-"
	if f.stored = float64(stored) / float64(workflows); stored != 0 {
		bytes = fmt.Sprintf("%.0f", f.stored)
	}
	r.line("%s\t%s\t%s\t%s\t%s", name, f, shownMiB(peak), bytes, used.each(workflows))
	return f
}
