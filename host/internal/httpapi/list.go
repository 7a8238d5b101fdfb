package httpapi

import (
	"cmp"
	"encoding/base64"
	"slices"
	"strconv"

	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/host/internal/search"
	"github.com/reprise-engine/reprise/plugins/store"
)

const (
	defaultListPage = 50
	largestListPage = 200
)

func pageToken(position string) string { return base64.StdEncoding.EncodeToString([]byte(position)) }

var errBadPageToken = problem.Field("next_page_token", "is not one that this server gave out")

// pagePosition reads what pageToken wrote. It is empty on the first page.
func (c *call) pagePosition() (string, error) {
	position, err := base64.StdEncoding.DecodeString(c.query.Get("next_page_token"))
	if err != nil {
		return "", errBadPageToken
	}
	return string(position), nil
}

// pageSeq is pagePosition for pages that go by number.
func (c *call) pageSeq() (int64, error) {
	position, err := c.pagePosition()
	seq, notNumber := strconv.ParseInt(cmp.Or(position, "0"), 10, 63)
	if err != nil || notNumber != nil || seq < 0 {
		return 0, errBadPageToken
	}
	return seq, nil
}

func list(c *call) (reply, error) {
	filter, err := c.filter()
	size, sizeErr := c.number("page_size", defaultListPage, 1, largestListPage)
	if err = cmp.Or(err, sizeErr); err != nil {
		return reply{}, err
	}
	runs, next, err := filter.Find(c.Context(), c.engine.Store, size)
	if err != nil {
		return reply{}, err
	}
	views := make([]object, len(runs))
	for i := range runs {
		views[i] = c.runView(&runs[i])
	}
	view := object{"workflows": views, "workflow_count": len(views), "next_page_token": nil}
	if next != "" {
		view["next_page_token"] = pageToken(next)
	}
	return ok(view)
}

func (c *call) filter() (*search.Filter, error) {
	f := &search.Filter{Query: store.RunQuery{Namespace: c.Namespace}}
	position, err := c.pagePosition()
	f.Before(position)
	where := func(field, name, operator string) error { return f.Where(field, name, operator, c.query.Get(field)) }
	err = cmp.Or(err,
		where("workflow_type", "WorkflowType", "="), where("status", "Status", "="), where("module", "Module", "="),
		where("started_from", "StartTime", ">="), where("started_before", "StartTime", "<"))
	if err != nil || c.query.Get("query") == "" {
		return f, err
	}
	scope, err := search.NewScope(c.Context(), c.engine.Store, c.Namespace)
	if err != nil {
		return nil, err
	}
	return f, f.Add(c.query.Get("query"), scope)
}

// passesFilters reports whether a view has each of those fields that the request's query gives.
func (c *call) passesFilters(view object, fields ...string) bool {
	return !slices.ContainsFunc(fields, func(f string) bool { return c.query.Get(f) != "" && view[f] != c.query.Get(f) })
}
