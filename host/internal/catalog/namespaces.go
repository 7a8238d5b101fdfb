package catalog

import (
	"context"
	"encoding/json"
	"fmt"
	"regexp"

	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/plugins/store"
)

// DefaultNamespace always exists, and holds the records of the others.
const DefaultNamespace = "default"

const kindNamespace = "namespace"

var namespaceName = regexp.MustCompile(`^[a-z0-9][a-z0-9._-]{0,127}$`)

// Namespace is a set of workflows, modules, secrets and workers that sees no other.
type Namespace struct {
	Name        string `json:"-"`
	Description string `json:"description,omitempty"`
	// CreatedAt is in microseconds since the epoch, and zero for the default.
	CreatedAt int64 `json:"created_at,omitempty"`
}

// CreateNamespace adds a namespace.
func (c *Catalog) CreateNamespace(ctx context.Context, n Namespace) error {
	if !namespaceName.MatchString(n.Name) {
		return problem.Field("name", "is %.200q: it must be 1 to 128 letters, digits, dots, dashes and underscores, and begin with a letter or digit", n.Name)
	}
	data, err := json.Marshal(n)
	created := false
	if err == nil && n.Name != DefaultNamespace {
		created, err = c.storage.PutRecord(ctx, DefaultNamespace, store.RecordKey{Kind: kindNamespace, Key: n.Name}, store.Absent, data)
	}
	if err == nil && !created {
		return problem.New(problem.NamespaceExists, "there is a namespace %q already", n.Name)
	}
	return err
}

// Namespace reads one namespace.
func (c *Catalog) Namespace(ctx context.Context, name string) (Namespace, error) {
	if name == DefaultNamespace {
		return Namespace{Name: name}, nil
	}
	if cached, known := c.namespaces.Load(name); known {
		return cached.(Namespace), nil
	}
	var record store.Record
	var err error
	if namespaceName.MatchString(name) {
		record, err = c.storage.Record(ctx, DefaultNamespace, store.RecordKey{Kind: kindNamespace, Key: name})
	}
	if err != nil {
		return Namespace{}, err
	}
	if record.Version == store.Absent {
		return Namespace{}, problem.New(problem.NamespaceNotFound, "there is no namespace %.200q", name)
	}
	n, err := namespaceOf(record)
	if err == nil {
		c.namespaces.Store(name, n)
	}
	return n, err
}

// Namespaces lists the default namespace, and then the others by name.
func (c *Catalog) Namespaces(ctx context.Context) ([]Namespace, error) {
	all := []Namespace{{Name: DefaultNamespace}}
	err := c.storage.EachRecord(ctx, store.RecordQuery{Namespace: DefaultNamespace, Kind: kindNamespace}, func(record store.Record) error {
		n, err := namespaceOf(record)
		all = append(all, n)
		return err
	})
	return all, err
}

func namespaceOf(record store.Record) (Namespace, error) {
	n := Namespace{Name: record.Key}
	if err := json.Unmarshal(record.Data, &n); err != nil {
		return n, fmt.Errorf("read namespace %q: %w", n.Name, err)
	}
	return n, nil
}
