package search

import (
	"context"

	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/plugins/store"
)

// maxScanned bounds the rows that one page looks at, for conditions which no index serves.
const maxScanned = 10_000

// NewScope returns what a query of the namespace is read against.
func NewScope(ctx context.Context, s rows.Store, namespace string) (*Scope, error) {
	defined, err := Defined(ctx, s, namespace)
	return &Scope{Defined: defined, Runs: func(query store.RunQuery) ([]store.Run, error) {
		query.Namespace = namespace
		return s.Runs(ctx, query)
	}}, err
}

// Find returns a page of runs, newest first. next is where the following page
// begins, or empty if there is none. A page may be short and not be the last.
func (f *Filter) Find(ctx context.Context, s rows.Store, size int) (runs []machine.Summary, next string, err error) {
	query := f.Query
	query.Limit = size
	for scanned, more := 0, !f.Empty; more; query.Limit = min(2*query.Limit, store.DefaultLimit) {
		var found []machine.Summary
		if found, more, err = s.ListRuns(ctx, query); err != nil {
			return nil, "", err
		}
		for i := range found {
			if query.BeforeID = found[i].RunID; f.Keeps(&found[i]) {
				runs = append(runs, found[i])
			}
			if scanned++; (len(runs) == size || scanned == maxScanned) && (more || i < len(found)-1) {
				return runs, query.BeforeID, nil
			}
		}
	}
	return runs, "", nil
}
