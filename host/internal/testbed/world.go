package testbed

import (
	"context"
	"log/slog"
	"net/http"
	"sync"

	"github.com/reprise-engine/reprise/host/internal/catalog"
	"github.com/reprise-engine/reprise/host/internal/engine"
	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/node"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/plugins/store"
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

// setup asks for a world. Times are in microseconds since the epoch, in every route.
type setup struct {
	Version int    `json:"version"`
	Seed    uint64 `json:"seed"`
	Now     int64  `json:"now"`
	// Modules are hashes. Each is deployed with the settings.
	Modules      []string          `json:"modules"`
	Settings     catalog.Settings  `json:"settings"`
	SecretValues map[string][]byte `json:"secret_values"`
}

func newWorld(ctx context.Context, c node.Config, namespace string, s setup) (*world, error) {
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
		if err := c.Catalog.DeployStored(ctx, namespace, hash, s.Settings); err != nil {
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

// goal is what a test waits for: the end of a workflow, or of one of its updates.
type goal struct {
	WorkflowID string `json:"workflow_id"`
	UpdateID   string `json:"update_id"`
}

// state answers with all that a test needs to choose its next step.
func (w *world) state(ctx context.Context, read func(any) error) (map[string]any, error) {
	var g goal
	if err := read(&g); err != nil {
		return nil, err
	}
	tasks, err := w.listTasks(ctx)
	if err != nil {
		return nil, err
	}
	blocked, _, err := w.engine.Store.ListRuns(ctx, store.RunQuery{Namespace: w.namespace, Statuses: []string{string(machine.Blocked)}, Limit: 1})
	if err != nil {
		return nil, err
	}
	reply := map[string]any{"tasks": tasks, "log": w.log.take()}
	if len(blocked) > 0 {
		reply["blocked"] = blocked[0].WorkflowID
	}
	reply["reached"], err = w.reached(ctx, g)
	return reply, err
}

func (w *world) reached(ctx context.Context, g goal) (bool, error) {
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
