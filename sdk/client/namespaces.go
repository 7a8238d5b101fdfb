package client

import (
	"context"
	"net/http"
	"time"
)

// Namespace is a set of workflows, modules, secrets, schedules and workers that sees no other.
type Namespace struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	// Status is active, or deleting.
	Status string `json:"status"`
	// RetentionDays is how long closed runs are kept. Zero means for ever.
	RetentionDays float64 `json:"retention_days"`
}

// NamespaceSettings are those to set. One that is nil stays as it is.
type NamespaceSettings struct {
	Description *string
	// Retention is how long closed runs are kept. Zero means for ever, which is the default.
	Retention *time.Duration
}

func (s NamespaceSettings) fields(name string) map[string]any {
	fields := map[string]any{"name": name, "description": s.Description}
	if s.Retention != nil {
		fields["retention_days"] = s.Retention.Hours() / 24
	}
	return fields
}

// CreateNamespace adds one.
func (c *Client) CreateNamespace(ctx context.Context, name string, s NamespaceSettings) (n Namespace, err error) {
	fields := s.fields(name)
	fields[fieldRequestID] = newID()
	err = c.callJSON(ctx, http.MethodPost, "/namespaces", fields, &n)
	return n, err
}

// UpdateNamespace changes one.
func (c *Client) UpdateNamespace(ctx context.Context, name string, s NamespaceSettings) (n Namespace, err error) {
	err = c.callNamed(ctx, http.MethodPut, "/namespaces", name, "", s.fields(name), &n)
	return n, err
}

// Namespaces lists those that the client's token is for.
func (c *Client) Namespaces(ctx context.Context) ([]Namespace, error) {
	var reply struct {
		Namespaces []Namespace `json:"namespaces"`
	}
	err := c.callJSON(ctx, http.MethodGet, "/namespaces", nil, &reply)
	return reply.Namespaces, err
}

// DeleteNamespace removes one, with all that it holds. It is refused while a run is open.
func (c *Client) DeleteNamespace(ctx context.Context, name string) error {
	return c.callNamed(ctx, http.MethodDelete, "/namespaces", name, "", nil, nil)
}
