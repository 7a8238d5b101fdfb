package httpapi

import (
	"context"
	"net/http"
	"strings"
	"time"

	"github.com/reprise-engine/reprise/host/internal/catalog"
	"github.com/reprise-engine/reprise/host/internal/problem"
)

const secondsPerDay = float64(24 * time.Hour / time.Second)

func namespaceView(n catalog.Namespace) object {
	view := object{
		"name": n.Name, "description": optional(n.Description), "status": "active", "retention_days": nil,
		"created_at": timestamp(n.CreatedAt), "updated_at": timestamp(max(n.CreatedAt, n.UpdatedAt)),
	}
	if n.RetentionMS > 0 {
		view["retention_days"] = float64(n.RetentionMS) / 1000 / secondsPerDay
	}
	if n.Deleting {
		view["status"] = "deleting"
	}
	return view
}

type namespaceBody struct {
	Name          string   `json:"name"`
	Description   *string  `json:"description"`
	RetentionDays *float64 `json:"retention_days"`
	RequestID     name     `json:"request_id"`
}

// readNamespace returns what the request changes. A field that it leaves out stays.
func (c *call) readNamespace() (name string, edit func(*catalog.Namespace) error, err error) {
	var body namespaceBody
	if err = c.readJSON(&body); err == nil {
		err = c.engine.Limits.CheckOptionalName("request_id", string(body.RequestID))
	}
	return strings.ToLower(body.Name), func(n *catalog.Namespace) (err error) {
		if body.RetentionDays != nil {
			if n.RetentionMS, err = millis("retention_days", *body.RetentionDays*secondsPerDay); err != nil {
				return err
			}
		}
		if c.Method == http.MethodPost {
			n.Request = requestDigest(body.RequestID, &body)
		}
		if n.UpdatedAt = c.now(); body.Description != nil {
			n.Description = *body.Description
		}
		return c.engine.Limits.CheckText("the description", n.Description)
	}, err
}

func createNamespace(c *call) (reply, error) {
	name, edit, err := c.readNamespace()
	n := catalog.Namespace{Name: name, CreatedAt: c.now()}
	if err == nil {
		err = edit(&n)
	}
	if err != nil {
		return reply{}, err
	}
	n, err = c.engine.Catalog.CreateNamespace(c.Context(), n)
	return reply{http.StatusCreated, namespaceView(n)}, err
}

func updateNamespace(c *call) (reply, error) {
	_, edit, err := c.readNamespace()
	if err != nil {
		return reply{}, err
	}
	n, err := c.engine.Catalog.EditNamespace(c.Context(), c.Namespace, edit)
	return reply{http.StatusOK, namespaceView(n)}, err
}

func describeNamespace(c *call) (reply, error) {
	n, err := c.engine.Catalog.Namespace(c.Context(), c.Namespace)
	return reply{http.StatusOK, namespaceView(n)}, err
}

func listNamespaces(c *call) (reply, error) {
	all, err := c.engine.Catalog.Namespaces(c.Context())
	views := []object{}
	for _, n := range all {
		if c.token.Reaches(n.Name) {
			views = append(views, namespaceView(n))
		}
	}
	return reply{http.StatusOK, object{"namespaces": views}}, err
}

func deleteNamespace(c *call) (reply, error) {
	name := strings.ToLower(c.name)
	if name == catalog.DefaultNamespace {
		return reply{}, problem.Field("name", "is %s, which cannot be deleted", name)
	}
	gone, err := c.node.Retention.DeleteNamespace(name, func(ctx context.Context) error { return c.guard.Withdraw(ctx, name) })
	return reply{http.StatusOK, object{"name": name, "status": "deleted", "deleted": object{
		"workflow_runs": gone.Runs, "workflow_schedules": gone.Schedules,
		"search_attribute_definitions": gone.Definitions, "workflow_worker_registrations": gone.Workers,
	}}}, err
}
