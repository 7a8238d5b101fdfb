package main

import (
	"context"
	"fmt"
	"os"
	"reflect"
	"time"

	"github.com/reprise-engine/reprise/plugins/store"
	"github.com/reprise-engine/reprise/sdk/client"
)

const (
	fillBatch     = 1000
	progressEvery = 5 * time.Second
)

// fill copies the rows of a store's one run, until it has that many.
func fill(ctx context.Context, host *repriseEngine, st store.Store, runs int) error {
	o, err := readOriginal(ctx, st)
	if err != nil {
		return err
	}
	// The ends and the middle are checked.
	var samples []store.Run
	start, reported := time.Now(), time.Now()
	for stored := 1; stored < runs; {
		changes := make([]store.Change, min(fillBatch, runs-stored))
		for i := range changes {
			changes[i] = o.copy()
			if stored++; stored == 2 || stored == runs/2 || stored == runs {
				samples = append(samples, changes[i].Runs[0])
			}
		}
		results, err := st.Commit(ctx, changes)
		if err != nil {
			return err
		}
		for _, r := range results {
			if !r.OK() {
				return fmt.Errorf("a copy had the outcome %d %s", r.Outcome, r.Reason)
			}
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		if stored == runs || time.Since(reported) >= progressEvery {
			reported = time.Now()
			fmt.Fprintf(os.Stderr, "Stored %d of %d runs, %.0f a second\n", stored, runs, float64(stored)/time.Since(start).Seconds())
		}
	}
	for _, run := range samples {
		if err := checkCopy(ctx, host.client, o.run, run); err != nil {
			return err
		}
	}
	return nil
}

// checkCopy requires the API to show a copy as it shows the original, but for the IDs.
func checkCopy(ctx context.Context, c *client.Client, original, copied store.Run) error {
	want, err := viewOf(ctx, c.Workflow(original.WorkflowID))
	if err != nil {
		return err
	}
	want.WorkflowID, want.RunID = copied.WorkflowID, copied.ID
	got, err := viewOf(ctx, c.Workflow(copied.WorkflowID))
	if err == nil && !reflect.DeepEqual(got, want) {
		err = fmt.Errorf("a copy is described as %+v, and not as %+v", got, want)
	}
	return err
}

type view struct {
	client.Description
	result string
	events []string
}

func viewOf(ctx context.Context, w *client.Workflow) (view, error) {
	d, err := w.Describe(ctx)
	if err != nil {
		return view{}, err
	}
	v := view{Description: *d}
	for event, err := range w.History(ctx) {
		if err != nil {
			return v, err
		}
		v.events = append(v.events, event.Type)
	}
	if d.IsTerminal {
		err = w.Result(ctx, &v.result)
	}
	return v, err
}
