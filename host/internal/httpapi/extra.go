package httpapi

import (
	"context"
	"net/http"

	"github.com/reprise-engine/reprise/host/internal/access"
	"github.com/reprise-engine/reprise/host/internal/node"
)

// Extra answers a POST for another package. read decodes the request's JSON.
type Extra func(ctx context.Context, read func(into any) error) (map[string]any, error)

// NewWith is New with more routes, by their paths after /api. They admit and refuse as the others do.
func NewWith(n *node.Node, guard *access.Guard, extras map[string]Extra) http.Handler {
	table := routes()
	for path, extra := range extras {
		handle := func(c *call) (reply, error) {
			body, err := extra(c.Context(), c.readJSON)
			return reply{http.StatusOK, body}, err
		}
		table = append(table, on("POST "+path, access.Admin, handle))
	}
	return &server{node: n, engine: n.Engine, guard: guard, routes: table}
}
