package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/reprise-engine/reprise/cmd/dev/harness"
	"github.com/reprise-engine/reprise/cmd/dev/testdb"
	"github.com/reprise-engine/reprise/cmd/dev/testtools"
)

func TestMain(m *testing.M) {
	if _, err := findRestate(); err == nil {
		binary, err := harness.Binary()
		if err == nil {
			err = isolate(context.Background(), binary)
		}
		if err != nil {
			fmt.Fprintln(os.Stderr, "Restate needs a network namespace:", err)
		}
	}
	m.Run()
}

func buildReprise(t *testing.T) string {
	t.Helper()
	binary, err := harness.Binary()
	if err != nil {
		t.Fatal(err)
	}
	return binary
}

func TestEveryEngineRunsEveryWorkload(t *testing.T) {
	var out strings.Builder
	// A round of no length is one operation for each client.
	o := options{
		reprise: buildReprise(t), dir: t.TempDir(), rounds: 1, longRunEvents: 50, sendsPerTurn: 2, store: "sqlite",
		signals: 100, snapshotEvents: 5, activities: 20, steps: 20, runs: 100,
	}
	results, err := bench(t.Context(), o, &out)
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{
		"W1, clients: 64", "W1, clients: 1", "W2, clients: 64", "W3, clients: 1", "\nreprise ", "\nreprise, native ", "\nDBOS ", "chain of 20 activities", "fan-out of 2 activities",
		"\nmessage and reply ", "100 sleeping runs", "10 timers due", "twice its peak", "met     Timers that were early",
		"with 50 events", "last 10 of 100 turns", "in a run of 200", "100 signals to one run on sqlite", "activity task, poll on the same host", "504 events", "replay of 20 activities",
		"\nwith a native activity ", "\nruns that loop ", "2 runs whose activity waits", "modules in use", "after 2 deploys",
	} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("the report lacks %q:\n%s", want, out.String())
		}
	}
	if strings.Contains(out.String(), "closed runs") || len(results) != len(workloads)-2 {
		t.Errorf("%d workloads ran:\n%s", len(results), out.String())
	}
	for name := range openers {
		t.Run(name, func(t *testing.T) {
			if strings.Contains(out.String(), "\n"+name+"  ") {
				return
			}
			if strings.Contains(name, "Rust") {
				testtools.Need(t, testtools.Rust)
			}
			if strings.Contains(name, "TypeScript") {
				testtools.Need(t, testtools.TypeScript)
			}
			if name == restate {
				_, err := findRestate()
				testtools.Need(t, func() error { return errors.Join(err, onlyLoopback(net.Interfaces)) })
			}
			if strings.Contains(name, "Temporal") {
				testtools.Need(t, testtools.Temporal)
			}
			if strings.Contains(name, "PostgreSQL") {
				testdb.Start(t, testdb.Postgres)
			}
			t.Error("it is left out, though it has all that it needs")
		})
	}
	o.only = "query"
	if results, err := bench(t.Context(), o, &out); err != nil || len(results) != 1 {
		t.Errorf("with -only, got %v, %v", results, err)
	}
}

// idle is an engine that returns its input without running the activities.
type idle struct{}

func (idle) run(_ context.Context, _ string, input, output any) error {
	reflect.ValueOf(output).Elem().Set(reflect.ValueOf(input))
	return nil
}

func TestAWrongResultFailsTheRound(t *testing.T) {
	for i, do := range []operation{w1, w2, w3} {
		if _, err := measure(t.Context(), idle{}, do, 4, 0); err == nil || !strings.Contains(err.Error(), "wrong result") {
			t.Errorf("W%d: got %v", i+1, err)
		}
	}
}

func TestRestateIsRefusedANetworkThatLeadsAnywhere(t *testing.T) {
	t.Setenv("PATH", t.TempDir()) // so that nothing starts if the refusal is broken
	loopback := net.Interface{Name: "lo", Flags: net.FlagLoopback | net.FlagUp}
	for _, tc := range []struct {
		interfaces []net.Interface
		err        error
		want       string
	}{
		{[]net.Interface{loopback, {Name: "eth0", Flags: net.FlagUp}}, nil, "this one has eth0"},
		{[]net.Interface{{Name: "down0"}, loopback}, nil, "this one has down0"},
		{nil, errors.New("no list"), "no list"},
		{[]net.Interface{loopback}, nil, "executable file not found"},
	} {
		_, err := openRestate(func() ([]net.Interface, error) { return tc.interfaces, tc.err })(t.Context(), &site{})
		if err == nil || !strings.Contains(err.Error(), tc.want) {
			t.Errorf("with %v: got %v, want %q", tc.interfaces, err, tc.want)
		}
	}
}

