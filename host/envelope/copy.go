package envelope

import (
	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/plugins/store"
)

// This file has what a tool that copies rows as they are stored must know of them.

// IsFormat reports whether a record only says how rows are wrapped. A host writes such records into an empty store.
func IsFormat(record store.Record) bool { return record.Kind == rows.KindFormat }

// EventsOf returns the run ID of the events that belong to a record, as they do while their run is being rewritten.
func EventsOf(record store.Record) (runID string, has bool) {
	return rows.SpareRunID(record.Key), record.Kind == rows.KindMove
}
