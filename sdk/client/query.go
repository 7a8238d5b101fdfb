package client

import (
	"context"

	"github.com/reprise-engine/reprise/sdk/api"
)

// Query calls a query handler, and decodes its answer as [Workflow.Result] does.
// It sees every input that was acknowledged before it, changes nothing, and works
// on closed and blocked runs too. A handler that fails gives an [*Error] with the
// reason "query_rejected".
func (w *Workflow) Query(ctx context.Context, name string, input, out any) error {
	return w.query(ctx, nil, name, input, out)
}

// QueryAt is Query for a sandboxed run as it stood once it had handled the event
// with that sequence number. The server replays the run up to there.
func (w *Workflow) QueryAt(ctx context.Context, sequence int64, name string, input, out any) error {
	return w.query(ctx, sequence, name, input, out)
}

func (w *Workflow) query(ctx context.Context, at any, name string, input, out any) error {
	name, err := segment("the query's name", name)
	if err != nil {
		return err
	}
	b := newBody()
	b.input(input)
	b.field("at_sequence", at)
	var reply api.QueryReply
	if err := w.post(ctx, "/query/"+name, b, &reply); err != nil {
		return err
	}
	return decodeOutput(reply.Result, out)
}
