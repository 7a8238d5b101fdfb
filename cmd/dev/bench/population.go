package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/reprise-engine/reprise/plugins/store"
	"github.com/reprise-engine/reprise/sdk/client"
)

const (
	// rareRuns is how many of each rare kind a store has, whatever its size. They are spread evenly.
	rareRuns = 60
	// leastPopulation fills a page with runs of which there is 1 in 100.
	leastPopulation = 6000
)

var rareModule = strings.Repeat("f", 64)

// population is a store of runs to be listed. It has only their rows and attributes, which is all that a list reads.
type population struct {
	host    *repriseEngine
	module  string
	halfWay time.Time
}

// kinds are the rows of real runs, of which a population is copies.
type kinds struct {
	basic, tenth, hundredth store.Run
	rare                    [3]store.Run
}

func populate(ctx context.Context, s *site, runs int) (*population, error) {
	hosts, err := s.newHosts(ctx, 1)
	if err != nil {
		return nil, err
	}
	st, err := s.openRows(ctx, hosts[0].storeURL)
	if err != nil {
		return nil, err
	}
	s.atEnd(st.Close)
	k, err := runKinds(ctx, hosts[0].client, st)
	if err != nil {
		return nil, err
	}
	p := &population{host: hosts[0], module: k.basic.Module}
	return p, storeInBatches(ctx, st, 0, runs, func(from, to int) []store.Change {
		change := store.Change{ID: uuid.Must(uuid.NewV7()), Namespace: namespace}
		for i := from; i < to; i++ {
			run := k.at(i, runs)
			run.ID, run.WorkflowID = uuid.Must(uuid.NewV7()).String(), newWorkflowID()
			change.Runs = append(change.Runs, run)
		}
		if from <= runs/2 {
			p.halfWay = time.Now()
		}
		return []store.Change{change}
	})
}

func runKinds(ctx context.Context, c *client.Client, st store.Store) (k kinds, failures error) {
	run := func(workflow, tier string, total int, end func(*client.Workflow) error) store.Run {
		attributes := json.RawMessage(fmt.Sprintf(`{"Tier":%q,"Total":%d}`, tier, total))
		w, err := c.Start(ctx, workflow, nil, client.SearchAttributes(attributes))
		var rows []store.Run
		if err == nil {
			err = end(w)
		}
		if err == nil {
			rows, err = st.Runs(ctx, store.RunQuery{Namespace: namespace, ID: w.RunID})
		}
		if failures = errors.Join(failures, err); err != nil {
			return store.Run{}
		}
		return rows[0]
	}
	finish := func(w *client.Workflow) error { return w.Result(ctx, nil) }
	k.basic, k.tenth, k.hundredth = run("W1", "basic", 10, finish), run("W1", "gold", 500, finish), run("W1", "basic", 2000, finish)
	k.rare[0] = run("tally", "rare", 9000, func(*client.Workflow) error { return nil })
	k.rare[1], k.rare[2] = run("tally", "basic", 10, func(w *client.Workflow) error { return w.Terminate(ctx, "") }), k.basic
	k.rare[1].Type, k.rare[2].Type, k.rare[2].Module = "W1", "tally", rareModule
	return k, failures
}

func (k *kinds) at(i, runs int) store.Run {
	switch place := i % (runs / rareRuns); {
	case i%100 == 0:
		return k.hundredth
	case place >= 1 && place <= len(k.rare):
		return k.rare[place-1]
	case i%10 == 0:
		return k.tenth
	}
	return k.basic
}
