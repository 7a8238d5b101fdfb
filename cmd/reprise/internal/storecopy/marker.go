package storecopy

import (
	"context"

	"github.com/reprise-engine/reprise/plugins/store"
)

// A target holds the marker from before its first row until it has been verified.
// No host reads the marker's namespace, and no walk.
const markerNamespace = "\x00store-copy"

var markerKey = store.RecordKey{Kind: "copy", Key: "unfinished"}

func isMarked(ctx context.Context, s store.Store) (bool, error) {
	found, err := persist(ctx, s.Records, store.RecordQuery{Namespace: markerNamespace, Kind: markerKey.Kind, Key: markerKey.Key})
	return len(found) > 0, err
}

func setMarked(ctx context.Context, target store.Store, marked bool) error {
	write := store.RecordWrite{Record: store.Record{RecordKey: markerKey, Version: 1}, Expect: store.Any, Delete: !marked}
	return commit(ctx, target, store.Change{Namespace: markerNamespace, Records: []store.RecordWrite{write}})
}
