package engine

import (
	"context"
	"crypto/rand"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/reprise-engine/reprise/host/internal/catalog"
	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/host/internal/storage"
	"github.com/reprise-engine/reprise/plugins/store"
	"github.com/reprise-engine/reprise/wasm/replay"
)

const seedBytes = 16

// GenerateWorkflowID returns the ID for a start that names none. A repeat of
// the same request gets the same ID.
func GenerateWorkflowID(requestID string) string {
	if requestID != "" {
		return storage.Digest("start", requestID)
	}
	return storage.NewID().String()
}

// Start opens a run, and returns once its code has handled the start.
func (e *Engine) Start(ctx context.Context, to Target, s machine.Start) (Accepted, error) {
	o := newOnce(to, "start", startContent(&s))
	var accepted *Accepted
	r := &request{expectsNew: true}
	r.apply = func(t *turn) (err error) {
		accepted, err = t.startOnce(o, s)
		return err
	}
	if err := e.actors.submit(ctx, to.Address, r); err != nil {
		return Accepted{}, err
	}
	return *accepted, nil
}

// startContent is all that a start asks for, to tell a repeat from a reused request ID.
func startContent(s *machine.Start) string {
	if s == nil {
		return ""
	}
	return storage.Digest(s.Type, string(s.Arguments.Data), s.Queue, string(s.Policy),
		s.Labels.BusinessKey, string(s.Labels.Memo), string(s.Labels.SearchAttributes),
		strconv.FormatInt(s.Lineage.RunTimeoutMS, 10), strconv.FormatInt(s.Lineage.ExecutionTimeoutMS, 10))
}

// startOnce keeps the receipt of a workflow's first start in the run itself.
// That is nearly every start, and it saves them a read and a row.
func (t *turn) startOnce(o once, s machine.Start) (*Accepted, error) {
	if o.requestID != "" && t.Runs == 0 {
		s.Request = storage.Digest(o.requestID) + o.content
		accepted, err := t.start(s)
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
		if content, same := strings.CutPrefix(first.Request, storage.Digest(o.requestID)); same {
			return o.repeatOf(receipt{Accepted: Accepted{RunID: first.RunID}, Content: content})
		}
	}
	return t.actOnce(o, true, func() (Accepted, error) { return t.start(s) })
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

func (t *turn) start(s machine.Start) (Accepted, error) {
	started, err := t.launch(s)
	if err != nil {
		return Accepted{}, err
	}
	accepted := Accepted{RunID: t.RunID, Existing: !started}
	return accepted, t.drive()
}

// launch opens a run on the current deployment. Its code has yet to be driven.
func (t *turn) launch(s machine.Start) (started bool, err error) {
	id, err := t.identity(s.Type, storage.NewID().String())
	if err != nil {
		return false, err
	}
	if started, err = t.Start(s, id); started {
		err = t.replaceGuest()
	}
	return started, err
}

// launchIfClosed is the start of a signal-or-start or a send-or-start. s may be nil.
func (t *turn) launchIfClosed(s *machine.Start) (started bool, err error) {
	if s == nil || t.Open {
		return false, nil
	}
	return t.launch(*s)
}

func (t *turn) identity(workflowType, runID string) (machine.Identity, error) {
	route, err := t.route(workflowType)
	seed := make([]byte, seedBytes)
	_, _ = rand.Read(seed) // It never fails.
	return machine.Identity{RunID: runID, Seed: seed, Module: route.Module, Deployment: route.Deployment}, err
}

func (t *turn) replaceGuest() (err error) {
	a := t.actor
	a.dropGuest()
	a.guest, err = a.engine.newGuest(t.ctx, a.Namespace, t.Run.Module, replay.Options{})
	return err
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
	if !t.request.again {
		return route, errLookAgain
	}
	if len(t.routes.Types) == 0 {
		return route, problem.New(problem.UnknownWorkflowType,
			"there is no workflow type %q, since nothing is deployed: deploy its module with reprise deploy", workflowType)
	}
	return route, problem.New(problem.UnknownWorkflowType,
		"there is no workflow type %q: deploy its module with reprise deploy, or start one of %q", workflowType, slices.Sorted(maps.Keys(t.routes.Types)))
}
