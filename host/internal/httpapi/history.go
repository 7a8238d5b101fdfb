package httpapi

import (
	"cmp"
	"strconv"
	"time"

	"github.com/reprise-engine/reprise/wasm/history"
)

const largestHistoryPage = 1000

func readHistory(c *call) (reply, error) {
	position, err := c.pagePosition()
	if err != nil {
		return reply{}, err
	}
	afterSeq, err := strconv.ParseInt(cmp.Or(position, "0"), 10, 64)
	if err != nil || afterSeq < 0 {
		return reply{}, errBadPageToken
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
		events[i] = object{"sequence": e.Seq, "event_type": e.Type, "timestamp": timestamp(e.Time), "payload": eventPayload(e)}
		afterSeq = e.Seq
	}
	view := object{"workflow_id": c.WorkflowID, "run_id": page.RunID, "events": events, "next_page_token": nil}
	if page.More {
		view["next_page_token"] = pageToken(strconv.FormatInt(afterSeq, 10))
	}
	return ok(view)
}

// eventPayload shows an event's fields under the protocol's names.
func eventPayload(e *history.Event) object {
	view := object{}
	if e.Step != 0 {
		view["sequence"] = e.Step
	}
	if e.Error != nil {
		view["message"], view["exception_type"], view["non_retryable"] = e.Error.Message, optional(e.Error.Type), e.Error.NonRetryable
		if e.Error.Details != nil {
			view["details"] = e.Error.Details
		}
		if e.Error.Stack != "" {
			view["stack_trace"] = e.Error.Stack
		}
	}
	switch e.Type {
	case history.StartAccepted:
		view["workflow_type"] = e.Name
	case history.WorkflowStarted:
		view["workflow_type"], view["workflow_instance_id"], view["workflow_run_id"] = e.Name, e.Start.WorkflowID, e.RunID
		view["module"], view["arguments"] = optional(e.Start.Module), valueOf(e.Payload)
	case history.ActivityScheduled:
		view["activity_type"], view["arguments"] = e.Name, valueOf(e.Payload)
	case history.ActivityRetryScheduled:
		view["activity_type"], view["attempt"], view["retry_at"] = e.Name, e.Attempt, timestamp(e.DueAt)
	case history.ActivityCompleted:
		view["activity_type"], view["attempt"], view["result"] = e.Name, e.Attempt, valueOf(e.Payload)
	case history.ActivityFailed, history.ActivityTimedOut, history.ActivityCancelled:
		view["activity_type"], view["attempt"] = e.Name, e.Attempt
	case history.TimerFired:
		view["fire_at"] = timestamp(e.DueAt)
	case history.SignalReceived:
		view["signal_id"], view["signal_name"], view["arguments"] = e.ID, e.Name, valueOf(e.Payload)
	case history.WorkflowBlocked:
		view["kind"], view["reason"], view["stack_trace"] = e.Blocked.Kind, e.Blocked.Reason, e.Blocked.Stack
		view["last_handled_sequence"] = e.Blocked.Handled
	case history.WorkflowCompleted:
		view["output"] = valueOf(e.Payload)
	case history.TerminateRequested, history.WorkflowTerminated:
		view["reason"] = optional(e.Reason)
	}
	return view
}
