package verify

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/host/internal/snapshot"
	"github.com/reprise-engine/reprise/plugins/store"
)

// notJSON are the kinds of record whose values are bytes, or empty.
var notJSON = []string{
	rows.KindFormat, rows.KindMove, rows.KindModulePart, rows.KindSecret, rows.KindSecretKey,
	rows.KindSlot, rows.KindBacklog, rows.KindRoster, rows.KindKeptOutcome, rows.KindSnapshot,
}

// CheckShared names a namespace's damaged records and registrations: its secrets, schedules, tokens and the like.
func (v Verifier) CheckShared(ctx context.Context, namespace string, found func(message string)) error {
	err := store.Each(ctx, v.Store.Records, store.RecordQuery{Namespace: namespace}, func(record store.Record) (err error) {
		err = rows.CheckRecord(record)
		if err == nil && !slices.Contains(notJSON, record.Kind) {
			// This is all that can be known of a row from before checksums.
			_, err = rows.Decode[json.RawMessage](record)
		}
		if err != nil {
			found(err.Error())
		}
		return nil
	})
	if err != nil {
		return err
	}
	return store.Each(ctx, v.Store.Workers, store.WorkerQuery{Namespace: namespace}, func(worker store.Worker) error {
		if err := rows.CheckWorker(worker); err != nil {
			found(err.Error())
		}
		return nil
	})
}

// snapshot checks that the parts which the workflow's row names are there. A host replays a run without them.
func (a *audit) snapshot(w *machine.Workflow) error {
	if !snapshot.IsUsable(w.Snapshot) {
		return nil
	}
	_, err := snapshot.Read(a.ctx, a.Store, a.Namespace, a.Key(), w.Snapshot)
	return err
}

// index checks that a search for each of the run's attributes finds it.
func (a *audit) index(run store.Run) error {
	for _, attribute := range run.Attributes {
		exactly := []store.AttributeRange{{Name: attribute.Name, Min: attribute.Value, Max: attribute.Value}}
		found, err := a.Store.Runs(a.ctx, store.RunQuery{Namespace: a.Namespace, ID: run.ID, Attributes: exactly, Limit: 1})
		if err != nil {
			return err
		}
		if len(found) == 0 {
			a.flaw(run.ID, "the row of the run's attribute %q is missing from the search index", attribute.Name)
		}
	}
	return nil
}
