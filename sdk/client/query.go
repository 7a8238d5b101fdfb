package client

import (
	"context"
	"encoding/json"
)

// Query calls a query handler, and decodes its answer as [Workflow.Result] does.
// It sees every input that was acknowledged before it, changes nothing, and works
// on closed and blocked runs too. A handler that fails gives an [*Error] with the
// reason "query_rejected".
func (w *Workflow) Query(ctx context.Context, name string, input, out any) error {
	name, err := segment("the query's name", name)
	if err != nil {
		return err
	}
	b := newBody()
	b.input(input)
	var reply struct {
		Result json.RawMessage `json:"result"`
	}
	if err := w.post(ctx, "/query/"+name, b, &reply); err != nil {
		return err
	}
	return decodeOutput(reply.Result, out)
}
