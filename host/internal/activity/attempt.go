package activity

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/reprise-engine/reprise/host/internal/budget"
	"github.com/reprise-engine/reprise/host/internal/catalog"
	"github.com/reprise-engine/reprise/host/internal/guestlog"
	"github.com/reprise-engine/reprise/host/internal/limits"
	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/wasm/abi"
	"github.com/reprise-engine/reprise/wasm/history"
	"github.com/reprise-engine/reprise/wasm/sandbox"
)

// restAfter is when a wait is likely to go on for long.
const restAfter = 100 * time.Millisecond

// attempt is the state of one Run. Only Run's goroutine touches it.
type attempt struct {
	Request
	runner     *Runner
	deployment *catalog.Deployment
	guest      *guest
	key        needKey
	account    *budget.Account
	begun      time.Time

	// ctx ends with the attempt. Host functions have no other way to get it.
	ctx       context.Context
	silence   *time.Timer
	log       guestlog.Buffer
	exchanges exchanges

	outcome  *machine.Outcome
	reusable bool
}

// timedOut is the cause with which an attempt's context ends when its time is up.
type timedOut string

func (t timedOut) Error() string { return string(t) }

func (a *attempt) run(parent context.Context) (machine.Outcome, error) {
	spec := a.Task.Attempt
	// A slow store must not use up the attempt's time.
	arguments, err := a.Arguments(parent)
	if err != nil {
		return machine.Outcome{}, err
	}
	a.account.DropPage()
	a.account.Add(int64(len(arguments.Data)))
	ctx, end := context.WithCancelCause(parent)
	a.ctx, a.begun = ctx, time.Now()
	a.Heartbeat.Store(&spec.Heartbeat)
	defer a.exchanges.wait()
	defer end(nil)

	limit := func(ms int64, what string) *time.Timer {
		return time.AfterFunc(machine.Duration(ms), func() {
			end(timedOut(fmt.Sprintf("attempt %d of activity %q %s %s", spec.Number, spec.Name, what, machine.Duration(ms))))
		})
	}
	defer limit(spec.TimeoutMS, "did not finish within").Stop()
	if spec.HeartbeatTimeoutMS > 0 {
		a.silence = limit(spec.HeartbeatTimeoutMS, "sent no heartbeat for")
		defer a.silence.Stop()
	}

	outcome, err := a.outcomeOf(a.drive(a.firstEvent(arguments)))
	outcome.Heartbeat = *a.Heartbeat.Load()
	if outcome.Error != nil {
		a.guest.secrets.Error(outcome.Error)
	}
	return outcome, err
}

func (a *attempt) outcomeOf(err error) (machine.Outcome, error) {
	if a.outcome != nil {
		return *a.outcome, nil
	}
	if fault, ok := errors.AsType[*sandbox.Fault](err); ok {
		return crashed(fault.Reason+limits.SettingBehind(string(fault.Kind)), fault.Stack), nil
	}
	if timeout, ok := errors.AsType[timedOut](context.Cause(a.ctx)); ok {
		return machine.Outcome{Error: &abi.Error{Type: abi.ErrorTimeout, Message: timeout.Error()}}, nil
	}
	return machine.Outcome{}, err
}

func crashed(reason, stack string) machine.Outcome {
	return machine.Outcome{Error: &abi.Error{Type: abi.ErrorCrashed, Message: reason, Stack: stack}}
}

func (a *attempt) firstEvent(arguments history.Payload) abi.Event {
	return abi.Event{Kind: abi.KindActivity, Name: a.Task.Attempt.Name, Body: arguments.Data}
}

// drive gives the guest events until it ends the attempt.
func (a *attempt) drive(event abi.Event) error {
	stop := a.Stop
	for {
		wakeAt, err := a.guest.Handle(a.ctx, event, a)
		if err != nil {
			a.log.CutCrash(0)
		}
		a.writeLog(a.takeLog())
		if err != nil {
			return err
		}
		if a.outcome != nil {
			a.reusable = wakeAt == 0 && a.exchanges.pending == 0 && a.outcome.Error == nil
			return nil
		}
		if event, err = a.next(wakeAt, stop); err != nil {
			return err
		}
		if event.Kind == abi.KindCancel {
			stop = nil
		}
	}
}

// next waits for whatever the guest is to hear of next.
func (a *attempt) next(wakeAt int64, stop <-chan struct{}) (abi.Event, error) {
	var wake <-chan time.Time
	if wakeAt != 0 {
		wake = time.After(time.Until(time.Unix(0, wakeAt)))
	}
	a.account.Pause()
	if time.Since(a.begun) > restAfter {
		a.Waiting()
	}
	rest := time.NewTimer(restAfter)
	defer rest.Stop()
	for {
		select {
		case <-rest.C:
			a.rest()
		case <-a.ctx.Done():
			return abi.Event{}, context.Cause(a.ctx)
		case <-stop:
			body, err := json.Marshal(machine.CancelledError(a.Task.Attempt.Name))
			return abi.Event{Kind: abi.KindCancel, Body: body}, err
		case <-wake:
			return abi.Event{Kind: abi.KindWake}, nil
		case done := <-a.exchanges.done:
			if event, wanted := a.finishStep(done); wanted {
				return event, nil
			}
		}
	}
}

// rest gives up what an attempt does not need while it waits.
func (a *attempt) rest() {
	a.runner.needs.note(a.key, a.account.Peak())
	a.guest.Shrink()
	a.account.Settle()
	a.account.Refresh()
	a.Waiting()
}

func (a *attempt) takeLog() []string {
	lines := a.log.Take()
	for i, line := range lines {
		lines[i] = a.guest.secrets.Text(line)
	}
	return lines
}

func (a *attempt) writeLog(lines []string) {
	for _, line := range lines {
		a.runner.logger.Info(line, "namespace", a.Namespace, "workflow_id", a.Task.WorkflowID, "run_id", a.Task.RunID,
			"activity", a.Task.Attempt.Name, "attempt", a.Task.Attempt.Number)
	}
}
