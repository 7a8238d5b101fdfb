package engine

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/roster"
	"github.com/reprise-engine/reprise/host/internal/storage"
	"github.com/reprise-engine/reprise/plugins/store"
)

// kindRoute says what a queue of the store is for, since its name is a digest.
const kindRoute = "worker_route"

// TaskQueue is what waits on one of the queues that users name. The empty
// name has the activities that any worker of their type may take.
type TaskQueue struct {
	Workers []*roster.Worker
	// Ready and Leased count tasks by kind.
	Ready, Leased map[machine.TaskKind]int64
	// OldestAt is when the longest wait began, or zero.
	OldestAt int64
	// Held lists the tasks that Leased counts, without their arguments or history.
	Held []HeldTask
}

// HeldTask is a task with the worker that has it.
type HeldTask struct {
	Assignment
	WorkerID string
}

func routeRecord(t *task) store.RecordWrite {
	data, _ := json.Marshal(t.Route) // It holds only text.
	return storage.Put(store.RecordKey{Kind: kindRoute, Key: queueOf(t.namespace, &t.Task)}, store.Any, data)
}

// TaskQueues returns the queues that have a worker or a backlog, by name. If only is not nil, it names the one to read.
func (e *Engine) TaskQueues(ctx context.Context, namespace string, only *string) (map[string]*TaskQueue, error) {
	queues := map[string]*TaskQueue{}
	named := func(name string) *TaskQueue {
		if queues[name] == nil {
			queues[name] = &TaskQueue{Ready: map[machine.TaskKind]int64{}, Leased: map[machine.TaskKind]int64{}}
		}
		return queues[name]
	}
	workers, err := e.Workers(ctx, namespace)
	if err != nil {
		return nil, err
	}
	if only != nil {
		named(*only)
	}
	for _, w := range workers {
		if only == nil || w.Queue == *only {
			if err := e.addWorker(ctx, namespace, named(w.Queue), w); err != nil {
				return nil, err
			}
		}
	}
	return queues, e.Storage.EachRecord(ctx, store.RecordQuery{Namespace: namespace, Kind: kindRoute}, func(record store.Record) error {
		var route machine.Route
		if err := json.Unmarshal(record.Data, &route); err != nil {
			return fmt.Errorf("read the route of queue %s: %w", record.Key, err)
		}
		if only != nil && route.Queue != *only {
			return nil
		}
		due := store.TaskQuery{Queues: []string{record.Key}, DueBy: e.now(), Limit: 1}
		oldest, err := storage.First(e.Storage.Tasks(ctx, due))
		if err != nil || oldest.Version == store.Absent {
			return err
		}
		count, err := e.Storage.CountTasks(ctx, due)
		queue := named(route.Queue)
		if queue.Ready[route.Kind] += count; queue.OldestAt == 0 || oldest.DueAt < queue.OldestAt {
			queue.OldestAt = oldest.DueAt
		}
		return err
	})
}

func (e *Engine) addWorker(ctx context.Context, namespace string, queue *TaskQueue, w *roster.Worker) error {
	queue.Workers = append(queue.Workers, w)
	rows, err := e.Storage.Tasks(ctx, store.TaskQuery{Namespace: namespace, Worker: w.ID})
	for _, row := range rows {
		if t, err := decodeTask(row); err == nil && t.isHeld() {
			queue.Leased[t.Kind]++
			queue.Held = append(queue.Held, HeldTask{Assignment{Task: t.Task, Lease: t.lease(), TaskID: t.wireID()}, w.ID})
		}
	}
	return err
}
