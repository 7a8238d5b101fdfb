package workers

import (
	"context"
	"slices"

	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/host/internal/roster"
	"github.com/reprise-engine/reprise/host/internal/rows"
)

// Registration is how a request names its worker.
type Registration struct {
	Namespace, WorkerID string
	// Token, if set, must be that of the worker's present incarnation.
	Token string
}

func (r Registration) topic() string { return rows.Digest("worker", r.Namespace, r.WorkerID) }

// Register stores a new incarnation of a worker, and frees the tasks of earlier ones.
func (s *Service) Register(ctx context.Context, namespace string, w *roster.Worker) error {
	if err := s.roster.Register(ctx, namespace, w, s.engine.Now()); err != nil {
		return err
	}
	_, err := s.retire(Registration{Namespace: namespace, WorkerID: w.ID})
	return err
}

// retire clears up after an incarnation that has gone, even if the caller does not wait.
func (s *Service) retire(r Registration) (workflowTasks int, err error) {
	s.registered.Forget()
	s.engine.Notices.Changed(r.topic())
	return s.endOrphanedLeases(s.engine.Lifetime(), r.Namespace, r.WorkerID)
}

func (s *Service) findRegistered(ctx context.Context, r Registration) (*roster.Worker, error) {
	w, err := s.roster.Find(ctx, r.Namespace, r.WorkerID)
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

// recallRegistered is findRegistered, but reads nothing if that has lately found the worker in order.
func (s *Service) recallRegistered(ctx context.Context, r Registration) (*roster.Worker, error) {
	key := rows.Digest(r.Namespace, r.WorkerID, r.Token)
	if w, known := s.registered.Find(key); known && seenLately(&w, s.engine.Now()) {
		return &w, nil
	}
	w, err := s.findRegistered(ctx, r)
	if err == nil && r.Token != "" {
		s.registered.Put(key, *w)
	}
	return w, err
}

// Find reads one registration.
func (s *Service) Find(ctx context.Context, r Registration) (*roster.Worker, error) {
	w, err := s.findRegistered(ctx, r)
	if problem.ReasonOf(err) == problem.WorkerNotRegistered {
		err = problem.New(problem.WorkerNotFound, "%v", err)
	}
	return w, err
}

// List returns a namespace's registrations in order of ID.
func (s *Service) List(ctx context.Context, namespace string) ([]*roster.Worker, error) {
	return s.roster.List(ctx, namespace, s.engine.Now())
}

// Heartbeat notes that a worker is alive.
func (s *Service) Heartbeat(ctx context.Context, r Registration) (*roster.Worker, error) {
	for {
		w, err := s.findRegistered(ctx, r)
		if err != nil {
			return nil, err
		}
		if current, err := s.roster.Touch(ctx, r.Namespace, w, s.engine.Now()); current || err != nil {
			return w, err
		}
	}
}

// Deregister removes a worker, frees its tasks, and counts the workflow tasks among them.
func (s *Service) Deregister(ctx context.Context, r Registration) (workflowTasks int, err error) {
	for removed := false; !removed; {
		w, err := s.Find(ctx, r)
		if err == nil {
			removed, err = s.roster.Remove(ctx, r.Namespace, w)
		}
		if err != nil {
			return 0, err
		}
	}
	return s.retire(r)
}

// Served returns a test of whether a live worker may take the tasks of a route.
func (s *Service) Served(ctx context.Context, namespace string) (func(machine.Route) bool, error) {
	workers, err := s.roster.Live(ctx, namespace, s.engine.Now())
	return func(route machine.Route) bool {
		return slices.ContainsFunc(workers, func(w *roster.Worker) bool { return w.Serves(route) })
	}, err
}
