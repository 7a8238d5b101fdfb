package workflow

import (
	"time"

	"github.com/reprise-engine/reprise/sdk/internal/codec"
	"github.com/reprise-engine/reprise/sdk/internal/guest"
	"github.com/reprise-engine/reprise/wasm/abi"
)

// nextEvent is the shortest sleep that the host records. It ends the event in
// hand, and with it the host's count of what one event has done.
const nextEvent = time.Microsecond

// ContinueAsNew returns an error for the workflow to return, wrapped or not.
// The run then ends, and a new one of the same workflow ID and type starts with
// in as its input and an empty history. It gets the pending messages, and the
// unread signals in their order of arrival.
//
// Update handlers that are running finish first, and in is encoded after that.
// Pass a pointer for the next run to see what they changed. A run that has not
// waited at all first sleeps for a microsecond.
func ContinueAsNew(in any) error { return &continuation{in} }

type continuation struct{ in any }

func (*continuation) Error() string {
	return "continue as new: this error works only when a workflow's function returns it"
}

// updatesDone is signalled when the last update of a continuing run finishes.
var updatesDone = make(chan struct{}, 1)

// begin ends the run and starts the next, or returns why the run fails instead.
func (c *continuation) begin() error {
	run.continuing = true
	pauseIfContinuing()
	if guest.Events() == run.firstEvent {
		// The host blocks a chain of runs that never waits.
		time.Sleep(nextEvent)
		// The host would pass a cancellation on to just after the next run's
		// start, where a function that never waits would miss it again.
		if err := guest.ContextError(run.ctx); err != nil {
			return err
		}
	}
	for run.updates > 0 {
		<-updatesDone
	}
	args, err := codec.MarshalArgs(c.in)
	if err != nil {
		return invalid("the input for continuing as new cannot be encoded: %v", err)
	}
	run.ended = true
	_, err = guest.Call(abi.FuncContinueAsNew, &abi.Continue{Signals: unreadSignals()}, args)
	return err
}

// pauseIfContinuing keeps the goroutines that the workflow left behind from
// taking signals and messages that belong to the next run. They go on while an
// update runs, which may depend on them.
func pauseIfContinuing() {
	if !run.continuing || run.updates > 0 {
		return
	}
	run.paused = make(chan struct{})
	withdrawSignals()
	select {
	case updatesDone <- struct{}{}:
	default:
	}
}

func resumeForUpdate() {
	if run.paused == nil {
		return
	}
	close(run.paused)
	run.paused = nil
	for _, q := range signals.all {
		q.refill()
	}
}
