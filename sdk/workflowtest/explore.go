package workflowtest

import (
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

const seedVariable = "REPRISE_SEED"

// Explore runs test once for each seed from 1 to seeds, as a subtest with a new
// [Env]. The seed decides the order of all that is due at the same moment on the
// clock: results of activities, timers, deliveries between workflows, and the
// functions given to [Env.After]. It decides the runs' IDs and random numbers too.
//
// Explore stops at the first seed that fails, and prints the command that repeats
// it. If $REPRISE_SEED is set, it runs that seed alone.
func Explore(t *testing.T, module string, seeds int, test func(*testing.T, *Env), opts ...Option) {
	t.Helper()
	if seeds < 1 {
		t.Fatalf("workflowtest: Explore was given %d seeds: it needs at least 1", seeds)
	}
	first := uint64(1)
	if text := os.Getenv(seedVariable); text != "" {
		var err error
		if first, err = strconv.ParseUint(text, 10, 64); err != nil || first == 0 {
			t.Fatalf("workflowtest: %s is %q: it must be a whole number, 1 or more", seedVariable, text)
		}
		seeds = 1
	}
	// A module that does not build is no seed's fault.
	for _, path := range newConfig(module, opts).modules {
		if _, err := moduleAt(path).hash(); err != nil {
			t.Fatalf("workflowtest: %v", err)
		}
	}
	pattern := runPattern(t.Name())
	for i := range uint64(seeds) {
		seed := first + i
		passed := t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			// A clean-up runs after a panic too.
			t.Cleanup(func() {
				if t.Failed() {
					_, _ = fmt.Fprintf(t.Output(), "Seed %d fails. Repeat it with: %s=%d go test -run %s\n", seed, seedVariable, seed, pattern)
				}
			})
			test(t, newEnv(t, module, seed, opts))
		})
		if !passed {
			t.FailNow()
		}
	}
}

// runPattern matches one test's name, and is quoted for a shell.
func runPattern(name string) string {
	pattern := "^" + strings.ReplaceAll(regexp.QuoteMeta(name), "/", "$/^") + "$"
	return "'" + strings.ReplaceAll(pattern, "'", `'\''`) + "'"
}
