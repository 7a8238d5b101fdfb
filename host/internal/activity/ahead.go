package activity

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"sync/atomic"
	"time"

	"github.com/reprise-engine/reprise/host/internal/budget"
	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/planted"
	"github.com/reprise-engine/reprise/wasm/abi"
	"github.com/reprise-engine/reprise/wasm/sandbox"
)

// fuelAhead is about 2 ms of computing.
const fuelAhead = 400_000

var errNotAhead = errors.New("the attempt cannot end before its turn is committed")

// MayEndAhead is false for a native activity, and for most attempts of one that has lately failed to.
func (r *Runner) MayEndAhead(ctx context.Context, namespace string, task *machine.Task) bool {
	spec := task.Attempt
	natives, err := r.catalog.NativeActivities(ctx, namespace, spec.Deployment)
	return err == nil && !slices.Contains(natives, spec.Name) && r.needs.mayTryAhead(needKey{deploymentKey{namespace, spec.Deployment}, spec.Name})
}

// TryAhead makes an attempt that is not committed yet, with the account of its turn in ctx. It reports false,
// and leaves no trace, if the attempt does anything but compute a little and end.
func (r *Runner) TryAhead(ctx context.Context, namespace string, task *machine.Task) (_ machine.Outcome, writeLog func(), ended bool) {
	spec := task.Attempt
	deployment, err := r.catalog.Deployment(ctx, namespace, spec.Deployment)
	if err != nil {
		return machine.Outcome{}, nil, false
	}
	account := &aheadAccount{Account: r.catalog.Budget.Open(budget.Attempts, namespace), turn: budget.Of(ctx)}
	defer account.Close()
	account.PutBack = func() {} // It ends soon anyway.
	a := &attempt{
		Request: Request{Namespace: namespace, Task: *task, Heartbeat: &atomic.Pointer[json.RawMessage]{}},
		runner:  r, deployment: deployment, key: needKey{deploymentKey{namespace, deployment.ID}, spec.Name},
		ctx: sandbox.WithAccount(ctx, account), begun: time.Now(),
	}
	if a.takeGuest(a.ctx, account) != nil {
		return machine.Outcome{}, nil, false
	}
	wakeAt, err := a.guest.Handle(a.ctx, a.firstEvent(spec.Arguments), withoutEffects{a})
	ended = err == nil && a.outcome != nil && time.Since(a.begun) < a.shortestTimeout()
	r.needs.noteAhead(a.key, ended)
	if !ended {
		a.guest.Close()
		return machine.Outcome{}, nil, false
	}
	if a.outcome.Error != nil {
		a.guest.secrets.Error(a.outcome.Error)
	}
	lines := a.takeLog()
	if planted.On(planted.EffectAhead) {
		a.writeLog(lines)
	}
	a.reusable = wakeAt == 0 && a.outcome.Error == nil
	a.releaseGuest()
	return *a.outcome, func() { a.writeLog(lines) }, true
}

func (a *attempt) shortestTimeout() time.Duration {
	spec := a.Task.Attempt
	if spec.HeartbeatTimeoutMS > 0 {
		return machine.Duration(min(spec.TimeoutMS, spec.HeartbeatTimeoutMS))
	}
	return machine.Duration(spec.TimeoutMS)
}

// withoutEffects stops the guest at any call that others could notice, or that may wait.
type withoutEffects struct{ *attempt }

func (a withoutEffects) Call(fn abi.Func, head, body []byte) ([]byte, error) {
	switch fn {
	case abi.FuncLog, abi.FuncInfo, abi.FuncComplete, abi.FuncFail, abi.FuncRefuse:
		return a.attempt.Call(fn, head, body)
	default:
		return nil, errNotAhead
	}
}

// aheadAccount never waits for memory, since the attempts that hold it may be waiting for this very turn.
type aheadAccount struct {
	*budget.Account
	turn *budget.Account
	fuel int64
}

func (a *aheadAccount) Take(ctx context.Context, bytes int64) error {
	if !a.TryReserve(bytes) {
		return errNotAhead
	}
	return a.Account.Take(ctx, bytes)
}

func (a *aheadAccount) Compute(ctx context.Context, fuel int64) error {
	if a.fuel += fuel; a.fuel > fuelAhead {
		return errNotAhead
	}
	return a.turn.Compute(ctx, fuel)
}
