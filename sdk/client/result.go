package client

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"

	"github.com/reprise-engine/reprise/sdk/api"
	"github.com/reprise-engine/reprise/sdk/internal/codec"
)

// RunError is what Result returns for a run that has no result, and Update for a blocked one.
type RunError struct {
	// Status is StatusFailed, StatusCancelled, StatusTerminated or StatusBlocked.
	Status string
	// Failure is set if the run has closed, and Blocked if it is blocked.
	Failure *Failure
	Blocked *Blocked

	refusal error
}

// Unwrap returns the [*Error] of an update that a blocked run did not accept.
func (e *RunError) Unwrap() error { return e.refusal }

func (e *RunError) Error() string {
	if e.refusal != nil {
		return e.refusal.Error()
	}
	text := "the workflow was " + e.Status
	switch e.Status {
	case StatusFailed:
		text = "the workflow failed"
	case StatusBlocked:
		text = "the workflow is blocked"
	}
	switch {
	case e.Failure != nil && e.Failure.Message != "":
		return text + ": " + e.Failure.Message
	case e.Blocked != nil:
		return text + ": " + e.Blocked.Reason
	}
	return text
}

// Result waits for the run to end, and decodes its result into the value that
// out points to. A nil out drops the result, and a *json.RawMessage gets it byte
// for byte. If the run closed without a result or is blocked, the error is a
// [*RunError]. It starts from the handle's RunID, if that is set, and follows
// continue-as-new but not redrive.
//
// It waits until ctx ends, however long the server takes to restart, unless
// [Config].RetryFor is negative. Ending ctx does nothing to the run.
func (w *Workflow) Result(ctx context.Context, out any) error {
	run := w
	if w.RunID != "" {
		run = w.Run(w.RunID)
	}
	for {
		path, err := run.path("/result")
		if err != nil {
			return err
		}
		var reply outcome
		if err := w.client.call(ctx, &request{method: http.MethodGet, path: path, patient: true}, &reply); err != nil {
			return err
		}
		if reply.Status != StatusRunning {
			return reply.decode(out)
		}
		// A later run of the ID must not answer for the one that was being waited for.
		run = w.Run(reply.RunID)
	}
}

// outcome is how a run stands after a start or a wait.
type outcome struct {
	api.Result
	Failure *Failure `json:"failure"`
}

func (o *outcome) decode(out any) error {
	if o.Status != StatusCompleted {
		return &RunError{Status: o.Status, Failure: o.Failure, Blocked: o.Blocked}
	}
	return decodeOutput(o.Output, out)
}

func decodeOutput(output json.RawMessage, out any) error {
	if output == nil {
		output = json.RawMessage("null")
	}
	switch out := out.(type) {
	case nil:
	case *json.RawMessage:
		*out = output
	default:
		if err := codec.Unmarshal(output, out); err != nil {
			return fmt.Errorf("decode the result: %w", err)
		}
	}
	return nil
}
