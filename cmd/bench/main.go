// Bench measures reprise and its peers in turn, on one machine, and checks every result.
// Run it from this folder:
//
//	go run . -reprise PATH_TO_BINARY [-check] [-only WORKLOAD] [-store STORE]
//
// It is a module of its own, so that reprise does not depend on its peers. A new
// peer is a file and a line in engines. A new workload is a line in workloads,
// and its workflow for each engine, or else a line in growthWorkloads or storeWorkloads.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

type options struct {
	reprise, dir    string
	rounds          int
	length          time.Duration
	dbosConnections int
	// only names the one workload to run, or is empty.
	only string
	// These size the growth workloads.
	longRunEvents, sendsPerTurn int
	// store is a key of stores, or empty for each workload's default.
	store string
	// These size the store workloads.
	signals, runs, snapshotEvents, activities int
	// compiled is a folder that spares the hosts in this process from each compiling the guest.
	compiled string
}

func (o options) wants(workload string) bool { return o.only == "" || o.only == workload }

func workloadNames() (names []string) {
	for _, w := range workloads {
		names = append(names, w.name)
	}
	for _, w := range growthWorkloads {
		names = append(names, w.name)
	}
	for _, w := range storeWorkloads {
		names = append(names, w.name)
	}
	return names
}

// A result is the figures of a workload, and how they stand to its target.
type result interface {
	print(io.Writer) error
	misses() []error
}

func main() {
	o := options{longRunEvents: 10_000, sendsPerTurn: 1000, snapshotEvents: 1000, activities: 1000}
	flag.StringVar(&o.reprise, "reprise", "", "the reprise `binary`")
	flag.StringVar(&o.dir, "dir", os.TempDir(), "a `folder` for the databases, on a real disk")
	flag.IntVar(&o.rounds, "rounds", 5, "rounds for each engine, after one to warm up")
	flag.DurationVar(&o.length, "length", 3*time.Second, "the length of a round")
	flag.IntVar(&o.dbosConnections, "dbos-connections", 8, "the size of DBOS's pool; the default is its own")
	flag.StringVar(&o.only, "only", "", "run one `workload` alone: "+strings.Join(workloadNames(), ", "))
	flag.StringVar(&o.store, "store", "", "the `store` for hosts (default postgres), and for delivery, wake, replay, full-store and filters (default sqlite): sqlite, postgres, mysql or mariadb.\nA server is started for the purpose, with its data in the system's temporary folder")
	flag.IntVar(&o.signals, "signals", 5000, "signals in a round of hosts")
	flag.IntVar(&o.runs, "runs", 1_000_000, "runs for full-store and filters, which run only if -only names them")
	check := flag.Bool("check", false, "fail if reprise misses a target")
	flag.Parse()
	_, knownStore := stores[o.store]
	if o.reprise == "" || (o.store != "" && !knownStore) || o.signals < 1 || o.runs < 1 || o.rounds < 1 || o.dbosConnections < 1 || flag.NArg() > 0 || !slices.ContainsFunc(workloadNames(), o.wants) {
		flag.Usage()
		os.Exit(2)
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	results, err := bench(ctx, o, os.Stdout)
	stop()
	if *check {
		for _, r := range results {
			err = errors.Join(append(r.misses(), err)...)
		}
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

// bench prints each result as it is made.
func bench(ctx context.Context, o options, out io.Writer) (results []result, err error) {
	root, err := os.MkdirTemp(o.dir, "reprise-bench-")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(root)) }()
	o.compiled = filepath.Join(root, "compiled")
	if results, err = benchEngines(ctx, root, o, out); err != nil {
		return nil, err
	}
	for _, w := range storeWorkloads {
		if !o.wants(w.name) || (w.onRequest && o.only == "") {
			continue
		}
		r, err := w.onSite(ctx, root, o)
		// What was asked for by name must not pass by being left out.
		if errors.Is(err, errNoServer) && o.only == "" && o.store == "" {
			fmt.Fprintf(os.Stderr, "Leaving out %s: %v\n", w.name, err)
			continue
		}
		if r != nil { // Trouble in cleaning up does not spoil the figures.
			results, err = append(results, r), errors.Join(err, r.print(out))
		}
		if err != nil {
			return results, fmt.Errorf("%s: %w", w.name, err)
		}
	}
	return results, nil
}

// benchEngines runs the workloads that share one instance of each engine.
func benchEngines(ctx context.Context, root string, o options, out io.Writer) (results []result, err error) {
	if slices.ContainsFunc(storeWorkloads, func(w storeWorkload) bool { return w.name == o.only }) {
		return nil, nil
	}
	var opened []engine
	defer func() {
		for _, e := range opened {
			err = errors.Join(err, e.close())
		}
	}()
	compared := slices.DeleteFunc(slices.Clone(workloads), func(w workload) bool { return !o.wants(w.name) })
	needed := engines
	if len(compared) == 0 {
		needed = engines[:1]
	}
	for _, kind := range needed {
		fmt.Fprintln(os.Stderr, "Starting", kind.name)
		dir := filepath.Join(root, kind.name)
		if err := os.Mkdir(dir, 0o700); err != nil {
			return nil, err
		}
		e, err := kind.open(ctx, dir, o)
		if err != nil {
			return nil, fmt.Errorf("start %s: %w", kind.name, err)
		}
		opened = append(opened, e)
	}

	for _, w := range compared {
		for _, clients := range w.clients {
			c, err := compare(ctx, opened, w, clients, o)
			if err != nil {
				return nil, err
			}
			if err := c.print(out); err != nil {
				return nil, err
			}
			results = append(results, c)
		}
	}
	for _, w := range growthWorkloads {
		if !o.wants(w.name) {
			continue
		}
		growths, err := w.measure(ctx, opened[0].(*repriseEngine), o)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", w.name, err)
		}
		for _, g := range growths {
			if err := g.print(out); err != nil {
				return nil, err
			}
			results = append(results, g)
		}
	}
	return results, nil
}

// compare gives the engines their rounds in turn, so that a slow spell of the machine falls on all of them.
func compare(ctx context.Context, opened []engine, w workload, clients int, o options) (comparison, error) {
	c := comparison{workload: w, clients: clients}
	rounds := make([][]sample, len(opened))
	for range 1 + o.rounds {
		for i, e := range opened {
			s, err := measure(ctx, e, w, clients, o.length)
			if err != nil {
				return c, fmt.Errorf("%s on %s: %w", w.name, engines[i].name, err)
			}
			rounds[i] = append(rounds[i], s)
		}
	}
	for i := range opened {
		c.figures = append(c.figures, summarize(engines[i].name, rounds[i][1:])) // without the warm-up
	}
	return c, nil
}
