package httpapi

import (
	"cmp"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/reprise-engine/reprise/host/internal/engine"
	"github.com/reprise-engine/reprise/host/internal/httpcall"
	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/mail"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/sdk/api"
	"github.com/reprise-engine/reprise/wasm/abi"
	"github.com/reprise-engine/reprise/wasm/history"
)

const (
	defaultMessagePage = 200
	largestMessagePage = 1000
)

func send(c *call, body *api.SendRequest) (*api.SendReply, error) {
	envelope, err := messageEnvelope(c, body)
	if err != nil {
		return nil, err
	}
	start, err := orStart(c, body.Start)
	if err != nil {
		return nil, err
	}
	if err := checkMessageArguments(c, c.Input, start); err != nil {
		return nil, err
	}
	s, err := c.Engine.Send(c.Context(), c.Target, envelope, c.Input, start)
	reply := &api.SendReply{
		Sent: api.Sent{
			MessageID: s.CommandID, RunID: s.RunID, Position: s.Position, Duplicate: s.Duplicate, Started: s.Started,
		},
		WorkflowID: c.WorkflowID, Stream: c.Name, Accepted: true, Outcome: "duplicate", Cursor: s.Cursor,
	}
	if !s.Duplicate {
		c.Status, reply.Outcome = http.StatusAccepted, "accepted"
	}
	return reply, err
}

// checkMessageArguments refuses several, unless the run that is to read them is on a worker.
func checkMessageArguments(c *call, arguments history.Payload, orStart *machine.Start) error {
	surplus := machine.CheckOneArgument(problem.InvalidInput, arguments)
	if surplus == nil {
		return nil
	}
	run, err := c.Engine.Describe(c.Context(), c.Address, "")
	switch {
	case orStart != nil && (problem.ReasonOf(err) == problem.WorkflowNotFound || (err == nil && !run.Status.Open())):
		return checkArgumentsFor(c, orStart.Type, arguments)
	case err != nil || run.OnWorker():
		return err
	}
	return surplus
}

func messageEnvelope(c *call, body *api.SendRequest) (envelope abi.Envelope, err error) {
	envelope = abi.Envelope{
		Stream: c.Name, CorrelationID: string(body.CorrelationID), Channel: string(body.Channel),
		Reference: body.Reference,
	}
	if body.Key != nil {
		envelope.Key = string(*body.Key)
		if err := c.Engine.Limits.CheckName("message_id", envelope.Key); err != nil {
			return envelope, err
		}
	}
	if body.ExpiresAt != "" {
		expiry, err := time.Parse(time.RFC3339, body.ExpiresAt)
		if err != nil {
			return envelope,
				problem.Field("expires_at", "is %q: give a time such as 2030-01-02T03:04:05Z", body.ExpiresAt)
		}
		envelope.ExpiresAtUS = max(expiry.UnixMicro(), 1)
	}
	envelope.Metadata, err = c.Labels("metadata", body.Metadata)
	return envelope, cmp.Or(err, c.Engine.Limits.CheckEnvelope(&envelope))
}

func listMessages(c *call) (*api.MessageList, error) {
	afterSeq, err := pageSeq(c)
	if err != nil {
		return nil, err
	}
	size, err := c.Number("page_size", defaultMessagePage, 1, largestMessagePage)
	if err != nil {
		return nil, err
	}
	reader := mail.Reader{Store: c.Engine.Store, Address: c.Address}
	page, err := reader.Page(c.Context(), afterSeq, size)
	if err != nil {
		return nil, err
	}
	list, now := &api.MessageList{WorkflowID: c.WorkflowID}, c.Now()
	for _, m := range page {
		afterSeq = m.Seq
		if m.Source == nil || m.Source.Attempt == 0 {
			list.Messages = append(list.Messages, messageView(m, now))
		}
	}
	next, err := reader.Page(c.Context(), afterSeq, 1)
	if len(next) > 0 {
		list.Next = httpcall.PageToken(strconv.FormatInt(afterSeq, 10))
	}
	return list, err
}

func messageView(m *mail.Message, now int64) api.Message {
	view := api.Message{
		ID: m.ID, Direction: "inbound", Stream: m.Stream, Position: m.Position, State: string(m.State),
		Payload: m.Value(), SentAt: httpcall.Time(m.SentAtUS), From: m.From, Target: m.Target, Key: m.Key,
		CorrelationID: m.CorrelationID, Channel: m.Channel, Reference: m.Reference, Metadata: m.Metadata,
	}
	if m.State == mail.Sent || m.State == mail.Published {
		view.Direction, view.State = "outbound", string(mail.Sent)
	} else if m.State == mail.Pending && !m.LiveAt(now) {
		view.State = string(mail.Expired)
	}
	if m.ExpiresAtUS != 0 {
		view.ExpiresAt = new(httpcall.Time(m.ExpiresAtUS))
	}
	return view
}

func listInboxes(c *call) (*api.InboxList, error) {
	d, err := c.Engine.Describe(c.Context(), c.Address, "")
	if err != nil {
		return nil, err
	}
	streams, err := (mail.Reader{Store: c.Engine.Store, Address: c.Address}).Inboxes(c.Context())
	if err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(d.Open.Awaited)) {
		if !slices.ContainsFunc(streams, func(s mail.Stream) bool { return s.Name == name }) {
			streams = append(streams, mail.Stream{Name: name})
		}
	}
	views := each(streams, func(s mail.Stream) api.Inbox { return inboxView(s, &d) })
	return &api.InboxList{WorkflowID: c.WorkflowID, Count: len(views), Streams: views}, nil
}

func describeInbox(c *call) (*api.InboxReply, error) {
	list, err := listInboxes(c)
	if err != nil {
		return nil, err
	}
	for _, stream := range list.Streams {
		if stream.Name == c.Name {
			return &api.InboxReply{WorkflowID: c.WorkflowID, Stream: stream}, nil
		}
	}
	return nil, problem.New(problem.StreamNotFound, "workflow %q has no message stream %q", c.WorkflowID, c.Name)
}

func inboxView(s mail.Stream, d *engine.Description) api.Inbox {
	view := api.Inbox{
		Name: s.Name, Last: s.Last, Cursor: s.Cursor, Pending: s.Pending, Duplicates: s.Duplicates,
		LastInputID: s.LastInput.MessageID, LastInputAt: httpcall.Time(s.LastInput.At),
	}
	if s.LastInput.Duplicate {
		view.LastInputOutcome = "duplicate"
	} else if s.Last > 0 {
		view.LastInputOutcome = "accepted"
	}
	if since, awaited := d.Open.Awaited[s.Name]; awaited {
		view.Wait = &api.InboxWait{RunID: d.RunID, After: s.Cursor, Since: httpcall.Time(since)}
	}
	return view
}
