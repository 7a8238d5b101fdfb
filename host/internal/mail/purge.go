package mail

import (
	"context"

	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/plugins/store"
)

// AddRemovals has a change delete up to batch messages that are not pending. Only
// if no more are left does it add the pending ones and the streams, and report that.
func (r Reader) AddRemovals(ctx context.Context, change *store.Change, batch int) (all bool, err error) {
	var pending []store.MessageKey
	var expiries []store.TaskWrite
	query := store.MessageQuery{Namespace: r.Namespace, WorkflowID: r.WorkflowID, Limit: batch}
	for page, err := range store.Pages(ctx, r.Store.Messages, query) {
		if err != nil {
			return false, err
		}
		for _, row := range page {
			key := store.MessageKey{WorkflowID: r.WorkflowID, Seq: row.Seq}
			if State(row.State) != Pending {
				if change.DeleteMessages = append(change.DeleteMessages, key); len(change.DeleteMessages) == batch {
					return false, nil
				}
			} else if pending = append(pending, key); row.ExpiresAt != 0 {
				expiries = append(expiries, rows.RemoveTask(machine.TaskKey{RunID: r.Key(), Kind: machine.ExpireMessage, Step: row.Seq}))
			}
		}
	}
	change.DeleteMessages, change.Tasks = append(change.DeleteMessages, pending...), expiries
	return true, r.Store.EachRecord(ctx, store.RecordQuery{Namespace: r.Namespace, Kind: rows.KindStream, KeyPrefix: r.Key(), OmitData: true}, func(stream store.Record) error {
		change.Records = append(change.Records, rows.Delete(stream.RecordKey))
		return nil
	})
}
