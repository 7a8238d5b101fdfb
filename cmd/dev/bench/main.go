// Bench measures reprise and its peers in turn, on one machine, and checks every result.
// `make bench` runs it, and -help lists its flags.
//
// It is a module of its own, so that reprise does not depend on its peers. A new peer
// is a file and a line in openers, and a new workload a file and a line in workloads.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/reprise-engine/reprise/cmd/dev/testdb"
	"github.com/reprise-engine/reprise/host/duration"
)

type options struct {
	reprise, dir string
	// baseline is an earlier reprise, or empty.
	baseline string
	rounds   int
	length   time.Duration
	// only names the one workload to run, and engines matches the contenders' names. Each may be empty.
	only, engines string
	// clients, unless 0, is the only number of clients with which W1, W2 and W3 run.
	clients int
	// store is a key of stores, or empty for each workload's default.
	store string
	// These size the workloads.
	longRunEvents, sendsPerTurn, signals, runs, snapshotEvents, activities, steps int
}

const defaultRuns = 1_000_000

func (o options) wants(workload string) bool { return o.only == "" || o.only == workload }

func main() {
	o := options{longRunEvents: 10_000, sendsPerTurn: 1000, snapshotEvents: 1000, activities: 1000, steps: 10_000}
	o.length = 3 * time.Second
	flag.StringVar(&o.reprise, "reprise", "", "the reprise `binary`")
	flag.StringVar(&o.baseline, "baseline", "", "an earlier reprise `binary`, whose run the workload edit compares dev with")
	flag.StringVar(&o.dir, "dir", os.TempDir(), "a `folder` for the databases, on a real disk")
	flag.IntVar(&o.rounds, "rounds", 5, "rounds for each engine, after a warm-up")
	flag.Func("length", "the `length` of a round (default 3s)", func(text string) (err error) {
		o.length, err = duration.Parse(text)
		return err
	})
	flag.StringVar(&o.engines, "engines", "", "compare only the engines whose names match this `regexp`")
	flag.IntVar(&o.clients, "clients", 0, "run W1, W2 and W3 only with this `number` of clients, 1 or 64")
	flag.StringVar(&o.only, "only", "", "run one `workload` alone: "+strings.Join(workloadNames(), ", "))
	flag.StringVar(&o.store, "store", "", "reprise's `store`, by default postgres for several hosts and otherwise sqlite: sqlite, postgres or mysql.\nA server is started for the purpose, with its data in the system's temporary folder")
	flag.IntVar(&o.signals, "signals", 5000, "signals in a round of hosts")
	flag.IntVar(&o.runs, "runs", defaultRuns, "runs for sleepers, and for full-store and filters, which run only if -only names them; timers has a tenth.\nThe counts of neighbours, waits, modules and deploys are in proportion")
	check := flag.Bool("check", false, "fail if reprise misses a target")
	flag.Parse()
	_, knownStore := stores[o.store]
	knownNames := (o.store == "" || knownStore) && slices.ContainsFunc(workloadNames(), o.wants)
	if o.reprise == "" || !knownNames || !slices.Contains([]int{0, 1, manyClients}, o.clients) || o.signals < 1 || o.runs < 10 || o.rounds < 1 || flag.NArg() > 0 {
		flag.Usage()
		os.Exit(2)
	}

	if _, err := findRestate(); err == nil {
		if err := isolate(context.Background(), o.reprise); err != nil {
			fmt.Fprintln(os.Stderr, "Restate needs a network namespace:", err)
		}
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
func bench(ctx context.Context, o options, out io.Writer) (results []*report, err error) {
	for _, w := range workloads {
		if !o.wants(w.name) || (w.onRequest && o.only == "") {
			continue
		}
		r, err := w.onSite(ctx, o)
		// What was asked for by name must not pass by being left out.
		if errors.Is(err, testdb.ErrNotInstalled) && o.only == "" && o.store == "" {
			fmt.Fprintf(os.Stderr, "Leaving out %s: %v\n", w.name, err)
			results = append(results, unmeasured(w.name))
			continue
		}
		if err == nil {
			results, err = append(results, r), r.print(out)
		}
		if err != nil {
			return results, fmt.Errorf("%s: %w", w.name, err)
		}
	}
	return results, nil
}
