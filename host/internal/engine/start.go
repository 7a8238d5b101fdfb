package engine

import (
	"context"
	"strconv"
	"strings"

	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/storage"
	"github.com/reprise-engine/reprise/plugins/store"
	"github.com/reprise-engine/reprise/wasm/replay"
)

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
	return storage.Digest(s.Type, string(s.Arguments.Data), s.Queue, s.Build, string(s.Policy),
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
			return o.repeatOf(receipt{Accepted: Accepted{RunID: first.RunID, OnWorker: first.OnWorker()}, Content: content})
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
	accepted := Accepted{RunID: t.RunID, Existing: !started, OnWorker: t.Run.OnWorker()}
	return accepted, t.drive()
}

// launch opens a run. Its code has yet to be driven.
func (t *turn) launch(s machine.Start) (started bool, err error) {
	id, err := t.identity(&s, t.newRunID())
	if err != nil {
		return false, err
	}
	if started, err = t.Start(s, id); started {
		err = t.loadCode()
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

// loadCode readies the code of a run that has just opened.
func (t *turn) loadCode() (err error) {
	a := t.actor
	if a.dropGuest(); t.Run.OnWorker() {
		return t.offerInbox()
	}
	a.guest, err = a.engine.newGuest(t.ctx, a.Namespace, t.Run.Module, replay.Options{})
	return err
}
