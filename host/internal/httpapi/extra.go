package httpapi

import (
	"context"
	"net/http"
	"strings"

	"github.com/reprise-engine/reprise/host/internal/engine"
)

// Extra answers a POST for another package. read decodes the request's JSON.
type Extra func(ctx context.Context, read func(into any) error) (map[string]any, error)

// NewWith is New with more routes, by their paths after /api. They admit and refuse as the others do.
func NewWith(e *engine.Engine, token string, extras map[string]Extra) http.Handler {
	table := routes()
	for path, extra := range extras {
		handle := func(c *call) (reply, error) {
			body, err := extra(c.Context(), c.readJSON)
			return reply{http.StatusOK, body}, err
		}
		table = append(table, route{method: http.MethodPost, path: path, handle: handle, segments: strings.Split("/api"+path, "/")})
	}
	return &server{engine: e, token: token, routes: table}
}
