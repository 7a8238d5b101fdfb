package sqlite

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"encoding/binary"
	"fmt"
	"path/filepath"
	"testing"

	"github.com/uptrace/bun"
	"github.com/uptrace/bun/dialect/sqlitedialect"
	"modernc.org/sqlite"

	"github.com/reprise-engine/reprise/plugins/bunstore"
	"github.com/reprise-engine/reprise/plugins/store"
	"github.com/reprise-engine/reprise/schema"
)

// A meter is a connector that counts the pages its connections visit. Unlike a
// query's plan, that also shows a scan of an index, or a sort of all of it.
type meter struct {
	path  string
	conns []sqlite.DBStatus
}

func (m *meter) Driver() driver.Driver { return &sqlite.Driver{} }

func (m *meter) Connect(context.Context) (driver.Conn, error) {
	conn, err := m.Driver().Open(m.path)
	if err == nil {
		m.conns = append(m.conns, conn.(sqlite.DBStatus))
	}
	return conn, err
}

// pages returns the visits since it was last called.
func (m *meter) pages(t *testing.T) (total int) {
	for _, conn := range m.conns {
		for _, op := range []sqlite.DBStatusOp{sqlite.DBStatusCacheHit, sqlite.DBStatusCacheMiss} {
			n, _, err := conn.Status(op, true)
			must(t, err)
			total += n
		}
	}
	return total
}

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

func TestWorkDoesNotGrowWithTables(t *testing.T) {
	m := &meter{path: filepath.Join(t.TempDir(), "store.db")}
	db := bun.NewDB(sql.OpenDB(m), sqlitedialect.New())
	must(t, schema.Migrate(t.Context(), db))
	s := bunstore.New(db, dialect{})
	defer func() { must(t, s.Close()) }()
	var rows []store.Change
	for n := range flatRows {
		rows = append(rows, flatRow(n+1, store.Absent))
	}
	commit(t, s, rows, store.Applied)
	must(t, s.Ping(t.Context())) // a reader's first query loads the schema

	mid, common := key(middle), []string{key(0), key(1)}
	attribute := func(name, from, to string) []store.AttributeRange {
		return []store.AttributeRange{{Name: name, Min: from, Max: to}}
	}
	for _, q := range []any{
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
	} {
		m.pages(t)
		n, err := ask(t.Context(), s, q)
		if pages := m.pages(t); err != nil || n == 0 || pages > 60 {
			t.Errorf("%T%+v visited %d pages for %d rows, with error %v", q, q, pages, n, err)
		}
	}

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
	for i, changes := range [][]store.Change{rewrite, remove} {
		commit(t, s, changes, store.Applied)
		if pages := m.pages(t); pages > 500 {
			t.Errorf("commit %d visited %d pages", i, pages)
		}
	}
}

func ask(ctx context.Context, s store.Store, query any) (int, error) {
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
