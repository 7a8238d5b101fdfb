package storecopy

import (
	"context"
	"errors"

	"github.com/reprise-engine/reprise/plugins/store"
)

// A target holds the marker from before its first row until it has been verified.
// No walk reads the marker's namespace.
const markerNamespace = "\x00store-copy"

var markerKey = store.RecordKey{Kind: "copy", Key: "unfinished"}

var markerQuery = store.RecordQuery{Namespace: markerNamespace, Kind: markerKey.Kind, Key: markerKey.Key}

// RefuseUnfinished returns an error if s is the target of a copy that has not
// ended. It does not wait for a store that is down, and lets that one pass.
func RefuseUnfinished(ctx context.Context, s store.Store) error {
	if found, _ := s.Records(ctx, markerQuery); len(found) > 0 {
		return errors.New("the store is an unfinished copy: finish it with the same reprise store copy command")
	}
	return nil
}

func isMarked(ctx context.Context, s store.Store) (bool, error) {
	found, err := persist(ctx, s.Records, markerQuery)
	return len(found) > 0, err
}

func setMarked(ctx context.Context, target store.Store, marked bool) error {
	write := store.RecordWrite{Record: store.Record{RecordKey: markerKey, Version: 1}, Expect: store.Any, Delete: !marked}
	return commit(ctx, target, store.Change{Namespace: markerNamespace, Records: []store.RecordWrite{write}})
}
