package engine

import (
	"cmp"
	"context"
	"encoding/json"

	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/wasm/history"
)

// Exported is a run at one moment, without its events.
type Exported struct {
	Result
	LastSeq int64
	Current bool
	Input   history.Payload
	// Inbox holds the pending messages of a current run, as a guest is given them.
	Inbox []json.RawMessage
}

// Export reads a run and its inbox in one turn, so that they fit each other.
func (e *Engine) Export(ctx context.Context, to Target) (Exported, error) {
	x, err := Submit(ctx, e, to.Address, Needs{}, func(t *Turn) (Exported, error) { return t.export(to.RunID) })
	if err == nil && !x.Status.Open() {
		x.Result, err = e.readResult(ctx, to.Address, cmp.Or(to.RunID, x.RunID))
		x.LastSeq = x.CloseSeq
	}
	if err != nil {
		return Exported{}, err
	}
	started, err := e.Store.History(to.Namespace, &x.Summary).Event(ctx, x.StartSeq)
	x.Input = started.Payload
	return x, err
}

func (t *Turn) export(runID string) (x Exported, err error) {
	m := t.Machine
	if m.Run == nil {
		return x, machine.NotFound(m.ID)
	}
	if runID != "" && runID != m.RunID {
		return x, nil
	}
	x.Current, x.Summary, x.LastSeq = true, m.Run.Summary, m.LastSeq
	if m.Pending == 0 {
		return x, nil
	}
	_, pending, err := t.Mail().Inbox()
	for _, message := range pending {
		if message.LiveAt(m.Now()) {
			x.Inbox = append(x.Inbox, message.AppendForGuest(nil))
		}
	}
	return x, err
}
