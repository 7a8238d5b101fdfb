package main

import (
	"bytes"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/google/uuid"

	"github.com/reprise-engine/reprise/plugins/store"
)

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
