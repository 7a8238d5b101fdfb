package httpapi

import (
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/reprise-engine/reprise/host/internal/httpcall"
	"github.com/reprise-engine/reprise/host/internal/problem"
)

// parameter says what a query may give under one name. The zero value takes any one text.
type parameter struct {
	repeatable, boolean bool
	oneOf               []string
}

// parameters has those that each route reads, besides namespace. A run's routes are under its workflow's.
var parameters = map[string]map[string]parameter{
	"POST /workflows": {"wait_seconds": {}},
	"GET /workflows": {
		"workflow_type": {}, "status": {}, "module": {}, "started_from": {}, "started_before": {}, "query": {},
		"page_size": {}, "next_page_token": {},
	},
	"GET /workflows/{id}/runs":   {"page_size": {}, "next_page_token": {}},
	"GET /workflows/{id}/result": {"wait_seconds": {}},
	"GET /workflows/{id}/history": {
		"page_size": {}, "next_page_token": {}, "wait_new_event": {boolean: true}, "wait_seconds": {},
	},
	"GET /workflows/{id}/history/export": {"module": {boolean: true}},
	"GET /workflows/{id}/messages":       {"page_size": {}, "next_page_token": {}},
	"GET /workflows/{id}/streams/{name}": {"after": {}},
	"POST /modules": {
		"allow_http": {repeatable: true}, "env": {repeatable: true}, "secret": {repeatable: true},
		"deploy": {}, "drop_settings": {boolean: true},
	},
	"GET /schedules": {
		"status": {oneOf: []string{"active", "paused", "exhausted"}}, "workflow_type": {}, "query": {},
		"page_size": {}, "next_page_token": {},
	},
	"GET /schedules/{name}/history": {"after_sequence": {}, "limit": {}},
	"GET /workers":                  {"task_queue": {}, "status": {oneOf: []string{"active", "stale"}}, "build_id": {}},
}

func parametersOf(r *httpcall.Route) map[string]parameter {
	known := map[string]parameter{"namespace": {}}
	maps.Copy(known, parameters[r.Method+" "+strings.Replace(r.Path, "/runs/{run}", "", 1)])
	return known
}

// checkParameters refuses a query that the route would ignore, such as a misspelt filter.
// Clients of Durable Workflow may send any, as that protocol demands,
// except to a list: to ignore a filter there would return too much.
func checkParameters(c *call) error {
	isList := c.Route.Path == "/workflows" || c.Route.Path == "/schedules"
	if len(c.Query) == 0 || c.FromWorker() || (c.SpeaksProtocol() && (!isList || c.Method != http.MethodGet)) {
		return nil
	}
	known := parametersOf(c.Route)
	for _, key := range slices.Sorted(maps.Keys(c.Query)) {
		p, isKnown := known[key]
		value := c.Query.Get(key)
		_, notBoolean := strconv.ParseBool(value)
		switch {
		case !isKnown:
			names := strings.Join(slices.Sorted(maps.Keys(known)), ", ")
			return problem.Field("query", "has the unknown parameter %.100q: this route takes %s", key, names)
		case len(c.Query[key]) > 1 && !p.repeatable:
			return problem.Field(key, "is given more than once, and takes one value")
		case p.boolean && notBoolean != nil:
			return problem.Field(key, "is %.100q: it must be true or false", value)
		case p.oneOf != nil && value != "" && !slices.Contains(p.oneOf, value):
			return problem.Field(key, "is %.100q: it must be one of %v", value, p.oneOf)
		}
	}
	return nil
}
