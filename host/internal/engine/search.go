package engine

import (
	"context"

	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/search"
	"github.com/reprise-engine/reprise/plugins/store"
)

// maxScanned bounds the rows that one page looks at, for conditions which no index serves.
const maxScanned = 10_000

// SearchScope returns what a query of the namespace is read against.
func (e *Engine) SearchScope(ctx context.Context, namespace string) (*search.Scope, error) {
	defined, err := search.Defined(ctx, e.Storage, namespace)
	return &search.Scope{Defined: defined, Runs: func(query store.RunQuery) ([]store.Run, error) {
		query.Namespace = namespace
		return e.Storage.Runs(ctx, query)
	}}, err
}

// Search returns a page of runs, newest first. next is where the following page
// begins, or empty if there is none. A page may be short and not be the last.
func (e *Engine) Search(ctx context.Context, f *search.Filter, size int) (runs []machine.Summary, next string, err error) {
	query := f.Query
	query.Limit = size
	for scanned, more := 0, !f.Empty; more; query.Limit = min(2*query.Limit, store.DefaultLimit) {
		var found []machine.Summary
		if found, more, err = e.List(ctx, query); err != nil {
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
