package httpapi

import (
	"cmp"
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/reprise-engine/reprise/host/internal/engine"
	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/mail"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/wasm/abi"
	"github.com/reprise-engine/reprise/wasm/history"
)

const (
	defaultMessagePage = 200
	largestMessagePage = 1000
)

type sendBody struct {
	commandBody
	Key           *name           `json:"message_id"`
	CorrelationID name            `json:"correlation_id"`
	Channel       name            `json:"channel"`
	Reference     string          `json:"reference"`
	Metadata      json.RawMessage `json:"metadata"`
	ExpiresAt     string          `json:"expires_at"`
	Start         *startBody      `json:"start"`
}

func send(c *call) (reply, error) {
	var body sendBody
	arguments, err := c.readCommand(&body)
	if err != nil {
		return reply{}, err
	}
	envelope, err := c.messageEnvelope(&body)
	if err != nil {
		return reply{}, err
	}
	orStart, err := c.orStart(body.Start)
	if err != nil {
		return reply{}, err
	}
	if err := c.checkMessageArguments(arguments, orStart); err != nil {
		return reply{}, err
	}
	accepted, err := c.engine.Send(c.Context(), c.Target, envelope, arguments, orStart)
	status, outcome := http.StatusAccepted, "accepted"
	if accepted.Duplicate {
		status, outcome = http.StatusOK, "duplicate"
	}
	return reply{status, object{
		"accepted": true, "duplicate": accepted.Duplicate, "outcome": outcome, "reason": nil, "started": accepted.Started,
		"workflow_id": c.WorkflowID, "run_id": accepted.RunID, "stream_name": c.name,
		"message_id": accepted.CommandID, "position": accepted.Position, "cursor_position": accepted.Cursor,
	}}, err
}

// checkMessageArguments refuses several, unless the run that is to read them is on a worker.
func (c *call) checkMessageArguments(arguments history.Payload, orStart *machine.Start) error {
	surplus := machine.CheckOneArgument(problem.InvalidInput, arguments)
	if surplus == nil {
		return nil
	}
	run, err := c.engine.Describe(c.Context(), c.Address, "")
	switch {
	case orStart != nil && (problem.ReasonOf(err) == problem.WorkflowNotFound || (err == nil && !run.Status.Open())):
		return c.checkArgumentsFor(orStart.Type, arguments)
	case err != nil || run.OnWorker():
		return err
	}
	return surplus
}

func (c *call) messageEnvelope(body *sendBody) (envelope abi.Envelope, err error) {
	envelope = abi.Envelope{Stream: c.name, CorrelationID: string(body.CorrelationID), Channel: string(body.Channel), Reference: body.Reference}
	if body.Key != nil {
		envelope.Key = string(*body.Key)
		if err := c.engine.Limits.CheckName("message_id", envelope.Key); err != nil {
			return envelope, err
		}
	}
	if body.ExpiresAt != "" {
		expiry, err := time.Parse(time.RFC3339, body.ExpiresAt)
		if err != nil {
			return envelope, problem.Field("expires_at", "is %q: give a time such as 2030-01-02T03:04:05Z", body.ExpiresAt)
		}
		envelope.ExpiresAtUS = max(expiry.UnixMicro(), 1)
	}
	envelope.Metadata, err = c.labels("metadata", body.Metadata)
	return envelope, cmp.Or(err, c.engine.Limits.CheckEnvelope(&envelope))
}

func listMessages(c *call) (reply, error) {
	afterSeq, err := c.pageSeq()
	if err != nil {
		return reply{}, err
	}
	size, err := c.number("page_size", defaultMessagePage, 1, largestMessagePage)
	if err != nil {
		return reply{}, err
	}
	reader := (mail.Reader{Store: c.engine.Store, Address: c.Address})
	page, err := reader.Page(c.Context(), afterSeq, size)
	if err != nil {
		return reply{}, err
	}
	views, now := []object{}, c.now()
	for _, m := range page {
		if afterSeq = m.Seq; m.Source == nil || m.Source.Attempt == 0 {
			views = append(views, messageView(m, now))
		}
	}
	view := object{"workflow_id": c.WorkflowID, "messages": views, "next_page_token": nil}
	next, err := reader.Page(c.Context(), afterSeq, 1)
	if len(next) > 0 {
		view["next_page_token"] = pageToken(strconv.FormatInt(afterSeq, 10))
	}
	return reply{http.StatusOK, view}, err
}

func messageView(m *mail.Message, now int64) object {
	view := object{
		"id": m.ID, "direction": "inbound", "stream": m.Stream, "state": m.State,
		"payload": m.Value(), "sent_at": timestamp(m.SentAtUS),
	}
	if m.State == mail.Sent || m.State == mail.Published {
		view["direction"], view["state"] = "outbound", mail.Sent
	} else if m.State == mail.Pending && !m.LiveAt(now) {
		view["state"] = mail.Expired
	}
	view.setOptional(map[string]string{
		"from": m.From, "target": m.Target, "key": m.Key, "correlation_id": m.CorrelationID, "channel": m.Channel, "reference": m.Reference,
	})
	if m.Position != 0 {
		view["position"] = m.Position
	}
	if m.Metadata != nil {
		view["metadata"] = m.Metadata
	}
	if m.ExpiresAtUS != 0 {
		view["expires_at"] = timestamp(m.ExpiresAtUS)
	}
	return view
}

// listInboxes describes the stream that the path names, or else all of them.
func listInboxes(c *call) (reply, error) {
	d, err := c.engine.Describe(c.Context(), c.Address, "")
	if err != nil {
		return reply{}, err
	}
	streams, err := (mail.Reader{Store: c.engine.Store, Address: c.Address}).Inboxes(c.Context())
	if err != nil {
		return reply{}, err
	}
	for _, name := range slices.Sorted(maps.Keys(d.Open.Awaited)) {
		if !slices.ContainsFunc(streams, func(s mail.Stream) bool { return s.Name == name }) {
			streams = append(streams, mail.Stream{Name: name})
		}
	}
	views := []object{}
	for _, stream := range streams {
		if stream.Name == c.name {
			return ok(object{"workflow_id": c.WorkflowID, "stream": inboxView(stream, &d)})
		}
		views = append(views, inboxView(stream, &d))
	}
	if c.name != "" {
		return reply{}, problem.New(problem.StreamNotFound, "workflow %q has no message stream %q", c.WorkflowID, c.name)
	}
	return ok(object{"workflow_id": c.WorkflowID, "count": len(views), "streams": views})
}

func inboxView(s mail.Stream, d *engine.Description) object {
	view := object{
		"stream_name": s.Name, "last_position": s.Last, "cursor_position": s.Cursor, "pending_count": s.Pending, "pending_wait": nil,
		// A malformed message is refused before it reaches its stream.
		"duplicate_count": s.Duplicates, "malformed_count": 0,
		"last_input_outcome": nil, "last_input_message_id": optional(s.LastInput.MessageID), "last_input_at": timestamp(s.LastInput.At),
	}
	if s.LastInput.Duplicate {
		view["last_input_outcome"] = "duplicate"
	} else if s.Last > 0 {
		view["last_input_outcome"] = "accepted"
	}
	if since, awaited := d.Open.Awaited[s.Name]; awaited {
		view["pending_wait"] = object{"run_id": d.RunID, "after_position": s.Cursor, "since": timestamp(since)}
	}
	return view
}
