package bunstore

import (
	"context"
	"slices"

	"github.com/reprise-engine/reprise/plugins/store"
	"github.com/reprise-engine/reprise/schema"
)

// fewRuns names a condition of a query that has been seen to match few runs.
type fewRuns int

const (
	unknown fewRuns = iota
	inFirstRange
	onModule
	ofType
)

const sampleRows = 2000

// sampleRuns counts the first matches of conditions whose index is the best only if they match few. No index
// has both a range of values and the order of IDs: a narrow range is read whole, and a wide one is met soon enough.
func (s *Store) sampleRuns(ctx context.Context, q store.RunQuery) (fewRuns, error) {
	if q.ID != "" || q.WorkflowID != "" || slices.ContainsFunc(q.Attributes, func(a store.AttributeRange) bool { return a.Min == a.Max }) {
		return unknown, nil
	}
	samples := map[fewRuns]selection{}
	if len(q.Attributes) > 0 {
		samples[inFirstRange] = inRange(s.attributesByValue().OrderExpr("a.value"), q.Namespace, q.Attributes[0])
	}
	by := func(index, condition, key string) selection {
		return selection{s.from(runsTable, index).OrderExpr("t.id")}.where("t.namespace = ?", q.Namespace).where(condition, key)
	}
	if q.Module != "" && len(q.Statuses) > 0 {
		samples[onModule] = by(schema.RunsByModule, "t.module = ?", q.Module)
	}
	if q.Type != "" && (len(q.Statuses) > 0 || q.Module != "") {
		samples[ofType] = by(schema.RunsByType, "t.type = ?", q.Type)
	}
	for few := inFirstRange; few <= ofType; few++ {
		if sample, wanted := samples[few]; wanted {
			n, err := s.count(ctx, "runs", selection{s.db.NewSelect().TableExpr("(?) AS sample", sample.ColumnExpr("1 AS one").Limit(sampleRows))})
			if err != nil || n < sampleRows {
				return few, err
			}
		}
	}
	return unknown, nil
}
