package schema

import (
	"context"
	"errors"
	"fmt"
)

type asIsKey struct{}

// AsIs marks the opening of a store that is only to be read. Migrate then refuses a database that it would have to change.
func AsIs(ctx context.Context) context.Context { return context.WithValue(ctx, asIsKey{}, true) }

// IsAsIs reports whether ctx comes from AsIs.
func IsAsIs(ctx context.Context) bool { return ctx.Value(asIsKey{}) != nil }

func notAsIs(version int) error {
	if version == 0 {
		return errors.New("the database has none of reprise's tables: check the URL")
	}
	return fmt.Errorf("the database has schema version %d, and this reprise would migrate it to %d: use the reprise that wrote it, or serve a copy with this one first", version, len(migrations))
}
