package httpapi

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"strings"
	"time"

	"github.com/reprise-engine/reprise/host/internal/catalog"
	"github.com/reprise-engine/reprise/host/internal/httpcall"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/sdk/api"
)

const secondsPerDay = float64(24 * time.Hour / time.Second)

func namespaceView(n catalog.Namespace) *api.NamespaceDescription {
	view := &api.NamespaceDescription{
		Namespace: api.Namespace{Name: n.Name, Description: n.Description, Status: "active"},
		CreatedAt: httpcall.Time(n.CreatedAt), UpdatedAt: httpcall.Time(max(n.CreatedAt, n.UpdatedAt)),
	}
	view.RetentionDays = float64(n.RetentionMS) / 1000 / secondsPerDay
	if n.Deleting {
		view.Status = "deleting"
	}
	return view
}

// editNamespace gives n the fields that the body has.
func editNamespace(c *call, body *api.NamespaceRequest, n *catalog.Namespace) (err error) {
	if body.RetentionDays != nil {
		if n.RetentionMS, err = httpcall.Millis("retention_days", *body.RetentionDays*secondsPerDay); err != nil {
			return err
		}
	}
	n.Description, n.UpdatedAt = *cmp.Or(body.Description, &n.Description), c.Now()
	return c.Engine.Limits.CheckText("the description", n.Description)
}

func createNamespace(c *call, body *api.NamespaceRequest) (*api.NamespaceDescription, error) {
	n := catalog.Namespace{
		Name: strings.ToLower(body.Name), CreatedAt: c.Now(), Request: requestDigest(body.RequestID, body),
	}
	err := cmp.Or(c.Engine.Limits.CheckOptionalName("request_id", string(body.RequestID)), editNamespace(c, body, &n))
	if err == nil {
		n, err = c.Engine.Catalog.CreateNamespace(c.Context(), n)
	}
	c.Status = http.StatusCreated
	return namespaceView(n), err
}

func updateNamespace(c *call, body *api.NamespaceRequest) (*api.NamespaceDescription, error) {
	if err := c.Engine.Limits.CheckOptionalName("request_id", string(body.RequestID)); err != nil {
		return nil, err
	}
	edit := func(n *catalog.Namespace) error { return editNamespace(c, body, n) }
	n, err := c.Engine.Catalog.EditNamespace(c.Context(), c.Namespace, edit)
	return namespaceView(n), err
}

func describeNamespace(c *call) (*api.NamespaceDescription, error) {
	n, err := c.Engine.Catalog.Namespace(c.Context(), c.Namespace)
	return namespaceView(n), err
}

func listNamespaces(c *call) (*api.NamespaceList, error) {
	all, err := c.Engine.Catalog.Namespaces(c.Context())
	list := &api.NamespaceList{}
	for _, n := range all {
		if c.Token.Reaches(n.Name) {
			list.Namespaces = append(list.Namespaces, *namespaceView(n))
		}
	}
	return list, err
}

func deleteNamespace(c *call) (*api.DeletedNamespace, error) {
	name := strings.ToLower(c.Name)
	if name == catalog.DefaultNamespace {
		return nil, problem.Field("name", "is %s, which cannot be deleted", name)
	}
	withdraw := func(ctx context.Context) error { return c.Guard.Withdraw(ctx, name) }
	gone, err := c.Node.Retention.DeleteNamespace(name, withdraw)
	reply := &api.DeletedNamespace{Name: name, Status: "deleted"}
	reply.Deleted.Runs, reply.Deleted.Schedules = gone.Runs, gone.Schedules
	reply.Deleted.Definitions, reply.Deleted.Workers = gone.Definitions, gone.Workers
	return reply, err
}

// requestDigest is kept with what a request creates, so that its repeat is not refused.
// It is empty without a request ID.
func requestDigest(requestID api.Name, body any) string {
	if requestID == "" {
		return ""
	}
	content, _ := json.Marshal(body) // It was decoded from JSON.
	return rows.Digest(string(content))
}
