package guest

import "github.com/reprise-engine/reprise/wasm/abi"

const needsOverlay = "this module was compiled with plain `go build`, so its workflows would not replay: build it with `reprise build DIR -o FILE.wasm`"

var (
	handlers  = [abi.KindStack + 1]func(abi.Event){}
	idleHooks []func() bool
	endHooks  []func()
	events    int64
)

// Handle sets the function that is given events of a kind. It must not block:
// it wakes or starts the goroutines that do the work.
func Handle(kind abi.Kind, handler func(abi.Event)) { handlers[kind] = handler }

// OnIdle adds a hook that runs whenever every goroutine of a workflow waits. If
// it reports that it may have woken one, they run again before the event ends.
func OnIdle(hook func() (woke bool)) { idleHooks = append(idleHooks, hook) }

// OnEventEnd adds a hook that runs last in each of a workflow's events. It must
// wake nothing.
func OnEventEnd(hook func()) { endHooks = append(endHooks, hook) }

// Events counts the events so far. It tells the one in hand from earlier ones.
func Events() int64 { return events }

// deliver handles one event and returns the time of the next wake-up.
func deliver(e abi.Event) (wakeAt int64) { //nolint:unparam // It is linted with the stock runtime, where its first call panics.
	seedStreams(randomSeed())
	events++
	readOnly, answered = e.Kind == abi.KindQuery || e.Kind == abi.KindValidate || e.Kind == abi.KindStack, false
	// A wake-up needs no handler: the timers that are due fire in waitIdle.
	if e.Kind >= 0 && int(e.Kind) < len(handlers) && handlers[e.Kind] != nil {
		handlers[e.Kind](e)
	}
	wakeAt = waitIdle()
	if readOnly {
		// The hooks would move the run on, which is of no use in a copy.
		Answer(nil, errHandlerWaits)
		return wakeAt
	}
	if place == InActivity {
		return wakeAt
	}
	for runIdleHooks() {
		wakeAt = waitIdle()
	}
	for _, hook := range endHooks {
		hook()
	}
	return wakeAt
}

// runIdleHooks stops at the first that woke a goroutine, so that each hook
// sees a guest that is really idle.
func runIdleHooks() bool {
	for _, hook := range idleHooks {
		if hook() {
			return true
		}
	}
	return false
}
