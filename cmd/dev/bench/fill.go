package main

import (
	"bytes"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"reflect"

	"github.com/google/uuid"

	"github.com/reprise-engine/reprise/host/envelope"
	"github.com/reprise-engine/reprise/plugins/store"
	"github.com/reprise-engine/reprise/sdk/client"
)

const fillBatch = 1000

// openRows opens a host's store, to read and write rows as the host does.
func (s *site) openRows(ctx context.Context, url string) (store.Store, error) {
	raw, err := stores[s.kind].open(ctx, url)
	return envelope.Wrap(raw, envelope.Options{}).Packed(), err
}

// storeInBatches commits the changes that batch makes for the runs from one number up to another, until all are stored.
func storeInBatches(ctx context.Context, st store.Store, from, to int, batch func(from, to int) []store.Change) error {
	for ; from < to && ctx.Err() == nil; from += fillBatch {
		results, err := st.Commit(ctx, batch(from, min(from+fillBatch, to)))
		if err != nil {
			return err
		}
		for _, r := range results {
			if !r.OK() {
				return fmt.Errorf("a copy had the outcome %d %s", r.Outcome, r.Reason)
			}
		}
		if from/fillBatch%100 == 99 {
			fmt.Fprintf(os.Stderr, "Stored %d of %d runs\n", from+fillBatch, to)
		}
	}
	return ctx.Err()
}

// fill copies the rows of the one run in a host's store, until it has that many.
func (s *site) fill(ctx context.Context, host *repriseEngine, runs int) (err error) {
	st, err := s.openRows(ctx, host.storeURL)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, st.Close()) }()
	o, err := readOriginal(ctx, st)
	if err != nil {
		return err
	}
	// The ends and the middle are checked.
	var samples []store.Run
	err = storeInBatches(ctx, st, 1, runs, func(from, to int) (changes []store.Change) {
		for i := from; i < to; i++ {
			changes = append(changes, o.copy())
			if i == 1 || i == runs/2 || i == runs-1 {
				samples = append(samples, changes[i-from].Runs[0])
			}
		}
		return changes
	})
	if err != nil {
		return err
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

const namespace = "default"

// original is the rows of a run.
type original struct {
	workflow store.Workflow
	run      store.Run
	events   []store.Event
	tasks    []store.Task
}

func readOriginal(ctx context.Context, st store.Store) (original, error) {
	workflows, workflowsErr := st.Workflows(ctx, store.WorkflowQuery{Namespace: namespace})
	runs, runsErr := st.Runs(ctx, store.RunQuery{Namespace: namespace})
	if err := errors.Join(workflowsErr, runsErr); err != nil {
		return original{}, err
	}
	if len(workflows) != 1 || len(runs) != 1 {
		return original{}, fmt.Errorf("after one run the store has %d workflows and %d runs", len(workflows), len(runs))
	}
	events, eventsErr := st.Events(ctx, store.EventQuery{Namespace: namespace, RunID: runs[0].ID})
	tasks, tasksErr := st.Tasks(ctx, store.TaskQuery{Namespace: namespace, RunID: runs[0].ID})
	return original{workflows[0], runs[0], events, tasks}, errors.Join(eventsErr, tasksErr)
}

// copy writes the rows under new IDs. These have the forms that the client and the
// host give theirs, so that later runs land in the indexes where they would in real use.
func (o original) copy() store.Change {
	workflowID, runID := newWorkflowID(), uuid.Must(uuid.NewV7()).String()
	// The IDs keep their lengths, so the encodings around them stay valid.
	rename := func(data []byte) []byte {
		data = bytes.ReplaceAll(data, []byte(o.workflow.ID), []byte(workflowID))
		return bytes.ReplaceAll(data, []byte(o.run.ID), []byte(runID))
	}
	run := o.run
	run.ID, run.WorkflowID, run.Data = runID, workflowID, rename(run.Data)
	events := make([]store.Event, len(o.events))
	for i, event := range o.events {
		events[i] = store.Event{RunID: runID, Seq: event.Seq, Data: rename(event.Data)}
	}
	tasks := make([]store.TaskWrite, len(o.tasks))
	for i, task := range o.tasks {
		task.RunID, task.Data = runID, rename(task.Data)
		tasks[i] = store.TaskWrite{Task: task, Expect: store.Any}
	}
	workflow := store.Workflow{ID: workflowID, Version: 1 + rand.Int64N(math.MaxInt64), Data: rename(o.workflow.Data)}
	return store.Change{
		ID: uuid.Must(uuid.NewV7()), Namespace: namespace,
		Workflow: &store.WorkflowWrite{Workflow: workflow, Expect: store.Absent},
		Runs:     []store.Run{run}, Events: events, Tasks: tasks,
	}
}

func newWorkflowID() string {
	id := uuid.Must(uuid.NewV7())
	return hex.EncodeToString(id[:])
}
