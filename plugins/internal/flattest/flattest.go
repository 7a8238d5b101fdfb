// Package flattest is a full store and the calls on it that must take the same
// work however full it is, for each backend's tests to measure in their own way.
package flattest

import (
	"context"
	"encoding/binary"
	"fmt"

	"github.com/reprise-engine/reprise/plugins/store"
)

const (
	flatRows = 10000
	middle   = flatRows / 2
)

// key is long, so that every index has hundreds of pages.
func key(n int) string { return fmt.Sprintf("%0120d", n) }

// flatRow writes row n of every table. The middle one is the needle: it has
// values that no other has.
func flatRow(n int, expect int64) store.Change {
	group := key(n % 2)
	if n == middle {
		group = "rare"
	}
	seq := int64(n)
	c := store.Change{
		Workflow: &store.WorkflowWrite{Workflow: store.Workflow{ID: key(n), Version: expect + 1}, Expect: expect},
		Worker:   &store.WorkerWrite{Worker: store.Worker{ID: key(n), Incarnation: expect + 1}, Expect: expect},
		Runs: []store.Run{{
			ID: key(n), WorkflowID: group, Type: group, Status: group, Module: group,
			Attributes: []store.Attribute{{Name: "group", Value: group}, {Name: "n", Value: key(n)}},
		}},
		Events:   []store.Event{{RunID: key(0), Seq: seq + expect*flatRows}},
		Messages: []store.Message{{WorkflowID: key(0), Seq: seq, Stream: "in", State: group, Key: key(n)}},
		Tasks: []store.TaskWrite{{Expect: expect, Task: store.Task{
			TaskKey: store.TaskKey{RunID: key(0), ID: key(n)}, Version: expect + 1, Queue: group, DueAt: seq,
			Lane: group, Position: -seq, Worker: key(1), PollKey: key(n),
		}}},
		Records: []store.RecordWrite{{Expect: expect, Record: store.Record{
			RecordKey: store.RecordKey{Kind: "kind", Key: key(n)}, Version: expect + 1, DueAt: flatRows - seq,
		}}},
	}
	binary.BigEndian.PutUint64(c.ID[:], uint64(seq+expect*flatRows))
	return c
}

// Fill returns the changes that fill an empty store.
func Fill() []store.Change {
	var rows []store.Change
	for n := range flatRows {
		rows = append(rows, flatRow(n+1, store.Absent))
	}
	return rows
}

// Queries returns reads for Ask, each of which finds a few rows.
func Queries() []any {
	mid, common := key(middle), []string{key(0), key(1)}
	attribute := func(name, from, to string) []store.AttributeRange {
		return []store.AttributeRange{{Name: name, Min: from, Max: to}}
	}
	return []any{
		store.WorkflowQuery{ID: mid},
		store.WorkflowQuery{AfterID: mid, Limit: 3},
		store.WorkerQuery{ID: mid},
		store.WorkerQuery{AfterID: mid, Limit: 3},
		store.EventQuery{RunID: key(0), AfterSeq: middle, Limit: 3},
		store.RunQuery{ID: mid},
		store.RunQuery{BeforeID: mid, Limit: 3},
		store.RunQuery{WorkflowID: "rare"},
		store.RunQuery{WorkflowID: key(0), BeforeID: mid, Limit: 3},
		store.RunQuery{Type: "rare"},
		store.RunQuery{Module: "rare"},
		store.RunQuery{Statuses: []string{"rare", "none"}},
		store.RunQuery{Statuses: common[:1], BeforeID: mid, Limit: 3},
		store.RunQuery{Statuses: common, Limit: 3},
		store.RunQuery{Statuses: common, OldestFirst: true, AfterID: mid, Limit: 3},
		store.RunQuery{Attributes: attribute("group", "rare", "rare")},
		store.RunQuery{Attributes: attribute("group", key(0), key(0)), BeforeID: mid, Limit: 3},
		store.RunQuery{Attributes: attribute("n", mid, key(middle+2))},
		store.RunQuery{Attributes: attribute("n", "", "z"), WorkflowID: "rare"},
		store.TaskQuery{Queues: []string{"rare"}},
		store.TaskQuery{Queues: common, DueBy: middle, Limit: 3},
		store.TaskQuery{Lane: key(0), Limit: 3},
		store.TaskQuery{Worker: key(1), Limit: 3},
		store.TaskQuery{Worker: key(1), PollKey: mid},
		store.TaskQuery{RunID: key(0), ID: mid},
		store.TaskQuery{After: store.TaskKey{RunID: key(0), ID: mid}, Limit: 3},
		store.TaskQuery{RunID: key(0), After: store.TaskKey{RunID: key(0), ID: mid}, Limit: 3},
		store.MessageQuery{WorkflowID: key(0), AfterSeq: middle, Limit: 3},
		store.MessageQuery{WorkflowID: key(0), Stream: "in", State: "rare", LiveAt: 1},
		store.MessageQuery{WorkflowID: key(0), Key: mid},
		store.RecordQuery{Kind: "kind", Key: mid},
		store.RecordQuery{Kind: "kind", KeyPrefix: mid},
		store.RecordQuery{Kind: "kind", KeyPrefix: "0", After: store.RecordKey{Kind: "kind", Key: mid}, Limit: 3},
		store.RecordQuery{After: store.RecordKey{Kind: "kind", Key: mid}, Limit: 3},
		store.RecordQuery{Kind: "kind", DueBy: middle, Limit: 3},
	}
}

// Commits returns calls that between them send every statement of the writer.
func Commits() [][]store.Change {
	// Two of each, so that the statements of several rows are measured.
	rewrite := []store.Change{flatRow(middle, 1), flatRow(middle+1, 1)}
	rewrite[0].Fence = &store.Fence{Worker: key(1), Incarnation: 1, PollKey: "poll"}
	remove := []store.Change{flatRow(middle, 2), flatRow(middle+1, 2)}
	for i := range remove {
		c := &remove[i]
		c.Workflow.Delete, c.Worker.Delete, c.Tasks[0].Delete, c.Records[0].Delete = true, true, true, true
		c.DeleteRuns, c.DeleteMessages = []string{c.Runs[0].ID}, []store.MessageKey{{WorkflowID: key(0), Seq: c.Messages[0].Seq}}
		c.Runs, c.Messages, c.Events = nil, nil, nil
	}
	return [][]store.Change{rewrite, remove}
}

// Ask runs a query and returns the number of rows.
func Ask(ctx context.Context, s store.Store, query any) (int, error) {
	switch q := query.(type) {
	case store.WorkflowQuery:
		return length(s.Workflows(ctx, q))
	case store.WorkerQuery:
		return length(s.Workers(ctx, q))
	case store.EventQuery:
		return length(s.Events(ctx, q))
	case store.RunQuery:
		return length(s.Runs(ctx, q))
	case store.TaskQuery:
		return length(s.Tasks(ctx, q))
	case store.MessageQuery:
		return length(s.Messages(ctx, q))
	default:
		return length(s.Records(ctx, q.(store.RecordQuery)))
	}
}

func length[Row any](rows []Row, err error) (int, error) { return len(rows), err }
