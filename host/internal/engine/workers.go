package engine

import (
	"context"
	"slices"

	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/host/internal/roster"
	"github.com/reprise-engine/reprise/host/internal/storage"
)

// Registration is how a request names its worker.
type Registration struct {
	Namespace, WorkerID string
	// Token, if set, must be that of the worker's present incarnation.
	Token string
}

func (r Registration) topic() string { return storage.Digest("worker", r.Namespace, r.WorkerID) }

// Register stores a new incarnation of a worker, and frees what earlier ones held.
func (e *Engine) Register(ctx context.Context, namespace string, w *roster.Worker) error {
	if err := e.roster.Register(ctx, namespace, w, e.now()); err != nil {
		return err
	}
	_, err := e.retire(Registration{Namespace: namespace, WorkerID: w.ID})
	return err
}

// retire clears up after an incarnation that has gone, even if the caller does not wait.
func (e *Engine) retire(r Registration) (workflowTasks int, err error) {
	e.notices.changed(r.topic())
	return e.orphanHolds(e.ctx, r.Namespace, r.WorkerID)
}

func (e *Engine) findRegistered(ctx context.Context, r Registration) (*roster.Worker, error) {
	w, err := e.roster.Find(ctx, r.Namespace, r.WorkerID)
	switch {
	case err != nil:
		return nil, err
	case w == nil:
		return nil, problem.New(problem.WorkerNotRegistered, "no worker is registered with the ID %q", r.WorkerID)
	case r.Token != "" && r.Token != w.Token():
		return nil, problem.New(problem.StaleWorker, "another process has registered as worker %q since", r.WorkerID)
	}
	return w, nil
}

// Worker reads one registration.
func (e *Engine) Worker(ctx context.Context, r Registration) (*roster.Worker, error) {
	w, err := e.findRegistered(ctx, r)
	if problem.ReasonOf(err) == problem.WorkerNotRegistered {
		err = problem.New(problem.WorkerNotFound, "%v", err)
	}
	return w, err
}

// Workers lists a namespace's registrations in order of ID.
func (e *Engine) Workers(ctx context.Context, namespace string) ([]*roster.Worker, error) {
	return e.roster.List(ctx, namespace, e.now())
}

// Heartbeat notes that a worker is alive.
func (e *Engine) Heartbeat(ctx context.Context, r Registration) (*roster.Worker, error) {
	for {
		w, err := e.findRegistered(ctx, r)
		if err != nil {
			return nil, err
		}
		if current, err := e.roster.Touch(ctx, r.Namespace, w, e.now()); current || err != nil {
			return w, err
		}
	}
}

// Deregister removes a worker, frees what it held, and counts the workflow tasks among that.
func (e *Engine) Deregister(ctx context.Context, r Registration) (workflowTasks int, err error) {
	for removed := false; !removed; {
		w, err := e.Worker(ctx, r)
		if err == nil {
			removed, err = e.roster.Remove(ctx, r.Namespace, w)
		}
		if err != nil {
			return 0, err
		}
	}
	return e.retire(r)
}

// Served returns a test of whether a live worker may take the tasks of a route.
func (e *Engine) Served(ctx context.Context, namespace string) (func(machine.Route) bool, error) {
	workers, err := e.roster.Live(ctx, namespace, e.now())
	return func(route machine.Route) bool {
		return slices.ContainsFunc(workers, func(w *roster.Worker) bool { return w.Serves(route) })
	}, err
}
