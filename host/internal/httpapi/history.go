package httpapi

import (
	"strconv"
	"time"
)

const largestHistoryPage = 1000

func readHistory(c *call) (reply, error) {
	afterSeq, err := c.pageSeq()
	if err != nil {
		return reply{}, err
	}
	// Some clients look for a run's result in the first page only.
	size, err := c.number("page_size", largestHistoryPage, 1, largestHistoryPage)
	if err != nil {
		return reply{}, err
	}
	var wait time.Duration
	if waits, _ := strconv.ParseBool(c.query.Get("wait_new_event")); waits {
		if wait, err = c.wait(); err != nil {
			return reply{}, err
		}
	}
	page, err := c.engine.History(c.Context(), c.Address, c.RunID, afterSeq, size, wait)
	if err != nil {
		return reply{}, err
	}
	events := make([]object, len(page.Events))
	for i := range page.Events {
		e := &page.Events[i]
		events[i] = object{"sequence": e.Seq, "event_type": e.Type, "timestamp": timestamp(e.Time), "payload": eventPayload(e, c.speaksProtocol())}
		afterSeq = e.Seq
	}
	view := object{"workflow_id": c.WorkflowID, "run_id": page.RunID, "events": events, "next_page_token": nil}
	if page.More {
		view["next_page_token"] = pageToken(strconv.FormatInt(afterSeq, 10))
	}
	return ok(view)
}
