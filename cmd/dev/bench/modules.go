package main

import (
	"context"
	"fmt"
	"time"

	"github.com/reprise-engine/reprise/cmd/dev/load"
	"github.com/reprise-engine/reprise/sdk/client"
)

func measureModules(ctx context.Context, s *site) (*report, error) {
	wasm, err := load.SmallGuest()
	if err != nil {
		return nil, err
	}
	counts, workflows := [2]int{s.share(10), s.share(200)}, s.share(4000)
	var hosts [2]*repriseEngine
	var clients [2][]*client.Client
	for which, count := range counts {
		started, err := s.newHosts(ctx, 1)
		if err != nil {
			return nil, err
		}
		hosts[which] = started[0]
		for n := range count {
			c, err := load.Namespace(ctx, started[0].address, fmt.Sprint("team-", n), load.Edition(wasm, n))
			if err != nil {
				return nil, err
			}
			clients[which] = append(clients[which], c)
		}
	}
	costs, err := alternate(s.rounds, func(which int) (time.Duration, error) {
		before := processorTime(hosts[which].pid())
		err := load.Each(ctx, workflows, manyClients, func(ctx context.Context, i int) error {
			n := i % counts[which]
			return load.RunEdition(ctx, clients[which][n], n)
		})
		return (processorTime(hosts[which].pid()) - before) / time.Duration(workflows), err
	})
	if err != nil {
		return nil, err
	}
	r := &report{}
	r.line("modules in use\tprocessor ms a workflow\tMiB")
	for which, count := range counts {
		r.line("%d\t%.2f\t%s", count, ms(median(costs[which])), shownMiB(memoryBytes(hosts[which].pid())))
	}
	r.atMost("A workflow's cost with many modules ÷ with few", ratio(median(costs[1]), median(costs[0])), 2)
	return r, nil
}

func measureDeploys(ctx context.Context, s *site) (*report, error) {
	host, clients, err := s.newNamespaces(ctx, []string{"busy"})
	if err != nil {
		return nil, err
	}
	wasm, _ := load.Guest() // It has just been deployed.
	deploys, quiet := s.share(200), 20*s.length
	idleAfter := func(from, to int) (bytes int64, _ error) {
		for n := from; n <= to; n++ {
			if _, err := clients[0].Deploy(ctx, load.Edition(wasm, n), client.DeployOptions{}); err != nil {
				return 0, err
			}
			if err := load.RunEdition(ctx, clients[0], n); err != nil {
				return 0, err
			}
		}
		pause(ctx, quiet)
		return memoryBytes(host.pid()), nil
	}
	before, err := idleAfter(0, 0)
	if err != nil {
		return nil, err
	}
	after, err := idleAfter(1, deploys)
	r := &report{}
	r.line("A host and its plugins, idle for %.0f s\nMiB with one module\tMiB after %d deploys with a run each", quiet.Seconds(), deploys)
	r.line("%s\t%s", shownMiB(before), shownMiB(after))
	r.atMost("MiB that the deploys have left", measuredMiB(after)-measuredMiB(before), 100)
	return r, err
}
