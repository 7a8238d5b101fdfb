package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/reprise-engine/reprise/host"

	"github.com/reprise-engine/reprise/sdk/client"
)

const (
	// mostWakeGrowth is what -check allows the long run's wake to cost, in times the short one's.
	mostWakeGrowth = 3.0
	// longRunSnapshots is the long run's length, in times the short one's.
	longRunSnapshots = 100
	wakesPerRound    = 20
	noSnapshot       = -1
)

// wakeTimes compare a short and a long run that are equally far past their last
// snapshots. Otherwise the ratio would tell only where each happened to stand.
type wakeTimes struct {
	// distance is the number of events since the snapshot, or noSnapshot.
	distance int
	events   [2]int
	each     [2]time.Duration
}

// sleepers are the two runs. They grow on a host that takes no snapshots, so
// that each has just the one that is asked for, and wake on one that caches nothing.
type sleepers struct {
	waking *repriseEngine
	runs   [2]*tally
}

func measureWake(ctx context.Context, s *site) (*report, error) {
	every := s.snapshotEvents
	hosts, err := s.embedHosts(ctx, host.Limits{SnapshotEvents: math.MaxInt32}, host.Limits{SnapshotEvents: int64(every), CacheBytes: 1})
	if err != nil {
		return nil, err
	}
	if err := hosts[0].deploy(ctx, s.module, client.DeployOptions{}); err != nil {
		return nil, err
	}
	growing, p := hosts[0].repriseEngine, &sleepers{waking: hosts[1].repriseEngine}
	for i, events := range []int{every - 1, every*longRunSnapshots - 1} {
		if p.runs[i], err = tallyWithEvents(ctx, growing, events); err != nil {
			return nil, err
		}
	}
	without, err := p.measure(ctx, s.rounds, noSnapshot)
	if err == nil {
		err = p.snapshot(ctx)
	}
	if err != nil {
		return nil, err
	}
	var all []wakeTimes
	for _, distance := range []int{0, every / 2, every - 1} {
		more := every + distance - p.runs[0].events()
		for _, run := range p.runs {
			if _, err := run.signal(ctx, more, growing); err != nil {
				return nil, err
			}
		}
		times, err := p.measure(ctx, s.rounds*wakesPerRound, distance)
		if err != nil {
			return nil, err
		}
		all = append(all, times)
	}
	return reportOfWakes(append(all, without)...), nil
}

// snapshot gives each run the event that makes one due.
func (p *sleepers) snapshot(ctx context.Context) error {
	for _, run := range p.runs {
		before, err := statOf(ctx, "commits", p.waking)
		if err == nil {
			_, err = run.signal(ctx, 1, p.waking)
		}
		if err == nil { // The snapshot is a commit of its own.
			err = p.await(ctx, "commits", before+2)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (p *sleepers) await(ctx context.Context, stat string, want int64) error {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	for {
		if got, err := statOf(ctx, stat, p.waking); err != nil {
			return fmt.Errorf("wait for %s to be %d: %w", stat, want, err)
		} else if got == want {
			return nil
		}
	}
}

func (p *sleepers) measure(ctx context.Context, n, distance int) (wakeTimes, error) {
	times, err := alternate(n, func(which int) (time.Duration, error) { return p.wake(ctx, p.runs[which], distance) })
	if err != nil {
		return wakeTimes{}, err
	}
	events := [2]int{p.runs[0].events(), p.runs[1].events()}
	return wakeTimes{distance, events, [2]time.Duration{median(times[0]), median(times[1])}}, nil
}

// wake times a query, which unlike a signal has no commit to hide the cost behind.
func (p *sleepers) wake(ctx context.Context, run *tally, distance int) (time.Duration, error) {
	if err := p.await(ctx, "cached_runs", 0); err != nil {
		return 0, err
	}
	restored, restoredErr := statOf(ctx, "restored_snapshots", p.waking)
	replayed, replayedErr := statOf(ctx, "replayed_events", p.waking)
	began := time.Now()
	if err := errors.Join(restoredErr, replayedErr, run.check(ctx, p.waking)); err != nil {
		return 0, err
	}
	took := time.Since(began)
	if distance == noSnapshot {
		distance = run.events()
	} else {
		restored++
	}
	// The counters confirm how the run was woken.
	return took, errors.Join(
		p.await(ctx, "restored_snapshots", restored), p.await(ctx, "replayed_events", replayed+int64(distance)))
}

func reportOfWakes(all ...wakeTimes) *report {
	r := &report{}
	r.line("wake\tshort run\tms\tlong run\tms")
	for _, w := range all {
		where := "with no snapshot"
		if w.distance != noSnapshot {
			where = fmt.Sprintf("%d events after a snapshot", w.distance)
			r.atMost("The long run's wake ÷ the short one's, "+where, float64(w.each[1])/float64(w.each[0]), mostWakeGrowth)
		}
		r.line("%s\t%d events\t%.2f\t%d events\t%.2f", where, w.events[0], ms(w.each[0]), w.events[1], ms(w.each[1]))
	}
	return r
}
