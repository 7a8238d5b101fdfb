package bunstore

import (
	"context"
	"slices"

	"github.com/uptrace/bun"

	"github.com/reprise-engine/reprise/plugins/store"
	"github.com/reprise-engine/reprise/schema"
)

// Runs implements store.Store.
func (s *Store) Runs(ctx context.Context, q store.RunQuery) ([]store.Run, error) {
	direction := " DESC"
	if q.OldestFirst {
		direction = " ASC"
	}
	few, err := s.sampleRuns(ctx, q)
	if err != nil {
		return nil, err
	}
	page, sorts := s.selectRuns(q, few, direction)
	if sorts {
		// Sort the IDs alone, so that no payload is read that the page has no
		// room for.
		ids := s.merge(q.Statuses, "id"+direction, q.Limit, func(statuses []string) *bun.SelectQuery {
			q := q
			q.Statuses = statuses
			page, _ := s.selectRuns(q, few, direction)
			return page.ColumnExpr("t.id")
		})
		page = s.db.NewSelect().TableExpr("(?) AS page", ids).Join(s.thenByKey(runsTable)).
			Where("t.namespace = ? AND t.id = page.id", []byte(q.Namespace)).OrderExpr("page.id" + direction)
	}
	source := (*bun.SelectQuery).Rows // A search may take long, and has many shapes.
	if q.ID != "" {
		source = s.shortRead
	}
	return readPageFrom(ctx, s, source, "runs", page.ColumnExpr("t.*"), func(m *schema.Run) (store.Run, int, error) {
		return store.Run{
			ID: string(m.ID), WorkflowID: string(m.WorkflowID), Type: string(m.Type),
			Status: string(m.Status), Module: string(m.Module), Attributes: decodeAttributes(m.Attributes), Data: m.Data,
		}, len(m.Data), nil
	})
}

func (s *Store) selectRuns(q store.RunQuery, few fewRuns, direction string) (page *bun.SelectQuery, sorts bool) {
	sel, id, sorts := s.searchRuns(q, few)
	sel.where("t.namespace = ?", q.Namespace).filter("t.id = ?", q.ID).
		filter("t.workflow_id = ?", q.WorkflowID).filter("t.type = ?", q.Type).
		filter("t.module = ?", q.Module).anyOf("t.status", q.Statuses).
		filter(id+" > ?", q.AfterID).filter(id+" < ?", q.BeforeID)
	if id != "t.id" { // PostgreSQL does not carry a bound across a join
		sel.filter("t.id > ?", q.AfterID).filter("t.id < ?", q.BeforeID)
	}
	return sel.page(id+direction, q.Limit), sorts
}

// searchRuns picks the index that is likely to hold the fewest candidates, and
// applies the query's attributes. It also returns the column by which the
// index orders runs, and whether the database must sort them all the same.
func (s *Store) searchRuns(q store.RunQuery, few fewRuns) (sel selection, id string, sorts bool) {
	id = "t.id"
	rest := q.Attributes
	exact := slices.IndexFunc(rest, func(a store.AttributeRange) bool { return a.Min == a.Max })
	switch {
	case q.ID != "":
		sel = s.from(runsTable, "")
	case q.WorkflowID != "":
		sel = s.from(runsTable, schema.RunsByWorkflow)
	case exact >= 0:
		sel = selection{s.attributesByValue().Join(s.thenByKey(runsTable))}
		sel.where("a.namespace = ?", q.Namespace).where("a.name = ?", rest[exact].Name).where("a.value = ?", rest[exact].Min).
			Where("t.id = a.run_id")
		id, rest = "a.run_id", slices.Concat(rest[:exact], rest[exact+1:])
	case few == inFirstRange:
		ids := inRange(s.attributesByValue(), q.Namespace, rest[0]).ColumnExpr("a.run_id")
		sel = s.from(runsTable, "")
		sel.Where("t.id IN (?)", ids)
		rest = rest[1:]
	case len(q.Statuses) > 0 && few == unknown:
		sel, sorts = s.from(runsTable, schema.RunsByStatus), len(q.Statuses) > 1
	case q.Module != "" && few != ofType:
		sel = s.from(runsTable, schema.RunsByModule)
	case q.Type != "":
		sel = s.from(runsTable, schema.RunsByType)
	case len(rest) > 0:
		sel = s.inWideRange(q.Namespace, rest[0])
		id, rest = "a.run_id", rest[1:]
	default:
		sel = s.from(runsTable, "")
	}
	for _, a := range rest {
		has := inRange(s.db.NewSelect().TableExpr(attributesTable.name+" AS a"), q.Namespace, a)
		// Given EXISTS, a database might start from the whole range instead.
		sel.Where("(?) IS NOT NULL", has.Where("a.run_id = t.id").ColumnExpr("1").Limit(1))
	}
	return sel, id, sorts
}

// inWideRange reads through the attributes in the order of their runs, which is cheaper than a search for each run's.
func (s *Store) inWideRange(namespace string, r store.AttributeRange) selection {
	sel := selection{s.db.NewSelect().TableExpr(attributesTable.name + " AS a " + s.dialect.UseIndex("")).Join(s.thenByKey(runsTable))}
	// COALESCE hides the index by value from the databases that take no hint.
	sel.where("a.namespace = ?", namespace).where("COALESCE(a.name, a.name) = ?", r.Name).
		where("a.value >= ?", r.Min).where("a.value <= ?", r.Max).Where("t.id = a.run_id")
	// A run with several values in the range counts at its least.
	lesser := selection{s.db.NewSelect().TableExpr(attributesTable.name + " AS b " + s.dialect.UseIndex(""))}.
		where("b.namespace = ?", namespace).where("COALESCE(b.name, b.name) = ?", r.Name).where("b.value >= ?", r.Min).
		Where("b.run_id = a.run_id AND b.value < a.value")
	sel.Where("(?) IS NULL", lesser.ColumnExpr("1").Limit(1))
	return sel
}

func (s *Store) attributesByValue() *bun.SelectQuery {
	return s.db.NewSelect().TableExpr(attributesTable.name + " AS a " + s.dialect.UseIndex(schema.AttributesByValue))
}

func inRange(attributes *bun.SelectQuery, namespace string, r store.AttributeRange) selection {
	return selection{attributes}.where("a.namespace = ?", namespace).where("a.name = ?", r.Name).
		where("a.value >= ?", r.Min).where("a.value <= ?", r.Max)
}
