package catalog

import (
	"context"
	"regexp"

	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/plugins/store"
)

// DefaultNamespace always exists, and holds the records of the others.
const DefaultNamespace = rows.DefaultNamespace

var namespaceName = regexp.MustCompile(`^[a-z0-9][a-z0-9._-]{0,127}$`)

// Namespace is a set of workflows, modules, secrets, schedules and workers that sees no other.
type Namespace struct {
	Name        string `json:"-"`
	Description string `json:"description,omitempty"`
	// CreatedAt is in microseconds since the epoch, and zero for the default.
	CreatedAt int64 `json:"created_at,omitempty"`
	UpdatedAt int64 `json:"updated_at,omitempty"`
	// RetentionMS is how long closed runs are kept. Zero means for ever.
	RetentionMS int64 `json:"retention_ms,omitempty"`
	// Request is a digest of the request that created it, if that had an ID.
	Request string `json:"request,omitempty"`
	// Deleting is set until all that the namespace held is gone.
	Deleting bool `json:"deleting,omitempty"`
}

func namespaceKey(name string) store.RecordKey {
	return store.RecordKey{Kind: rows.KindNamespace, Key: name}
}

func noNamespace(name string) error {
	return problem.New(problem.NamespaceNotFound, "there is no namespace %.200q", name)
}

// CreateNamespace adds a namespace, and returns it as the store has it.
func (c *Catalog) CreateNamespace(ctx context.Context, n Namespace) (Namespace, error) {
	if !namespaceName.MatchString(n.Name) {
		return n, problem.Field("name", "is %.200q: it must be 1 to 128 letters, digits, dots, dashes and underscores, and begin with a letter or digit", n.Name)
	}
	if n.Name != DefaultNamespace {
		if created, err := c.store.Write(ctx, DefaultNamespace, rows.PutJSON(namespaceKey(n.Name), store.Absent, n)); created || err != nil {
			return n, err
		}
	}
	stored, _, err := rows.Load[Namespace](ctx, c.store, DefaultNamespace, namespaceKey(n.Name))
	if stored.Name = n.Name; err == nil && (n.Request == "" || n.Request != stored.Request || stored.Deleting) {
		err = problem.New(problem.NamespaceExists, "there is a namespace %q already", n.Name)
	}
	return stored, err
}

// EditNamespace changes a namespace.
func (c *Catalog) EditNamespace(ctx context.Context, name string, edit func(*Namespace) error) (Namespace, error) {
	if !namespaceName.MatchString(name) {
		return Namespace{}, noNamespace(name)
	}
	defer c.namespaces.Forget()
	return rows.Edit(ctx, c.store, DefaultNamespace, namespaceKey(name), func(n *Namespace, exists bool) error {
		if n.Name = name; !exists && name != DefaultNamespace {
			return noNamespace(name)
		}
		return edit(n)
	})
}

// RemoveNamespace forgets a namespace that is empty.
func (c *Catalog) RemoveNamespace(ctx context.Context, name string) error {
	defer c.ForgetRoutes(name)
	_, err := c.store.Write(ctx, DefaultNamespace, rows.Delete(namespaceKey(name)))
	return err
}

// Namespace reads one namespace.
func (c *Catalog) Namespace(ctx context.Context, name string) (Namespace, error) {
	if !namespaceName.MatchString(name) {
		return Namespace{}, noNamespace(name)
	}
	return c.namespaces.Get(name, func() (Namespace, error) {
		n, version, err := rows.Load[Namespace](ctx, c.store, DefaultNamespace, namespaceKey(name))
		if n.Name = name; err == nil && (n.Deleting || (version == store.Absent && name != DefaultNamespace)) {
			err = noNamespace(name)
		}
		return n, err
	})
}

// RequireNamespace refuses a name that is no namespace's.
func (c *Catalog) RequireNamespace(ctx context.Context, name string) (err error) {
	if name != DefaultNamespace {
		_, err = c.Namespace(ctx, name)
	}
	return err
}

// Namespaces lists the default namespace, and then the others by name.
func (c *Catalog) Namespaces(ctx context.Context) ([]Namespace, error) {
	all := []Namespace{{Name: DefaultNamespace}}
	err := c.store.EachWholeRecord(ctx, store.RecordQuery{Namespace: DefaultNamespace, Kind: rows.KindNamespace}, func(record store.Record) error {
		n, err := rows.Decode[Namespace](record)
		if n.Name = record.Key; n.Name == DefaultNamespace {
			all[0] = n
		} else {
			all = append(all, n)
		}
		return err
	})
	return all, err
}