func TestAStoreThatDoesNotSyncIsRefused(t *testing.T) {
	db, err := sql.Open("sqlite", filepath.Join(t.TempDir(), "a.db")+"?_pragma=journal_mode(WAL)&_pragma=synchronous(NORMAL)")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = db.Close() }()
	if err := checkDurable(t.Context(), db, 1); err == nil || !strings.Contains(err.Error(), "synchronous=1") {
		t.Fatalf("got %v", err)
	}
}

func TestSummary(t *testing.T) {
	got := summarize([]sample{
		{time.Second, []time.Duration{9, 1, 2}},
		{time.Second, []time.Duration{3}},
		{time.Second, []time.Duration{5, 4}},
	})
	if want := (figures{perSecond: 2, slowest: 1, fastest: 3, median: 3, p99: 9}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestCheckHoldsShortWorkflowsToTheirTargets(t *testing.T) {
	for name, tc := range map[string]struct {
		contender string
		figures   figures
		misses    int
	}{
		"each is just met":        {temporal, figures{}, 0},
		"reprise is slower":       {repriseGo, figures{perSecond: 299, median: 30, stored: 2000}, 1},
		"it stores more":          {repriseGo, figures{perSecond: 300, median: 30, stored: 2001}, 1},
		"one client waits longer": {repriseGo, figures{perSecond: 300, median: 31, stored: 2000}, 2},
		"the worker is slower":    {repriseNative, figures{perSecond: 99, median: 81}, 3},
		"Restate is faster":       {restate, figures{perSecond: 101, median: 120}, 3},
		"DBOS is faster":          {dbosPostgres, figures{perSecond: 51}, 1},
		"Restate was left out":    {restate, figures{}, 7},
	} {
		all := map[string]figures{
			repriseGo: {perSecond: 300, median: 30, stored: 2000}, repriseRust: {perSecond: 150},
			repriseNative: {perSecond: 150, median: 80}, repriseNativePostgres: {perSecond: 100},
			restate: {perSecond: 100, median: 120}, dbosSQLite: {median: 30, stored: 2000}, dbosPostgres: {perSecond: 50},
		}
		all[tc.contender] = tc.figures
		r := &report{}
		for _, hold := range []func(*report, comparison){holdW1, holdW2, holdW3} {
			hold(r, comparison{all, all})
		}
		if len(r.misses()) != tc.misses {
			t.Errorf("%s: got %v", name, r.misses())
		}
	}
}

func TestCheckBoundsGrowth(t *testing.T) {
	for long, misses := range map[time.Duration]int{500: 0, 1500: 0, 1501: 1} {
		r := &report{}
		r.addGrowth("query", "short", "long", 1000, long)
		if got := r.misses(); len(got) != misses {
			t.Errorf("%d against 1000: got %v", long, got)
		}
	}
}

func TestCheckBoundsDelivery(t *testing.T) {
	for _, tc := range []struct {
		delay     time.Duration
		elsewhere bool
		misses    int
	}{{3000, false, 0}, {3001, false, 1}, {9000, true, 0}} {
		r := &report{}
		r.addDelivery("workflow", tc.elsewhere, tc.delay, 1000)
		if len(r.misses()) != tc.misses {
			t.Errorf("%+v against 1000: got %v", tc, r.misses())
		}
	}
}

func TestCheckBoundsWakesFromSnapshots(t *testing.T) {
	for _, tc := range []struct {
		distance, misses int
		long             time.Duration
	}{{0, 0, 3000}, {0, 1, 3001}, {999, 1, 3001}, {noSnapshot, 0, 100_000}} {
		if got := reportOfWakes(wakeTimes{distance: tc.distance, each: [2]time.Duration{1000, tc.long}}).misses(); len(got) != tc.misses {
			t.Errorf("%+v against 1000: got %v", tc, got)
		}
	}
}

func TestCheckHoldsReplayToTemporal(t *testing.T) {
	for took, misses := range map[time.Duration]int{1000: 0, 1001: 1} {
		if got := reportOfReplays(1, took, 1000).misses(); len(got) != misses {
			t.Errorf("%d against 1000: got %v", took, got)
		}
	}
}

func TestTemporalChecksTheHistoryToItsEnd(t *testing.T) {
	const activities = 1000
	for last, passes := range map[string]bool{"step": true, "renamed": false} {
		replay, err := temporalReplay(activities, func(i int) string {
			if i == activities-1 {
				return last
			}
			return "step"
		})
		if err != nil {
			t.Fatal(err)
		}
		if err := replay(); passes != (err == nil) || (!passes && !strings.Contains(err.Error(), "nondeterministic")) {
			t.Errorf("with a last activity named %s: got %v", last, err)
		}
	}
}
