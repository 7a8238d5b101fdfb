package main

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/reprise-engine/reprise/cmd/dev/load"
	"github.com/reprise-engine/reprise/sdk/client"
)

// share scales a count that is meant for the default of -runs.
func (s *site) share(count int) int { return max(count*s.runs/defaultRuns, 2) }

// newNamespaces starts a host, and deploys the guest of package load in namespaces of it.
func (s *site) newNamespaces(ctx context.Context, names []string, stubs ...*load.Stub) (*repriseEngine, []*client.Client, error) {
	wasm, err := load.Guest()
	if err != nil {
		return nil, nil, err
	}
	hosts, err := s.newHosts(ctx, 1)
	clients := make([]*client.Client, len(names))
	for i := 0; i < len(names) && err == nil; i++ {
		clients[i], err = load.Namespace(ctx, hosts[0].address, names[i], wasm, stubs...)
	}
	if err != nil {
		return nil, nil, err
	}
	return hosts[0], clients, nil
}

// newStub answers after 10 s, at the default of -length.
func (s *site) newStub() *load.Stub {
	stub := load.NewStub(s.length * 10 / 3)
	s.atEnd(func() error {
		stub.Release()
		stub.Close()
		return nil
	})
	return stub
}

var probeNames = [2]string{"a sleep of 10 ms", "an activity"}

// probe runs both probes in turn for about length, and returns the p99 of each. The activity calls the stub, so that it needs a slot.
func probe(ctx context.Context, c *client.Client, stub *load.Stub, length time.Duration) (p99 [2]time.Duration, rounds int, _ error) {
	var took [2][]time.Duration
	for start := time.Now(); rounds == 0 || time.Since(start) < length; rounds++ {
		began := time.Now()
		napErr := load.Run(ctx, c, "nap", load.Input{Millis: 10}, 1)
		between := time.Now()
		if err := errors.Join(napErr, load.Run(ctx, c, "call", load.Input{URL: stub.URL}, 0)); err != nil {
			return p99, 0, err
		}
		took[0], took[1] = append(took[0], between.Sub(began)), append(took[1], time.Since(between))
	}
	for i := range took {
		slices.Sort(took[i])
		p99[i] = percentile(took[i], 99)
	}
	return p99, rounds, nil
}

func measureNeighbours(ctx context.Context, s *site) (*report, error) {
	r, stub, length := &report{}, s.newStub(), 3*s.length
	prompt := load.NewStub(0)
	defer prompt.Close()
	r.line("Another namespace's p99, in ms\nbeside\t%s\t%s\trounds", probeNames[0], probeNames[1])
	for _, busy := range []struct {
		what, workflowType string
		runs               int
		input              load.Input
	}{
		{"a parent that computes", "parent", 1, load.Input{Count: s.share(200), Rounds: 200, Millis: 100}},
		{"runs that loop", "stuck", s.share(70), load.Input{Millis: 100}},
		{"activities that wait", "call", s.share(1280), load.Input{URL: stub.URL}},
	} {
		host, clients, err := s.newNamespaces(ctx, []string{"busy", "other"}, stub, prompt)
		if err != nil {
			return nil, err
		}
		_, _, warmUpErr := probe(ctx, clients[1], prompt, s.length/3)
		idle, idleRounds, idleErr := probe(ctx, clients[1], prompt, length)
		_, startErr := load.Start(ctx, clients[0], busy.runs, busy.workflowType, busy.input)
		beside, rounds, err := probe(ctx, clients[1], prompt, length)
		// The load is not waited for, and would slow the next one's figures.
		host.kill()
		if err := errors.Join(warmUpErr, idleErr, startErr, err); err != nil {
			return nil, err
		}
		r.line("nothing\t%.1f\t%.1f\t%d", ms(idle[0]), ms(idle[1]), idleRounds)
		r.line("%s\t%.1f\t%.1f\t%d", busy.what, ms(beside[0]), ms(beside[1]), rounds)
		for i, name := range probeNames {
			r.atMost("The p99 of "+name+" beside "+busy.what+" ÷ on an idle host", ratio(beside[i], idle[i]), 10)
		}
	}
	return r, nil
}

func measureWaits(ctx context.Context, s *site) (*report, error) {
	stub, count := s.newStub(), s.share(10_000)
	host, clients, err := s.newNamespaces(ctx, []string{"busy"}, stub)
	if err != nil {
		return nil, err
	}
	began, peak := time.Now(), watchMemory(host.pid())
	defer peak()
	runs, err := load.Start(ctx, clients[0], count, "call", load.Input{URL: stub.URL})
	started := time.Since(began)
	if err == nil {
		err = load.ExpectAll(ctx, runs, 0)
	}
	r, took := &report{}, time.Since(began).Seconds()
	r.line("%d runs whose activity waits %.0f s\nall started in s\tall finished in s\tpeak MiB", count, (s.length * 10 / 3).Seconds())
	r.line("%.1f\t%.1f\t%s", started.Seconds(), took, shownMiB(peak()))
	r.atMost("Seconds until all have finished", took, 30)
	return r, err
}
