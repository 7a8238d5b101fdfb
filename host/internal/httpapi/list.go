package httpapi

import (
	"cmp"
	"encoding/base64"
	"strconv"

	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/plugins/store"
)

const (
	defaultListPage = 50
	largestListPage = 200
)

var statuses = []machine.Status{machine.Running, machine.Blocked, machine.Completed, machine.Failed, machine.Cancelled, machine.Terminated}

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
	query, err := c.listQuery()
	if err != nil {
		return reply{}, err
	}
	runs, more, err := c.engine.List(c.Context(), query)
	if err != nil {
		return reply{}, err
	}
	rows := make([]object, len(runs))
	for i := range runs {
		rows[i] = c.runView(&runs[i])
	}
	view := object{"workflows": rows, "workflow_count": len(rows), "next_page_token": nil}
	if more {
		view["next_page_token"] = pageToken(runs[len(runs)-1].RunID)
	}
	return ok(view)
}

func (c *call) listQuery() (query store.RunQuery, err error) {
	if c.query.Get("query") != "" {
		return query, problem.Field("query", "is not supported: filter by workflow_type and status")
	}
	query = store.RunQuery{Namespace: c.Namespace, Type: c.query.Get("workflow_type"), Module: c.query.Get("module")}
	if filter := machine.Status(c.query.Get("status")); filter != "" {
		for _, status := range statuses {
			if filter == status || filter == bucketOf(status) {
				query.Statuses = append(query.Statuses, string(status))
			}
		}
		if query.Statuses == nil {
			return query, problem.Field("status", "is %q: it must be one of %v", filter, statuses)
		}
	}
	if query.BeforeID, err = c.pagePosition(); err != nil {
		return query, err
	}
	query.Limit, err = c.number("page_size", defaultListPage, 1, largestListPage)
	return query, err
}

func listRuns(c *call) (reply, error) {
	query := store.RunQuery{Namespace: c.Namespace, WorkflowID: c.WorkflowID, OldestFirst: true, Limit: store.DefaultLimit}
	var rows []object
	for more := true; more; {
		runs, moreRuns, err := c.engine.List(c.Context(), query)
		if err != nil {
			return reply{}, err
		}
		for i := range runs {
			row := c.runView(&runs[i])
			row["is_current_run"] = false
			rows, query.AfterID = append(rows, row), runs[i].RunID
		}
		more = moreRuns
	}
	if len(rows) == 0 {
		return reply{}, machine.NotFound(c.WorkflowID)
	}
	rows[len(rows)-1]["is_current_run"] = true
	return ok(object{"workflow_id": c.WorkflowID, "run_count": len(rows), "runs": rows})
}
