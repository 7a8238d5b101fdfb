// Package access keeps tokens, and says what each may do.
package access

import (
	"context"
	"slices"
)

// Role is what a token is for.
type Role string

// The roles.
const (
	// Read looks at everything but secrets and tokens, and changes nothing.
	Read Role = "read"
	// Worker polls for tasks and reports on them, and nothing else.
	Worker Role = "worker"
	// Operate is Read, and starts and acts on runs and schedules.
	Operate Role = "operate"
	// Admin does all of that, and supplies code, secrets and settings.
	Admin Role = "admin"
	// AnyRole is for what every token may do. No token has it.
	AnyRole Role = "any"
)

// Roles lists those that a token can have.
var Roles = []Role{Read, Worker, Operate, Admin}

// Token is what is known of one. Its text is not kept.
type Token struct {
	Name string `json:"-"`
	Role Role   `json:"role"`
	// Namespaces is empty for all of them.
	Namespaces []string `json:"namespaces,omitempty"`
	CreatedAt  int64    `json:"created_at"`
	Hash       []byte   `json:"sha256"`
}

// Has reports whether the token's role includes another.
func (t *Token) Has(role Role) bool {
	return t.Role == role || t.Role == Admin || role == AnyRole || (t.Role == Operate && role == Read)
}

// ReachesAll reports whether the token is for the whole server.
func (t *Token) ReachesAll() bool { return len(t.Namespaces) == 0 }

// Reaches reports whether the token is for the namespace.
func (t *Token) Reaches(namespace string) bool {
	return t.ReachesAll() || slices.Contains(t.Namespaces, namespace)
}

type actorKey struct{}

// WithActor names the token on whose behalf a request is served.
func WithActor(ctx context.Context, name string) context.Context {
	return context.WithValue(ctx, actorKey{}, name)
}

// Actor returns that name, or "".
func Actor(ctx context.Context) string {
	name, _ := ctx.Value(actorKey{}).(string)
	return name
}
