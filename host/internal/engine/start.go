package engine

import (
	"context"
	"strconv"
	"strings"

	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/plugins/store"
	"github.com/reprise-engine/reprise/wasm/replay"
)

// GenerateWorkflowID returns the ID for a start that names none. A repeat of
// the same request gets the same ID.
func GenerateWorkflowID(requestID string) string {
	if requestID != "" {
		return rows.Digest("start", requestID)
	}
	return rows.NewID().String()
}

// Started says that a start is committed.
type Started struct {
	RunID string `json:"run"`
	// Existing means that an open run stands in for a new one.
	Existing bool `json:"existing,omitempty"`
	OnWorker bool `json:"on_worker,omitempty"`
}

// Start opens a run, and returns once its code has handled the start.
func (e *Engine) Start(ctx context.Context, to Target, s machine.Start) (Started, error) {
	o := newOnce[Started](to, "start", startContent(&s))
	return Submit(ctx, e, to.Address, Needs{New: true}, func(t *Turn) (Started, error) { return t.startOnce(o, s) })
}

// startContent is all that a start asks for, to tell a repeat from a reused request ID.
func startContent(s *machine.Start) string {
	if s == nil {
		return ""
	}
	return rows.Digest(s.Type, string(s.Arguments.Data), s.Queue, s.Build, string(s.Policy),
		s.Labels.BusinessKey, string(s.Labels.Memo), string(s.Labels.SearchAttributes),
		strconv.FormatInt(s.Lineage.RunTimeoutMS, 10), strconv.FormatInt(s.Lineage.ExecutionTimeoutMS, 10))
}

// startOnce keeps the receipt of a workflow's first start in the run itself.
// That is nearly every start, and it saves them a read and a row.
func (t *Turn) startOnce(o once[Started], s machine.Start) (Started, error) {
	if o.requestID != "" && t.Machine.Runs == 0 {
		s.Request = rows.Digest(o.requestID) + o.content
		started, err := t.start(s)
		if err == nil {
			o.remember(t, started)
		}
		return started, err
	}
	if o.requestID != "" {
		first, err := t.readFirstRun()
		if err != nil {
			return Started{}, err
		}
		if content, same := strings.CutPrefix(first.Request, rows.Digest(o.requestID)); same && content != o.content {
			return Started{}, o.conflict()
		} else if same {
			return Started{RunID: first.RunID, OnWorker: first.OnWorker()}, nil
		}
	}
	return o.act(t, true, func(t *Turn) (Started, error) { return t.start(s) })
}

func (t *Turn) readFirstRun() (machine.Summary, error) {
	if t.Machine.Runs == 1 {
		return t.Machine.Run.Summary, nil
	}
	query := store.RunQuery{Namespace: t.Machine.Namespace, WorkflowID: t.Machine.ID, OldestFirst: true, Limit: 1}
	row, err := rows.First(t.actor.engine.Store.Runs(t.ctx, query))
	if err != nil || row.ID == "" {
		return machine.Summary{}, err
	}
	return rows.DecodeRun(row)
}

func (t *Turn) start(s machine.Start) (Started, error) {
	started, err := t.launch(s)
	if err != nil {
		return Started{}, err
	}
	result := Started{RunID: t.Machine.RunID, Existing: !started, OnWorker: t.Machine.Run.OnWorker()}
	return result, t.Drive()
}

// launch opens a run. Its code has yet to be driven.
func (t *Turn) launch(s machine.Start) (started bool, err error) {
	id, err := t.identity(&s, t.NewRunID())
	if err != nil {
		return false, err
	}
	if started, err = t.Machine.Start(s, id); started {
		err = t.loadCode()
	}
	return started, err
}

// launchIfClosed is the start of a signal-or-start or a send-or-start. s may be nil.
func (t *Turn) launchIfClosed(s *machine.Start) (started bool, err error) {
	if s == nil || t.Machine.Open {
		return false, nil
	}
	return t.launch(*s)
}

// loadCode readies the code of a run that has just opened.
func (t *Turn) loadCode() (err error) {
	a := t.actor
	a.dropGuest()
	if t.Machine.Run.OnWorker() {
		return t.offerInbox()
	}
	a.guest, err = a.engine.newGuest(t.ctx, a.Namespace, t.Machine.Run.Module, replay.Options{})
	return err
}
