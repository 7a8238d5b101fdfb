package workers

import (
	"context"

	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/roster"
	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/plugins/store"
)

// TaskQueue is what waits on one of the queues that users name. The empty
// name has the activities that any worker of their type may take.
type TaskQueue struct {
	Workers []*roster.Worker
	// Ready and Leased count tasks by kind.
	Ready, Leased map[machine.TaskKind]int64
	// OldestAt is when the longest wait began, or zero.
	OldestAt int64
	// Leases lists the tasks that Leased counts, without their arguments or history.
	Leases []LeasedTask
}

// LeasedTask is a task with the worker that has it.
type LeasedTask struct {
	Assignment
	WorkerID string
}

// TaskQueues returns the queues that have a worker or a backlog, by name. If only is not nil, it names the one to read.
func (s *Service) TaskQueues(ctx context.Context, namespace string, only *string) (map[string]*TaskQueue, error) {
	queues := map[string]*TaskQueue{}
	named := func(name string) *TaskQueue {
		if queues[name] == nil {
			queues[name] = &TaskQueue{Ready: map[machine.TaskKind]int64{}, Leased: map[machine.TaskKind]int64{}}
		}
		return queues[name]
	}
	workers, err := s.List(ctx, namespace)
	if err != nil {
		return nil, err
	}
	if only != nil {
		named(*only)
	}
	for _, w := range workers {
		if only == nil || w.Queue == *only {
			if err := s.addWorker(ctx, namespace, named(w.Queue), w); err != nil {
				return nil, err
			}
		}
	}
	return queues, s.store.EachWholeRecord(ctx, store.RecordQuery{Namespace: namespace, Kind: rows.KindWorkerRoute}, func(record store.Record) error {
		route, err := rows.Decode[machine.Route](record)
		if err != nil || (only != nil && route.Queue != *only) {
			return err
		}
		due := store.TaskQuery{Queues: []string{record.Key}, DueBy: s.engine.Now(), Limit: 1}
		oldest, err := rows.First(s.store.Tasks(ctx, due))
		if err != nil || oldest.Version == store.Absent {
			return err
		}
		count, err := s.store.CountTasks(ctx, due)
		queue := named(route.Queue)
		queue.Ready[route.Kind] += count
		if queue.OldestAt == 0 || oldest.DueAt < queue.OldestAt {
			queue.OldestAt = oldest.DueAt
		}
		return err
	})
}

func (s *Service) addWorker(ctx context.Context, namespace string, queue *TaskQueue, w *roster.Worker) error {
	queue.Workers = append(queue.Workers, w)
	leased, err := s.store.Tasks(ctx, store.TaskQuery{Namespace: namespace, Worker: w.ID})
	for _, row := range leased {
		if t, err := rows.DecodeTask(row); err == nil && t.IsWithWorker() {
			queue.Leased[t.Kind]++
			queue.Leases = append(queue.Leases, LeasedTask{Assignment{Task: t.Task, Lease: leaseOf(&t), TaskID: t.WireID()}, w.ID})
		}
	}
	return err
}
