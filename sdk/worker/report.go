package worker

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
)

// report sends an outcome until the server takes it or refuses it. If it
// refuses the content, the workflow is told why, and need not wait for the lease to end.
func (a *attempt) report(ctx context.Context, o outcome) {
	var err error
	if o.failure != nil {
		err = a.fail(ctx, o)
	} else if err = a.complete(ctx, o.result); refusalOf(err).ofContent() {
		err = a.fail(ctx, failed(unsendable(err)))
	}
	if refusalOf(err).ofLease() {
		// This is also the answer to a repeat of a report that did arrive.
		a.log.Info("the attempt had already ended", "reply", err)
	} else if err != nil {
		a.log.Warn("could not report the attempt's outcome", "error", err)
	}
}

func (a *attempt) complete(ctx context.Context, result json.RawMessage) error {
	path, body := a.request("complete")
	body.Result = result
	return a.conn.post(ctx, path, body, nil)
}

func (a *attempt) fail(ctx context.Context, o outcome) error {
	f, log := o.failure, a.log
	if o.stack != "" {
		log = log.With("stack", o.stack)
	}
	log.Warn("the attempt failed", "type", f.Type, "error", fmt.Sprintf("%.1000s", f.Message))
	path, body := a.request("fail")
	failure := &body.Failure.Value
	failure.Message, failure.Type = cmp.Or(f.Message, "the activity failed"), f.Type
	failure.NonRetryable, failure.Stack = f.NonRetryable, o.stack

	var err error
	if len(f.Details) > 0 {
		failure.Details, err = seal(f.Details)
	}
	if err == nil {
		if err = a.conn.post(ctx, path, body, nil); !refusalOf(err).ofContent() {
			return err
		}
	}
	failure.Details, failure.Stack = nil, ""
	failure.Message = fmt.Sprintf("%.1000s (the rest of the error cannot be recorded: %v)", f.Message, err)
	return a.conn.post(ctx, path, body, nil)
}
