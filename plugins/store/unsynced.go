package store

import "context"

type unsyncedKey struct{}

// AllowUnsynced marks the opening of a store whose data may be lost in a crash, as in a test.
// Without it, the built-in stores refuse a database that is set not to sync its commits.
func AllowUnsynced(ctx context.Context) context.Context {
	return context.WithValue(ctx, unsyncedKey{}, true)
}

// UnsyncedAllowed reports whether ctx comes from AllowUnsynced.
func UnsyncedAllowed(ctx context.Context) bool { return ctx.Value(unsyncedKey{}) != nil }
