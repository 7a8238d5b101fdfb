package engine

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/mail"
	"github.com/reprise-engine/reprise/host/internal/snapshot"
	"github.com/reprise-engine/reprise/host/internal/storage"
	"github.com/reprise-engine/reprise/plugins/store"
)

const (
	// kindPurge marks a workflow whose last run is gone, and whose other rows take more than one change.
	kindPurge = "purge"
	// purgeBatch is the most rows of a kind that one change deletes.
	purgeBatch = 500
)

// purgeEarlierRuns deletes runs that are not current, with the messages and receipts
// of their time. None of that can change any more, so it needs no guard.
func (e *Engine) purgeEarlierRuns(ctx context.Context, at Address, w *machine.Workflow, runs []machine.Summary) error {
	var through int64
	ids := make([]string, len(runs))
	for i, run := range runs {
		// What a failed run consumed, a redrive of a later one may yet put back.
		if ids[i] = run.RunID; run.Status != machine.Failed {
			through = run.ClosedAt
		}
	}
	if err := e.purgeReceipts(ctx, at, ids); err != nil {
		return err
	}
	for after, more := int64(0), w.Messages > 0 && through != 0; more; {
		page, err := e.Mail(at).Page(ctx, after, purgeBatch)
		change := store.Change{Namespace: at.Namespace}
		more = false
		for _, m := range page {
			if after, more = m.Seq, m.SentAtUS < through; m.State != mail.Pending && max(m.SentAtUS, m.ConsumedAt) < through {
				change.DeleteMessages = append(change.DeleteMessages, store.MessageKey{WorkflowID: at.WorkflowID, Seq: m.Seq})
			}
		}
		if err == nil && len(change.DeleteMessages) > 0 {
			_, err = e.Storage.ApplyOne(ctx, change)
		}
		if err != nil {
			return err
		}
	}
	// The runs go last, since they are what finds the rest again after a crash.
	for _, id := range ids {
		if _, err := e.Storage.ApplyOne(ctx, store.Change{Namespace: at.Namespace, DeleteRuns: []string{id}}); err != nil {
			return err
		}
		e.counters.expiredRuns.Add(1)
	}
	return nil
}

// purgeReceipts deletes those of requests to the runs, and the outcomes of their updates.
func (e *Engine) purgeReceipts(ctx context.Context, at Address, runIDs []string) error {
	var writes []store.RecordWrite
	flush := func() (err error) {
		if len(writes) > 0 {
			_, err = e.Storage.Write(ctx, at.Namespace, writes...)
		}
		writes = nil
		return err
	}
	err := e.Storage.EachRecord(ctx, store.RecordQuery{Namespace: at.Namespace, Kind: kindReceipt, KeyPrefix: at.topic()}, func(record store.Record) error {
		r, err := storage.Decode[receipt](record)
		if err != nil || !slices.Contains(runIDs, r.RunID) {
			return err
		}
		if writes = append(writes, storage.Delete(record.RecordKey)); r.CommandID != "" {
			writes = append(writes, storage.Delete(updateKey(at, r.CommandID)))
		}
		if len(writes) >= purgeBatch {
			return flush()
		}
		return nil
	})
	if err != nil {
		return err
	}
	return flush()
}

// purgeWorkflow deletes the current run, which has closed, and all else of its
// workflow ID. It gives up if that changes meanwhile. If there is more than one
// change can take, the first leaves an ID with no run, and a mark from which to go on.
func (e *Engine) purgeWorkflow(ctx context.Context, at Address, w machine.Workflow, version int64) error {
	mark := store.RecordKey{Kind: kindPurge, Key: at.topic()}
	for marked := w.RunID == ""; ; marked = true {
		change, isLast, err := e.nextToPurge(ctx, at, &w)
		if err != nil {
			return err
		}
		if w.RunID != "" {
			change.DeleteRuns = []string{w.RunID}
			change.Records = append(change.Records, snapshot.Removals(at.topic(), w.Snapshot, machine.SnapshotRef{})...)
		}
		w = machine.Workflow{Messages: w.Messages, Pending: w.Pending, Deliveries: w.Deliveries}
		data, _ := json.Marshal(w) // It holds only numbers.
		change.Workflow = &store.WorkflowWrite{Workflow: store.Workflow{ID: at.WorkflowID, Version: storage.NewVersion(), Data: data}, Expect: version, Delete: isLast}
		if isLast && marked {
			change.Records = append(change.Records, storage.Delete(mark))
		} else if !isLast && !marked {
			change.Records = append(change.Records, storage.PutJSON(mark, store.Any, at.WorkflowID))
		}
		if outcome, err := e.Storage.ApplyOne(ctx, change); err != nil || outcome != store.Applied {
			return err
		}
		e.counters.expiredRuns.Add(int64(len(change.DeleteRuns)))
		if version = change.Workflow.Version; isLast {
			return nil
		}
	}
}

// nextToPurge leaves pending messages and their streams to the last change, so that a new run would find them whole.
func (e *Engine) nextToPurge(ctx context.Context, at Address, w *machine.Workflow) (change store.Change, isLast bool, err error) {
	change.Namespace = at.Namespace
	for _, kind := range []string{kindReceipt, kindUpdate, kindHeld} {
		records, err := e.Storage.Records(ctx, store.RecordQuery{Namespace: at.Namespace, Kind: kind, KeyPrefix: at.topic(), OmitData: true, Limit: purgeBatch})
		for _, record := range records {
			change.Records = append(change.Records, storage.Delete(record.RecordKey))
		}
		if err != nil || len(records) == purgeBatch {
			return change, false, err
		}
	}
	if w.Messages == 0 {
		return change, true, nil
	}
	isLast, err = e.Mail(at).AddRemovals(ctx, &change, purgeBatch)
	return change, isLast, err
}

func (e *Engine) resumePurges(ctx context.Context, namespace string) error {
	return e.Storage.EachRecord(ctx, store.RecordQuery{Namespace: namespace, Kind: kindPurge}, func(mark store.Record) error {
		id, err := storage.Decode[string](mark)
		if err != nil {
			return err
		}
		at := Address{namespace, id}
		w, version, err := e.readWorkflow(ctx, at)
		if err != nil {
			return err
		}
		if w.RunID == "" && version != store.Absent {
			return e.purgeWorkflow(ctx, at, w, version)
		}
		// The ID has a new run, with which the rest will go.
		_, err = e.Storage.Write(ctx, namespace, storage.Delete(mark.RecordKey))
		return err
	})
}
