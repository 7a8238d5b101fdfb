package workflow

import (
	"context"

	"github.com/reprise-engine/reprise/sdk/internal/guest"
)

// run is the state of the one run that an instance serves.
var run struct {
	ctx        context.Context
	firstEvent int64
	// updates counts the update handlers that are running.
	updates int
	// continuing is set once the workflow's function has returned ContinueAsNew.
	continuing bool
	// paused is set while the run is continuing and has no update to finish. It
	// is closed when one comes.
	paused chan struct{}
	ended  bool
}

func init() {
	// Signals move up first, so that conditions see them.
	guest.OnIdle(refillSignals)
	guest.OnIdle(wakeAwaiter)
	guest.OnEventEnd(backlog.report)
}

// enterRead begins each call that works in a query too.
func enterRead(call string) error {
	if err := guest.Require(guest.InWorkflow, call); err != nil {
		return err
	}
	if guest.ReadOnly() {
		if guest.Answered() {
			// The handler woke this goroutine, which could only spoil the answer now.
			select {}
		}
		return nil
	}
	for run.paused != nil {
		<-run.paused
	}
	if run.ended {
		// As when main returns. Given an error, a goroutine that tries again
		// would spin, and block a run that had finished.
		select {}
	}
	return nil
}

// enterWrite begins each call that gives a command or waits.
func enterWrite(call string) error {
	err := enterRead(call)
	if err == nil && guest.ReadOnly() {
		return ErrReadOnly
	}
	return err
}

// enter is enterWrite for calls that do nothing once ctx has ended.
func enter(ctx context.Context, call string) error {
	if err := enterWrite(call); err != nil {
		return err
	}
	return guest.ContextError(ctx)
}
