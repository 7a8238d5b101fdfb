package catalog

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/plugins/store"
)

// Routes says which deployment new runs of each workflow type use. A
// namespace has one such record, so that a deploy moves all its types at once.
type Routes struct {
	Types   map[string]Route
	version int64
}

// Route is the current code of a workflow type.
type Route struct {
	Deployment string `json:"deployment"`
	Module     string `json:"module"`
}

var routesKey = store.RecordKey{Kind: rows.KindRoutes, Key: "current"}

// Check is the guard with which a change makes sure that r was current.
func (r *Routes) Check() store.RecordCheck {
	return store.RecordCheck{RecordKey: routesKey, Expect: r.version}
}

// CachedRoutes returns routes that another host's deploy may have outdated.
// Commit what follows from them with their Check.
func (c *Catalog) CachedRoutes(ctx context.Context, namespace string) (*Routes, error) {
	c.mu.Lock()
	routes := c.routes[namespace]
	c.mu.Unlock()
	if routes != nil {
		return routes, nil
	}
	return c.ReadRoutes(ctx, namespace)
}

// ReadRoutes reads the routes from the store, and caches them.
func (c *Catalog) ReadRoutes(ctx context.Context, namespace string) (*Routes, error) {
	routes, err := c.readRoutes(ctx, namespace)
	if err == nil {
		c.mu.Lock()
		c.routes[namespace] = routes
		c.mu.Unlock()
	}
	return routes, err
}

// ForgetRoutes drops the cached routes, after their Check has failed.
func (c *Catalog) ForgetRoutes(namespace string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.routes, namespace)
}

func (c *Catalog) readRoutes(ctx context.Context, namespace string) (*Routes, error) {
	record, err := c.store.Record(ctx, namespace, routesKey)
	routes := &Routes{Types: map[string]Route{}, version: record.Version}
	if rows.DamageIn(err) != nil {
		return routes, fmt.Errorf("%w; deploy each of the namespace's modules again, with its settings", err)
	} else if err != nil {
		return nil, err
	}
	if record.Version != store.Absent {
		if err := json.Unmarshal(record.Data, &routes.Types); err != nil {
			return nil, fmt.Errorf("read the deployed workflow types: %w", err)
		}
	}
	return routes, nil
}

// route saves the deployment that next returns, and points its workflow types to it.
// It asks again if another deploy has changed the routes meanwhile.
func (c *Catalog) route(ctx context.Context, namespace string, next func(*Routes) (*Deployment, error)) error {
	defer c.ForgetRoutes(namespace)
	for {
		routes, err := c.readRoutes(ctx, namespace)
		if rows.UnlessDamaged(err) != nil {
			return err
		}
		d, err := next(routes)
		if err != nil {
			return err
		}
		if err := c.SaveDeployment(ctx, namespace, d); err != nil {
			return err
		}
		for _, workflowType := range d.Workflows {
			routes.Types[workflowType] = Route{Deployment: d.ID, Module: d.Module}
		}
		if written, err := c.store.Write(ctx, namespace, rows.PutJSON(routesKey, routes.version, routes.Types)); written || err != nil {
			return err
		}
	}
}
