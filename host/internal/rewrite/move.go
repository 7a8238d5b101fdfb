package rewrite

import (
	"bytes"
	"context"
	"encoding/gob"
	"fmt"
	"slices"

	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/plugins/store"
)

// A store never replaces an event, and deletes one only with its whole run. So a run's events are
// copied out under another ID, the run is deleted, and its row and events are put back. Every step
// is guarded by a record that says how far the move has come, so a crash loses nothing.
//
// A run that fits one page is deleted and put back by one commit. A longer one gets its row and its
// last page back at once. Readers then see a gap in its history, and wait until the rest has followed.

// move is the value of that record. It is stored as a gob, since a run's attributes need not be UTF-8.
type move struct {
	WorkflowID string
	// Back is set once the run has been deleted.
	Back bool
	// Copied is the last event that has been copied in the present direction.
	Copied int64
	// LastPage is the first event of the last page, once that has been put back.
	LastPage int64
	// Run is the deleted row, until it has been put back. Its Data is as stored if it is Damaged.
	Run     *store.Run
	Damaged bool
}

type mover struct {
	*pass
	move
	namespace, runID string
	// version is that of the record.
	version int64
}

// moveRun rewrites a run, or goes on with a move that has been begun. workflowID is empty if it is only to go on.
func (p *pass) moveRun(ctx context.Context, namespace, runID, workflowID string) error {
	m := &mover{pass: p, move: move{WorkflowID: workflowID}, namespace: namespace, runID: runID}
	record, err := p.values.Record(ctx, namespace, m.key())
	if m.version = record.Version; m.version == store.Absent && workflowID == "" {
		return err
	}
	if err == nil && m.version != store.Absent {
		err = gob.NewDecoder(bytes.NewReader(record.Data)).Decode(&m.move)
	}
	for done := false; !done && err == nil; {
		switch {
		case !m.Back:
			done, err = m.copyOut(ctx)
		case m.Run != nil:
			err = m.restoreRow(ctx)
		default:
			done, err = m.copyBack(ctx)
		}
	}
	if err != nil {
		return fmt.Errorf("rewrite run %s: %w", runID, err)
	}
	return nil
}

func (m *mover) key() store.RecordKey { return store.RecordKey{Kind: rows.KindMove, Key: m.runID} }

// save has a change store the record as it now stands.
func (m *mover) save(change *store.Change) {
	var data bytes.Buffer
	_ = gob.NewEncoder(&data).Encode(m.move) // It holds only plain values.
	write := rows.Put(m.key(), m.version, data.Bytes())
	change.Records, m.version = []store.RecordWrite{write}, write.Version
}

// finish has a change delete the record and the copies.
func (m *mover) finish(change *store.Change) {
	change.Records = []store.RecordWrite{{Record: store.Record{RecordKey: m.key()}, Expect: m.version, Delete: true}}
	change.DeleteRuns = append(change.DeleteRuns, rows.SpareRunID(m.runID))
}

// nextEvents reads the page after Copied from under one ID, and gives it the other.
func (m *mover) nextEvents(ctx context.Context, from, to string) (page []store.Event, more bool, err error) {
	page, err = m.values.Events(ctx, store.EventQuery{Namespace: m.namespace, RunID: from, AfterSeq: m.Copied, Limit: pageRows})
	if m.LastPage != 0 {
		page = slices.DeleteFunc(page, func(e store.Event) bool { return e.Seq >= m.LastPage })
	}
	size := 0
	for _, e := range page {
		size += len(e.Data)
	}
	more = len(page) == pageRows || store.MayEndPage(size)
	if more && len(page) > 1 {
		// So the last page is not empty.
		page = page[:len(page)-1]
	}
	for i := range page {
		page[i].RunID, m.Copied = to, page[i].Seq
	}
	return page, more, err
}

func (m *mover) copyOut(ctx context.Context) (done bool, err error) {
	// The guard is read first, so that no event can come after the last that is copied.
	out, err := m.guarded(ctx, m.namespace, m.WorkflowID)
	if err != nil {
		return false, err
	}
	onePage, more := m.Copied == 0, false
	if out.Events, more, err = m.nextEvents(ctx, m.runID, rows.SpareRunID(m.runID)); err != nil {
		return false, err
	}
	if more {
		out.Workflow = nil
		m.save(&out)
		return false, m.commit(ctx, out)
	}
	run, err := m.values.RunRow(ctx, m.namespace, m.runID)
	if err != nil {
		return false, err
	}
	back := store.Change{Namespace: m.namespace, Workflow: out.Workflow}
	if run.ID == "" { // Retention has deleted it.
		m.finish(&back)
		return true, m.commit(ctx, back)
	}
	back.Runs, out.DeleteRuns = []store.Run{run}, []string{m.runID}
	m.Back, m.Copied, m.Run = true, 0, &run
	run.Data, m.Damaged = rows.CutDamageMark(run.Data)
	m.save(&out)
	m.Run = nil
	for _, e := range out.Events {
		back.Events = append(back.Events, store.Event{RunID: m.runID, Seq: e.Seq, Data: e.Data})
		m.LastPage = out.Events[0].Seq
	}
	if onePage {
		m.finish(&back)
	} else {
		m.save(&back)
	}
	return onePage, m.commit(ctx, out, back)
}

// restoreRow follows a crash, or a turn, between the two changes of copyOut. A turn may have written a newer row.
func (m *mover) restoreRow(ctx context.Context) error {
	change, err := m.guarded(ctx, m.namespace, m.WorkflowID)
	if err != nil {
		return err
	}
	newer, err := m.values.RunRow(ctx, m.namespace, m.runID)
	if err != nil {
		return err
	}
	if m.Damaged {
		m.Run.Data = rows.MarkDamaged(m.Run.Data)
	}
	if newer.ID == "" {
		change.Runs = []store.Run{*m.Run}
	}
	m.Run = nil
	m.save(&change)
	return m.commit(ctx, change)
}

func (m *mover) copyBack(ctx context.Context) (done bool, err error) {
	run, err := m.values.RunRow(ctx, m.namespace, m.runID)
	if err != nil {
		return false, err
	}
	change, more := store.Change{Namespace: m.namespace}, false
	if run.ID == "" { // Retention has deleted it, and perhaps not the events that came back since.
		change.DeleteRuns = []string{m.runID}
	} else if change.Events, more, err = m.nextEvents(ctx, rows.SpareRunID(m.runID), m.runID); err != nil {
		return false, err
	}
	if more {
		m.save(&change)
	} else {
		m.finish(&change)
	}
	return !more, m.commit(ctx, change)
}
