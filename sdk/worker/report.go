package worker

import (
	"cmp"
	"context"
	"fmt"

	"github.com/reprise-engine/reprise/wasm/history"
	"github.com/reprise-engine/reprise/wasm/payload"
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

func (a *attempt) complete(ctx context.Context, result payload.Envelope) error {
	path, body := a.request("complete")
	body["result"] = result
	return a.api.post(ctx, path, body, nil)
}

func (a *attempt) fail(ctx context.Context, o outcome) error {
	f, log := o.failure, a.log
	failure := fields{"message": cmp.Or(f.Message, "the activity failed"), "non_retryable": f.NonRetryable}
	if f.Type != "" {
		failure["type"] = f.Type
	}
	if o.stack != "" {
		failure["stack_trace"], log = o.stack, log.With("stack", o.stack)
	}
	log.Warn("the attempt failed", "type", f.Type, "error", fmt.Sprintf("%.1000s", f.Message))
	path, body := a.request("fail")
	body["failure"] = failure

	var err error
	if len(f.Details) > 0 {
		failure["details"], err = payload.Seal(history.JSONPayload(f.Details))
	}
	if err == nil {
		if err = a.api.post(ctx, path, body, nil); !refusalOf(err).ofContent() {
			return err
		}
	}
	delete(failure, "details")
	delete(failure, "stack_trace")
	failure["message"] = fmt.Sprintf("%.1000s (the rest of the error cannot be recorded: %v)", f.Message, err)
	return a.api.post(ctx, path, body, nil)
}
