package workflow

import (
	"context"
	"slices"

	"github.com/reprise-engine/reprise/sdk/internal/guest"
)

type awaiter struct {
	ready func() bool
	woken chan struct{}
	over  bool
}

var (
	awaiters []*awaiter
	// someGaveUp means that awaiters has one that is over.
	someGaveUp bool
)

// Await waits until ready returns true, or until ctx ends, and then its error
// matches ctx.Err. ready is called at once, and again whenever all of the
// workflow's goroutines are waiting. It must only look, and never wait. Time
// alone does not have it called: for a time limit, give ctx a deadline.
//
// Waiters wake one at a time, the earliest first, so ready is still true when
// Await returns nil.
func Await(ctx context.Context, ready func() bool) error {
	if err := enter(ctx, "workflow.Await"); err != nil {
		return err
	}
	if ready == nil {
		return invalid("the condition of workflow.Await is nil")
	}
	if ready() {
		return nil
	}
	a := &awaiter{ready: ready, woken: make(chan struct{})}
	awaiters = append(awaiters, a)
	select {
	case <-a.woken:
		return nil
	case <-ctx.Done():
		a.over, someGaveUp = true, true
		return guest.ContextError(ctx)
	}
}

func wakeAwaiter() (woke bool) {
	if len(awaiters) == 0 || run.ended || run.paused != nil {
		return false
	}
	if someGaveUp {
		awaiters, someGaveUp = slices.DeleteFunc(awaiters, func(a *awaiter) bool { return a.over }), false
	}
	// A condition that looks at an inbox may find a message, and so wake a receiver.
	before := inboxes.arrivals
	for i, a := range awaiters {
		if a.ready() {
			// Moving those before it costs no more than looking at them did, so that waking all in order is linear.
			copy(awaiters[1:], awaiters[:i])
			awaiters[0], awaiters = nil, awaiters[1:]
			close(a.woken)
			return true
		}
	}
	return inboxes.arrivals != before
}
