package engine

import (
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
func (e *Engine) Export(ctx context.Context, to Target) (x Exported, err error) {
	err = e.actors.submit(context.WithoutCancel(ctx), to.Address, &request{apply: func(t *turn) error {
		if t.Run == nil {
			return machine.NotFound(t.ID)
		}
		if x = (Exported{Current: to.RunID == "" || to.RunID == t.RunID}); !x.Current {
			return nil
		}
		if x.Summary, x.LastSeq = t.Run.Summary, t.LastSeq; t.Pending == 0 {
			return nil
		}
		_, pending, err := t.mail().Inbox()
		for _, m := range pending {
			if m.LiveAt(t.Now()) {
				x.Inbox = append(x.Inbox, m.AppendForGuest(nil))
			}
		}
		return err
	}})
	if err == nil && !x.Status.Open() {
		if x.Current {
			to.RunID = x.RunID
		}
		x.Result, err = e.readResult(ctx, to.Address, to.RunID)
		x.LastSeq = x.CloseSeq
	}
	if err != nil {
		return Exported{}, err
	}
	started, err := e.readEvent(ctx, to.Namespace, &x.Summary, x.StartSeq)
	if err == nil {
		x.Input = started.Payload
	}
	return x, err
}

// EachExportedEvent visits the events of x in order.
func (e *Engine) EachExportedEvent(ctx context.Context, namespace string, x *Exported, visit func(*history.Event) error) error {
	return e.eachEventPage(ctx, namespace, &x.Summary, 0, x.LastSeq, func(events []history.Event) error {
		for i := range events {
			if err := visit(&events[i]); err != nil {
				return err
			}
		}
		return nil
	})
}
