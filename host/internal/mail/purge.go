package mail

import (
	"context"

	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/storage"
	"github.com/reprise-engine/reprise/plugins/store"
)

// AddRemovals has a change delete up to batch messages that are not pending. Only
// if no more are left does it add the pending ones and the streams, and report that.
func (r Reader) AddRemovals(ctx context.Context, change *store.Change, batch int) (all bool, err error) {
	topic := storage.Digest(r.Namespace, r.WorkflowID)
	var pending []store.MessageKey
	var expiries []store.TaskWrite
	for query := (store.MessageQuery{Namespace: r.Namespace, WorkflowID: r.WorkflowID, Limit: batch}); ; {
		rows, err := r.Storage.Messages(ctx, query)
		if err != nil {
			return false, err
		}
		if len(rows) == 0 {
			break
		}
		for _, row := range rows {
			key := store.MessageKey{WorkflowID: r.WorkflowID, Seq: row.Seq}
			if query.AfterSeq = row.Seq; State(row.State) != Pending {
				if change.DeleteMessages = append(change.DeleteMessages, key); len(change.DeleteMessages) == batch {
					return false, nil
				}
			} else if pending = append(pending, key); row.ExpiresAt != 0 {
				id := machine.TaskKey{Kind: machine.ExpireMessage, Step: row.Seq}.ID()
				expiries = append(expiries, store.TaskWrite{Task: store.Task{TaskKey: store.TaskKey{RunID: topic, ID: id}}, Expect: store.Any, Delete: true})
			}
		}
	}
	change.DeleteMessages, change.Tasks = append(change.DeleteMessages, pending...), expiries
	return true, r.Storage.EachRecord(ctx, store.RecordQuery{Namespace: r.Namespace, Kind: kindStream, KeyPrefix: topic, OmitData: true}, func(stream store.Record) error {
		change.Records = append(change.Records, storage.Delete(stream.RecordKey))
		return nil
	})
}
