package engine

import (
	"context"
	"crypto/rand"
	"maps"
	"slices"
	"strings"

	"github.com/reprise-engine/reprise/host/internal/catalog"
	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/host/internal/storage"
	"github.com/reprise-engine/reprise/plugins/store"
	"github.com/reprise-engine/reprise/wasm/history"
)

const seedBytes = 16

// Start asks for a run of a workflow type.
type Start struct {
	Type      string
	Arguments history.Payload
	Queue     string
	Labels    history.Labels
	Policy    machine.DuplicatePolicy
}

// GenerateWorkflowID returns the ID for a start that names none. A repeat of
// the same request gets the same ID.
func GenerateWorkflowID(requestID string) string {
	if requestID != "" {
		return digest("start", requestID)
	}
	return storage.NewID().String()
}

// Start opens a run, and returns once its code has handled the start.
func (e *Engine) Start(ctx context.Context, to Target, s Start) (Accepted, error) {
	o := newOnce(to, "start", s.Type, string(s.Arguments.Data))
	var accepted *Accepted
	r := &request{expectsNew: true}
	r.apply = func(t *turn) (err error) {
		accepted, err = t.startOnce(o, s)
		if problem.IsRefusal(err) && !r.again && t.routes != nil {
			// The refusal may come from a deployment that is no longer current.
			return errLookAgain
		}
		return err
	}
	if err := e.actors.submit(ctx, to.Address, r); err != nil {
		return Accepted{}, err
	}
	return *accepted, nil
}

// startOnce keeps the receipt of a workflow's first start in the run itself.
// That is nearly every start, and it saves them a read and a row.
func (t *turn) startOnce(o once, s Start) (*Accepted, error) {
	if o.requestID != "" && t.Runs == 0 {
		accepted, err := t.start(s, digest(o.requestID)+o.content)
		if err == nil {
			t.remember(o, receipt{Accepted: accepted, Content: o.content})
		}
		return &accepted, err
	}
	if o.requestID != "" {
		first, err := t.readFirstRun()
		if err != nil {
			return nil, err
		}
		if content, same := strings.CutPrefix(first.Request, digest(o.requestID)); same {
			return o.repeatOf(receipt{Accepted: Accepted{RunID: first.RunID}, Content: content})
		}
	}
	return t.actOnce(o, true, func() (Accepted, error) { return t.start(s, "") })
}

func (t *turn) readFirstRun() (machine.Summary, error) {
	if t.Runs == 1 {
		return t.Run.Summary, nil
	}
	query := store.RunQuery{Namespace: t.Namespace, WorkflowID: t.ID, OldestFirst: true, Limit: 1}
	row, err := storage.First(t.actor.engine.Storage.Runs(t.ctx, query))
	if err != nil || row.ID == "" {
		return machine.Summary{}, err
	}
	return summaryOf(row)
}

func (t *turn) start(s Start, request string) (Accepted, error) {
	route, err := t.route(s.Type)
	if err != nil {
		return Accepted{}, err
	}
	seed := make([]byte, seedBytes)
	_, _ = rand.Read(seed) // It never fails.
	started, err := t.Start(machine.Start{
		RunID: storage.NewID().String(), Seed: seed, Type: s.Type, Arguments: s.Arguments,
		Module: route.Module, Deployment: route.Deployment, Queue: s.Queue, Request: request, Labels: s.Labels, Policy: s.Policy,
	})
	if err != nil {
		return Accepted{}, err
	}
	return Accepted{RunID: t.RunID, Existing: !started}, t.drive()
}

// route finds the current deployment of a workflow type, and makes the turn's
// change depend on its being current still.
func (t *turn) route(workflowType string) (catalog.Route, error) {
	if t.routes == nil {
		read := t.actor.engine.Catalog.CachedRoutes
		if t.request.again {
			read = t.actor.engine.Catalog.ReadRoutes
		}
		var err error
		if t.routes, err = read(t.ctx, t.Namespace); err != nil {
			return catalog.Route{}, err
		}
	}
	route, deployed := t.routes.Types[workflowType]
	if deployed {
		return route, nil
	}
	if len(t.routes.Types) == 0 {
		return route, problem.New(problem.UnknownWorkflowType,
			"there is no workflow type %q, since nothing is deployed: deploy its module with reprise deploy", workflowType)
	}
	return route, problem.New(problem.UnknownWorkflowType,
		"there is no workflow type %q: deploy its module with reprise deploy, or start one of %q", workflowType, slices.Sorted(maps.Keys(t.routes.Types)))
}
