package testbed

import (
	"context"
	"log/slog"
	"net/http"
	"sync"

	"github.com/reprise-engine/reprise/host/internal/catalog"
	"github.com/reprise-engine/reprise/host/internal/engine"
	"github.com/reprise-engine/reprise/host/internal/httpcall"
	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/node"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/plugins/store"
	"github.com/reprise-engine/reprise/sdk/api"
)

// world is what one test sees.
type world struct {
	namespace string
	node      *node.Node
	engine    *engine.Engine
	api       http.Handler
	clock     clock
	log       log

	mu sync.Mutex // guards listed
	// listed has the tasks of the last state, by ID.
	listed map[string]rows.Task
}

func newWorld(ctx context.Context, c node.Config, namespace string, s *api.TestSetup) (*world, error) {
	// To the machine, a time of zero means never.
	if s.Now <= 0 {
		return nil, problem.Field("now", "is the start time, which must be after the start of 1970")
	}
	if _, err := c.Catalog.CreateNamespace(ctx, catalog.Namespace{Name: namespace, CreatedAt: s.Now}); err != nil {
		return nil, err
	}
	for name, value := range s.SecretValues {
		if err := c.Catalog.SetSecret(ctx, namespace, name, value); err != nil {
			return nil, err
		}
	}
	for _, hash := range s.Modules {
		if err := c.Catalog.DeployStored(ctx, namespace, hash, catalog.Settings(s.Settings)); err != nil {
			return nil, err
		}
	}
	w := &world{namespace: namespace}
	w.clock.micros.Store(s.Now)
	c.Clock, c.Random, c.Logger = &w.clock, newRandom(s.Seed), slog.New(&w.log)
	w.node = node.New(c)
	w.engine = w.node.Engine
	return w, nil
}

// state answers with all that a test needs to choose its next step.
func (w *world) state(c *httpcall.Call, goal *api.TestGoal) (*api.TestState, error) {
	tasks, err := w.listTasks(c.Context())
	if err != nil {
		return nil, err
	}
	query := store.RunQuery{Namespace: w.namespace, Statuses: []string{string(machine.Blocked)}, Limit: 1}
	blocked, _, err := w.engine.Store.ListRuns(c.Context(), query)
	if err != nil {
		return nil, err
	}
	s := &api.TestState{Tasks: tasks, TestLog: api.TestLog{Log: w.log.take()}}
	if len(blocked) > 0 {
		s.Blocked = blocked[0].WorkflowID
	}
	s.Reached, err = w.reached(c.Context(), goal)
	return s, err
}

func (w *world) reached(ctx context.Context, g *api.TestGoal) (bool, error) {
	at := rows.Address{Namespace: w.namespace, WorkflowID: g.WorkflowID}
	switch {
	case g.WorkflowID == "":
		return false, nil
	case g.UpdateID != "":
		outcome, err := w.engine.UpdateOutcome(ctx, at, g.UpdateID)
		return outcome != nil, err
	}
	result, err := w.engine.Result(ctx, at, "", 0)
	if problem.IsRefusal(err) {
		return false, nil // It may be a child that has yet to start.
	}
	return !result.Status.Open(), err
}
