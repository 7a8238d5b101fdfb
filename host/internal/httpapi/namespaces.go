package httpapi

import (
	"net/http"
	"strings"

	"github.com/reprise-engine/reprise/host/internal/catalog"
)

func namespaceView(n catalog.Namespace) object {
	return object{
		"name": n.Name, "description": optional(n.Description), "status": "active", "retention_days": nil,
		"created_at": timestamp(n.CreatedAt), "updated_at": timestamp(n.CreatedAt),
	}
}

func createNamespace(c *call) (reply, error) {
	var body struct {
		Name        string `json:"name"`
		Description string `json:"description"`
	}
	if err := c.readJSON(&body); err != nil {
		return reply{}, err
	}
	if err := c.engine.Limits.CheckText("the description", body.Description); err != nil {
		return reply{}, err
	}
	n := catalog.Namespace{Name: strings.ToLower(body.Name), Description: body.Description, CreatedAt: c.now()}
	return reply{http.StatusCreated, namespaceView(n)}, c.engine.Catalog.CreateNamespace(c.Context(), n)
}

func describeNamespace(c *call) (reply, error) {
	n, err := c.engine.Catalog.Namespace(c.Context(), strings.ToLower(c.name))
	return reply{http.StatusOK, namespaceView(n)}, err
}

func listNamespaces(c *call) (reply, error) {
	all, err := c.engine.Catalog.Namespaces(c.Context())
	views := make([]object, len(all))
	for i, n := range all {
		views[i] = namespaceView(n)
	}
	return reply{http.StatusOK, object{"namespaces": views}}, err
}
