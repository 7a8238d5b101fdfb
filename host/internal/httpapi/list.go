package httpapi

import (
	"cmp"
	"encoding/base64"
	"strconv"

	"github.com/reprise-engine/reprise/host/internal/httpcall"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/host/internal/search"
	"github.com/reprise-engine/reprise/plugins/store"
	"github.com/reprise-engine/reprise/sdk/api"
)

const (
	defaultListPage = 50
	largestListPage = 200
)

var errBadPageToken = problem.Field("next_page_token", "is not one that this server gave out")

// pagePosition reads what PageToken wrote. It is empty on the first page.
func pagePosition(c *call) (string, error) {
	position, err := base64.StdEncoding.DecodeString(c.Query.Get("next_page_token"))
	if err != nil {
		return "", errBadPageToken
	}
	return string(position), nil
}

// pageSeq is pagePosition for pages that go by number.
func pageSeq(c *call) (int64, error) {
	position, err := pagePosition(c)
	seq, notNumber := strconv.ParseInt(cmp.Or(position, "0"), 10, 63)
	if err != nil || notNumber != nil || seq < 0 {
		return 0, errBadPageToken
	}
	return seq, nil
}

func list(c *call) (*api.RunList, error) {
	filter, err := readFilter(c)
	size, sizeErr := c.Number("page_size", defaultListPage, 1, largestListPage)
	if err = cmp.Or(err, sizeErr); err != nil {
		return nil, err
	}
	runs, next, err := filter.Find(c.Context(), c.Engine.Store, size)
	return &api.RunList{
		Page: api.Page{Next: httpcall.PageToken(next)}, Runs: listedRuns(c, runs), Count: len(runs),
	}, err
}

func readFilter(c *call) (*search.Filter, error) {
	f := &search.Filter{Query: store.RunQuery{Namespace: c.Namespace}}
	position, err := pagePosition(c)
	f.Before(position)
	where := func(field, name, operator string) error { return f.Where(field, name, operator, c.Query.Get(field)) }
	err = cmp.Or(err,
		where("workflow_type", "WorkflowType", "="), where("status", "Status", "="), where("module", "Module", "="),
		where("started_from", "StartTime", ">="), where("started_before", "StartTime", "<"))
	if err != nil || c.Query.Get("query") == "" {
		return f, err
	}
	scope, err := search.NewScope(c.Context(), c.Engine.Store, c.Namespace)
	if err != nil {
		return nil, err
	}
	return f, f.Add(c.Query.Get("query"), scope)
}

// each converts the items of a list.
func each[From, To any](list []From, convert func(From) To) (converted []To) {
	for _, item := range list {
		converted = append(converted, convert(item))
	}
	return converted
}
