package host_test

import (
	"crypto/sha256"
	"database/sql"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/reprise-engine/reprise/plugins/store"
)

// dump has a line for each row that the store's contract can read.
func (c *cluster) dump() []string { return c.dumpOf("default") }

func (c *cluster) dumpOf(namespace string) (lines []string) {
	c.t.Helper()
	add := func(row any, data []byte) {
		lines = append(lines, fmt.Sprintf("%T %+[1]v %x", row, sha256.Sum256(data)))
	}
	for _, w := range allRows(c, func(last store.Workflow) ([]store.Workflow, error) {
		return c.store.Workflows(c.ctx, store.WorkflowQuery{Namespace: namespace, AfterID: last.ID})
	}) {
		add(w, nil)
		for _, m := range c.messageRows(w.ID) {
			add(m, nil)
		}
	}
	for _, run := range allRows(c, func(last store.Run) ([]store.Run, error) {
		return c.store.Runs(c.ctx, store.RunQuery{Namespace: namespace, AfterID: last.ID, OldestFirst: true})
	}) {
		add(run, nil)
		for _, event := range allRows(c, func(last store.Event) ([]store.Event, error) {
			return c.store.Events(c.ctx, store.EventQuery{Namespace: namespace, RunID: run.ID, AfterSeq: last.Seq})
		}) {
			add(event, nil)
		}
	}
	for _, task := range allRows(c, func(last store.Task) ([]store.Task, error) {
		return c.store.Tasks(c.ctx, store.TaskQuery{Namespace: namespace, After: last.TaskKey})
	}) {
		add(task, nil)
	}
	for _, worker := range allRows(c, func(last store.Worker) ([]store.Worker, error) {
		return c.store.Workers(c.ctx, store.WorkerQuery{Namespace: namespace, AfterID: last.ID})
	}) {
		add(worker, nil)
	}
	for _, record := range allRows(c, func(last store.Record) ([]store.Record, error) {
		return c.store.Records(c.ctx, store.RecordQuery{Namespace: namespace, After: last.RecordKey})
	}) {
		// A module is too large to print.
		data := record.Data
		record.Data = nil
		add(record, data)
	}
	return lines
}

func (c *cluster) records(kind string) []store.Record {
	c.t.Helper()
	return allRows(c, func(last store.Record) ([]store.Record, error) {
		return c.store.Records(c.ctx, store.RecordQuery{Namespace: "default", Kind: kind, After: last.RecordKey})
	})
}

func allRows[Row any](c *cluster, pageAfter func(last Row) ([]Row, error)) (rows []Row) {
	c.t.Helper()
	for last := *new(Row); ; last = rows[len(rows)-1] {
		page, err := pageAfter(last)
		if c.check(err); len(page) == 0 {
			return rows
		}
		rows = append(rows, page...)
	}
}

func (c *cluster) messageRows(ids ...string) (rows []store.Message) {
	c.t.Helper()
	for _, id := range ids {
		rows = append(rows, allRows(c, func(last store.Message) ([]store.Message, error) {
			return c.store.Messages(c.ctx, store.MessageQuery{Namespace: "default", WorkflowID: id, AfterSeq: last.Seq})
		})...)
	}
	return rows
}

func (c *cluster) messageCount(id string) int {
	c.t.Helper()
	count, err := c.store.CountMessages(c.ctx, store.MessageQuery{Namespace: "default", WorkflowID: id})
	c.check(err)
	return int(count)
}

// dumpFiles has a digest of each row in the test's SQLite file, also of tables
// that the contract does not show. On another store it is empty.
func (c *cluster) dumpFiles() (lines []string) {
	c.t.Helper()
	files, err := filepath.Glob(filepath.Join(filepath.Dir(c.t.TempDir()), "*", "*.db"))
	c.check(err)
	for _, file := range files {
		db, err := sql.Open("sqlite", file)
		c.check(err)
		for _, table := range c.selectRows(db, "SELECT name FROM sqlite_schema WHERE type = 'table'") {
			for _, row := range c.selectRows(db, fmt.Sprintf("SELECT * FROM %q", table[0])) {
				lines = append(lines, fmt.Sprintf("%s %x", table[0], sha256.Sum256(fmt.Appendf(nil, "%x", row))))
			}
		}
		c.check(db.Close())
	}
	return lines
}

func (c *cluster) selectRows(db *sql.DB, query string) (all [][][]byte) {
	c.t.Helper()
	rows, err := db.QueryContext(c.ctx, query)
	c.check(err)
	columns, err := rows.Columns()
	for err == nil && rows.Next() {
		row, targets := make([][]byte, len(columns)), make([]any, len(columns))
		for i := range row {
			targets[i] = &row[i]
		}
		all, err = append(all, row), rows.Scan(targets...)
	}
	c.check(errors.Join(err, rows.Err(), rows.Close()))
	return all
}
