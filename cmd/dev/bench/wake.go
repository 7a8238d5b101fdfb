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

// wakes compare a short and a long run that are equally far past their last
// snapshots. Otherwise the ratio would tell only where each happened to stand.
type wakes []wakeTimes

type wakeTimes struct {
	// distance is the number of events since the snapshot, or noSnapshot.
	distance int
	events   [2]int
	each     [2]time.Duration
}

// sleepers are the two runs. They grow on a host that takes no snapshots, so
// that each has just the one that is asked for, and wake on one that caches nothing.
type sleepers struct {
	growing, waking *repriseEngine
	runs            [2]*client.Workflow
	events          [2]int
}

func measureWake(ctx context.Context, s *site) (*report, error) {
	every := s.snapshotEvents
	hosts, err := s.embedHosts(ctx, host.Limits{SnapshotEvents: math.MaxInt32}, host.Limits{SnapshotEvents: int64(every), CacheBytes: 1})
	if err != nil {
		return nil, err
	}
	p := &sleepers{growing: hosts[0], waking: hosts[1], events: [2]int{every - 1, every*longRunSnapshots - 1}}
	for i, events := range p.events {
		if p.runs[i], err = runWithEvents(ctx, p.growing.client, events); err != nil {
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
	var all wakes
	for _, distance := range []int{0, every / 2, every - 1} {
		if err := p.grow(ctx, every+distance-p.events[0]); err != nil {
			return nil, err
		}
		times, err := p.measure(ctx, s.rounds*wakesPerRound, distance)
		if err != nil {
			return nil, err
		}
		all = append(all, times)
	}
	return append(all, without).report(), nil
}

func (p *sleepers) grow(ctx context.Context, events int) error {
	p.events = [2]int{p.events[0] + events, p.events[1] + events}
	return errors.Join(tick(ctx, p.runs[0], events), tick(ctx, p.runs[1], events))
}

// snapshot gives each run the event that makes one due.
func (p *sleepers) snapshot(ctx context.Context) error {
	for i, run := range p.runs {
		before, err := p.waking.stat(ctx, "commits")
		if err == nil {
			err = p.waking.client.Workflow(run.ID).Signal(ctx, "tick", nil)
		}
		if err == nil { // The snapshot is a commit of its own.
			err = p.await(ctx, "commits", before+2)
		}
		if p.events[i]++; err != nil {
			return err
		}
	}
	return nil
}

func (p *sleepers) await(ctx context.Context, stat string, want int64) error {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	for {
		if got, err := p.waking.stat(ctx, stat); err != nil {
			return fmt.Errorf("wait for %s to be %d: %w", stat, want, err)
		} else if got == want {
			return nil
		}
	}
}

func (p *sleepers) measure(ctx context.Context, n, distance int) (wakeTimes, error) {
	var times [2][]time.Duration
	for range 1 + n {
		for i := range p.runs {
			took, err := p.wake(ctx, i, distance)
			if err != nil {
				return wakeTimes{}, fmt.Errorf("wake the run with %d events: %w", p.events[i], err)
			}
			times[i] = append(times[i], took)
		}
	}
	return wakeTimes{distance, p.events, [2]time.Duration{median(times[0][1:]), median(times[1][1:])}}, nil
}

// wake times a query, which unlike a signal has no commit to hide the cost behind.
func (p *sleepers) wake(ctx context.Context, i, distance int) (time.Duration, error) {
	if err := p.await(ctx, "cached_runs", 0); err != nil {
		return 0, err
	}
	before, err := p.work(ctx)
	if err != nil {
		return 0, err
	}
	var signals int
	began := time.Now()
	if err := p.waking.client.Workflow(p.runs[i].ID).Query(ctx, "count", nil, &signals); err != nil {
		return 0, err
	}
	took := time.Since(began)
	want := wakeWork{restored: before.restored + 1, replayed: before.replayed + int64(distance)}
	if distance == noSnapshot {
		want = wakeWork{restored: before.restored, replayed: before.replayed + int64(p.events[i])}
	}
	after, err := p.work(ctx)
	if err == nil && (after != want || signals != p.events[i]-startEvents) {
		err = fmt.Errorf("it counted %d signals, and the host's work went from %+v to %+v, not to %+v", signals, before, after, want)
	}
	return took, err
}

type wakeWork struct{ restored, replayed int64 }

func (p *sleepers) work(ctx context.Context) (w wakeWork, err error) {
	if w.restored, err = p.waking.stat(ctx, "restored_snapshots"); err == nil {
		w.replayed, err = p.waking.stat(ctx, "replayed_events")
	}
	return w, err
}

func (all wakes) report() *report {
	r := &report{}
	r.line("wake\tshort run\tms\tlong run\tms\tratio")
	for _, w := range all {
		where, ratio := "with no snapshot", float64(w.each[1])/float64(w.each[0])
		if w.distance != noSnapshot {
			where = fmt.Sprintf("%d events after a snapshot", w.distance)
			r.atMost("The long run's wake ÷ the short one's, "+where, ratio, mostWakeGrowth)
		}
		r.line("%s\t%d events\t%.2f\t%d events\t%.2f\t%.2f", where, w.events[0], ms(w.each[0]), w.events[1], ms(w.each[1]), ratio)
	}
	return r
}
