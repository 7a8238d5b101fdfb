package httpapi

import (
	"strconv"
	"time"

	"github.com/reprise-engine/reprise/host/internal/httpcall"
	"github.com/reprise-engine/reprise/sdk/api"
)

func readHistory(c *call) (*api.History, error) {
	afterSeq, err := pageSeq(c)
	if err != nil {
		return nil, err
	}
	// Some clients look for a run's result in the first page only.
	size, err := c.Number("page_size", httpcall.LargestHistoryPage, 1, httpcall.LargestHistoryPage)
	if err != nil {
		return nil, err
	}
	var wait time.Duration
	if waits, _ := strconv.ParseBool(c.Query.Get("wait_new_event")); waits {
		if wait, err = c.Wait(); err != nil {
			return nil, err
		}
	}
	page, err := c.Engine.History(c.Context(), c.Address, c.RunID, afterSeq, size, wait)
	if err != nil {
		return nil, err
	}
	reply := &api.History{RunRef: runRef(c, page.RunID), Events: make([]api.Event, len(page.Events))}
	for i := range page.Events {
		e := &page.Events[i]
		fields := httpcall.Marshal(httpcall.EventPayload(e, c.SpeaksProtocol()))
		reply.Events[i] = api.Event{Sequence: e.Seq, Type: string(e.Type), Time: httpcall.Time(e.Time), Payload: fields}
		afterSeq = e.Seq
	}
	if page.More {
		reply.Next = httpcall.PageToken(strconv.FormatInt(afterSeq, 10))
	}
	return reply, nil
}
