package schema

import (
	"context"
	"errors"
)

// A Mode says what Migrate may do to a database that an earlier release has made.
type Mode string

// By default Migrate upgrades a SQLite database, and leaves one on a server usable by the earlier release's hosts.
const (
	// AsIs is for a store that is only to be read. Migrate then writes nothing.
	AsIs Mode = "as-is"
	// Keep leaves even a SQLite database usable by the earlier release.
	Keep Mode = "keep"
	// Upgrade shuts the earlier release out.
	Upgrade Mode = "upgrade"
)

type modeKey struct{}

// WithMode returns the context with which to open a store.
func WithMode(ctx context.Context, mode Mode) context.Context {
	return context.WithValue(ctx, modeKey{}, mode)
}

// ModeOf returns what WithMode has set, or "".
func ModeOf(ctx context.Context) Mode {
	mode, _ := ctx.Value(modeKey{}).(Mode)
	return mode
}

var errNoTables = errors.New("the database has none of reprise's tables: check the URL")
