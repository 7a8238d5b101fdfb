package client

import (
	"context"
	"net/http"
	"time"

	"github.com/reprise-engine/reprise/sdk/api"
	"github.com/reprise-engine/reprise/sdk/internal/endpoint"
)

// NamespaceSettings are those to set. One that is nil stays as it is.
type NamespaceSettings struct {
	Description *string
	// Retention is how long closed runs are kept. Zero means for ever, which is the default.
	Retention *time.Duration
}

func (s NamespaceSettings) request(name, requestID string) api.NamespaceRequest {
	r := api.NamespaceRequest{Name: name, Description: s.Description, RequestID: api.Name(requestID)}
	if s.Retention != nil {
		r.RetentionDays = new(s.Retention.Hours() / 24)
	}
	return r
}

// CreateNamespace adds one.
func (c *Client) CreateNamespace(ctx context.Context, name string, s NamespaceSettings) (n Namespace, err error) {
	err = c.callJSON(ctx, http.MethodPost, "/namespaces", s.request(name, endpoint.NewID()), &n)
	return n, err
}

// UpdateNamespace changes one.
func (c *Client) UpdateNamespace(ctx context.Context, name string, s NamespaceSettings) (n Namespace, err error) {
	err = c.callNamed(ctx, http.MethodPut, "/namespaces", name, "", s.request(name, ""), &n)
	return n, err
}

// Namespaces lists those that the client's token is for.
func (c *Client) Namespaces(ctx context.Context) ([]Namespace, error) {
	reply, err := get[api.NamespaceList](ctx, c, "/namespaces")
	return each(reply.Namespaces, func(n api.NamespaceDescription) Namespace { return n.Namespace }), err
}

// DeleteNamespace removes one, with all that it holds. It is refused while a run is open.
func (c *Client) DeleteNamespace(ctx context.Context, name string) error {
	return c.callNamed(ctx, http.MethodDelete, "/namespaces", name, "", nil, nil)
}
