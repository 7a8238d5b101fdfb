package retention

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/mail"
	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/plugins/store"
)

// purgeBatch is the most rows of a kind that one change deletes.
const purgeBatch = 500

// purgeEarlierRuns deletes runs that are not current, with the messages and receipts
// of their time. None of that can change any more, so it needs no guard.
func (s *Service) purgeEarlierRuns(ctx context.Context, at rows.Address, w *machine.Workflow, runs []machine.Summary) error {
	var through int64
	ids := make([]string, len(runs))
	for i, run := range runs {
		// Messages that a failed run consumed are kept, since a redrive may put them back.
		if ids[i] = run.RunID; run.Status != machine.Failed {
			through = run.ClosedAt
		}
	}
	if err := s.purgeReceipts(ctx, at, ids); err != nil {
		return err
	}
	for after, more := int64(0), w.Messages > 0 && through != 0; more; {
		page, err := (mail.Reader{Store: s.store, Address: at}).Page(ctx, after, purgeBatch)
		change := store.Change{Namespace: at.Namespace}
		more = false
		for _, m := range page {
			if after, more = m.Seq, m.SentAtUS < through; m.State != mail.Pending && max(m.SentAtUS, m.ConsumedAt) < through {
				change.DeleteMessages = append(change.DeleteMessages, store.MessageKey{WorkflowID: at.WorkflowID, Seq: m.Seq})
			}
		}
		if err == nil && len(change.DeleteMessages) > 0 {
			_, err = s.store.ApplyOne(ctx, change)
		}
		if err != nil {
			return err
		}
	}
	// The runs go last, since they are what finds the rest again after a crash.
	for _, id := range ids {
		if _, err := s.store.ApplyOne(ctx, store.Change{Namespace: at.Namespace, DeleteRuns: []string{id}}); err != nil {
			return err
		}
		s.engine.Metrics.ExpiredRuns.Add(1)
	}
	return nil
}

// purgeReceipts deletes those of requests to the runs, and the outcomes of their updates.
func (s *Service) purgeReceipts(ctx context.Context, at rows.Address, runIDs []string) error {
	var writes []store.RecordWrite
	flush := func() (err error) {
		if len(writes) > 0 {
			_, err = s.store.Write(ctx, at.Namespace, writes...)
		}
		writes = nil
		return err
	}
	err := s.store.EachWholeRecord(ctx, store.RecordQuery{Namespace: at.Namespace, Kind: rows.KindReceipt, KeyPrefix: at.Key()}, func(record store.Record) error {
		r, err := rows.Decode[rows.Receipt](record)
		if err != nil || !slices.Contains(runIDs, r.RunID) {
			return err
		}
		if writes = append(writes, rows.Delete(record.RecordKey)); r.CommandID != "" {
			writes = append(writes, rows.Delete(at.UpdateKey(r.CommandID)))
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
func (s *Service) purgeWorkflow(ctx context.Context, at rows.Address, w machine.Workflow, version int64) error {
	mark := store.RecordKey{Kind: rows.KindPurge, Key: at.Key()}
	for marked := w.RunID == ""; ; marked = true {
		change, isLast, err := s.nextToPurge(ctx, at, &w)
		if err != nil {
			return err
		}
		if w.RunID != "" {
			change.DeleteRuns = []string{w.RunID}
		}
		w = machine.Workflow{Messages: w.Messages, Pending: w.Pending, Deliveries: w.Deliveries}
		data, _ := json.Marshal(w) // It holds only numbers.
		change.Workflow = &store.WorkflowWrite{Workflow: store.Workflow{ID: at.WorkflowID, Version: rows.NewVersion(), Data: data}, Expect: version, Delete: isLast}
		if isLast && marked {
			change.Records = append(change.Records, rows.Delete(mark))
		} else if !isLast && !marked {
			change.Records = append(change.Records, rows.PutJSON(mark, store.Any, at.WorkflowID))
		}
		if outcome, err := s.store.ApplyOne(ctx, change); err != nil || outcome != store.Applied {
			return err
		}
		s.engine.Metrics.ExpiredRuns.Add(int64(len(change.DeleteRuns)))
		if version = change.Workflow.Version; isLast {
			return nil
		}
	}
}

// nextToPurge leaves pending messages and their streams to the last change, so that a new run would find them whole.
func (s *Service) nextToPurge(ctx context.Context, at rows.Address, w *machine.Workflow) (change store.Change, isLast bool, err error) {
	change.Namespace = at.Namespace
	for _, kind := range []string{rows.KindReceipt, rows.KindUpdate, rows.KindKeptOutcome, rows.KindSnapshot} {
		records, err := s.store.Records(ctx, store.RecordQuery{Namespace: at.Namespace, Kind: kind, KeyPrefix: at.Key(), OmitData: true, Limit: purgeBatch})
		for _, record := range records {
			change.Records = append(change.Records, rows.Delete(record.RecordKey))
		}
		if err != nil || len(records) == purgeBatch {
			return change, false, err
		}
	}
	if w.Messages == 0 {
		return change, true, nil
	}
	isLast, err = (mail.Reader{Store: s.store, Address: at}).AddRemovals(ctx, &change, purgeBatch)
	return change, isLast, err
}

func (s *Service) resumePurges(ctx context.Context, namespace string) error {
	return s.store.EachWholeRecord(ctx, store.RecordQuery{Namespace: namespace, Kind: rows.KindPurge}, func(mark store.Record) error {
		id, err := rows.Decode[string](mark)
		if err != nil {
			return err
		}
		at := rows.Address{Namespace: namespace, WorkflowID: id}
		w, version, err := s.store.Workflow(ctx, at)
		if err != nil {
			return err
		}
		if w.RunID == "" && version != store.Absent {
			return s.purgeWorkflow(ctx, at, w, version)
		}
		// The ID has a new run. The remaining rows will be deleted with that one.
		_, err = s.store.Write(ctx, namespace, rows.Delete(mark.RecordKey))
		return err
	})
}
