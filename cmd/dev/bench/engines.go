package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"regexp"

	"github.com/reprise-engine/reprise/cmd/dev/testdb"
)

// An engine runs workflows, and syncs each commit to disk.
type engine interface {
	// run starts a workflow, waits for it, and decodes its result into output.
	run(ctx context.Context, workflow string, input, output any) error
}

// A contender is an engine as it stands in a table.
type contender struct {
	engine
	name string
	// pids are those of its servers, but for a database's. It has none if it runs in this process.
	pids []int
	// worker and database are the IDs of those processes, or 0.
	worker, database int
	storeURL         string
}

// The names of the contenders. Those that do not say otherwise are on SQLite, and reprise's guest is in Go.
const (
	repriseGo             = "reprise"
	repriseRust           = "reprise, Rust"
	repriseNative         = "reprise, native"
	repriseTypeScript     = "reprise, TypeScript"
	repriseNativePostgres = "reprise, native, PostgreSQL"
	restate               = "Restate"
	dbosSQLite            = "DBOS"
	dbosPostgres          = "DBOS, PostgreSQL"
	temporal              = "Temporal"
)

type opener func(context.Context, *site) (contender, error)

var openers = map[string]opener{
	repriseGo:             openReprise("go", ""),
	repriseRust:           openReprise("rust", ""),
	repriseTypeScript:     openReprise("typescript", ""),
	repriseNative:         withWorker(openReprise("go", "")),
	repriseNativePostgres: withWorker(openReprise("go", "postgres")),
	restate:               openRestate(net.Interfaces),
	dbosSQLite:            openDBOS("sqlite"),
	dbosPostgres:          openDBOS("postgres"),
	temporal:              openTemporal,
}

// open starts those of the contenders that -engines lets through and that are installed, each on a new store.
// A target that needs one of the others counts as missed.
func (s *site) open(ctx context.Context, names ...string) (opened []contender, _ error) {
	for _, name := range names {
		if wanted, err := regexp.MatchString(s.engines, name); err != nil {
			return nil, fmt.Errorf("-engines: %w", err)
		} else if !wanted {
			continue
		}
		c, err := openers[name](ctx, s)
		if errors.Is(err, testdb.ErrNotInstalled) {
			fmt.Fprintf(os.Stderr, "Leaving out %s: %v\n", name, err)
			continue
		} else if err != nil {
			return nil, fmt.Errorf("start %s: %w", name, err)
		}
		c.name = name
		opened = append(opened, c)
	}
	return opened, nil
}

// withEachGuest has watch add to r for reprise with each guest, which has the machine to itself meanwhile.
func (s *site) withEachGuest(
	ctx context.Context, r *report, watch func(context.Context, *report, contender) error,
) (*report, error) {
	for _, name := range []string{repriseGo, repriseRust} {
		opened, err := s.open(ctx, name)
		for _, c := range opened {
			err = errors.Join(watch(ctx, r, c), c.engine.(*repriseEngine).close())
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	// The Go guest has the targets, and the workload must not pass because it was left out.
	if len(r.targets) == 0 {
		r.targets = unmeasured(repriseGo).targets
	}
	return r, nil
}

// inTurn gives each contender its rounds in turn, so that a slow spell of the machine falls on all of them.
func inTurn[Round any](ctx context.Context, s *site, contenders []contender, rounds int, do func(contender) (Round, error)) (map[string][]Round, error) {
	results := map[string][]Round{}
	for range rounds {
		for _, c := range contenders {
			awaitQuiet(ctx, s.length)
			round, err := do(c)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", c.name, err)
			}
			results[c.name] = append(results[c.name], round)
		}
	}
	return results, nil
}
