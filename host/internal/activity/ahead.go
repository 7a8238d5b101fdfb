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
	"github.com/reprise-engine/reprise/wasm/history"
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

// TryAhead makes an attempt that is not committed yet, with the account of its turn in ctx. It returns nil,
// and leaves no trace, unless the attempt only computes a little, and ends with an outcome and a log that fit in room.
func (r *Runner) TryAhead(ctx context.Context, namespace string, task *machine.Task, room int64) *machine.EndedAhead {
	spec := task.Attempt
	deployment, err := r.catalog.Deployment(ctx, namespace, spec.Deployment)
	if err != nil {
		return nil
	}
	account := &aheadAccount{Account: r.catalog.Budget.Open(budget.Attempts, namespace), turn: budget.Of(ctx)}
	defer account.Close()
	account.PutBack = func() {} // It ends soon anyway.
	a := &attempt{
		Request: Request{Namespace: namespace, Task: *task, Heartbeat: &atomic.Pointer[json.RawMessage]{}},
		runner:  r, deployment: deployment, key: needKey{deploymentKey{namespace, deployment.ID}, spec.Name},
		ctx: sandbox.WithAccount(ctx, account), account: account.Account, begun: time.Now(),
	}
	if a.takeGuest(a.ctx, account) != nil {
		return nil
	}
	wakeAt, err := a.guest.Handle(a.ctx, a.firstEvent(spec.Arguments), withoutEffects{a})
	bytes := a.keptBytes()
	ended := err == nil && a.outcome != nil && bytes <= room && time.Since(a.begun) < a.shortestTimeout()
	r.needs.noteAhead(a.key, ended)
	if !ended {
		a.guest.Close()
		return nil
	}
	if a.outcome.Error != nil {
		a.guest.secrets.Error(a.outcome.Error)
	}
	lines := a.takeLog()
	a.reusable = wakeAt == 0 && a.outcome.Error == nil
	a.releaseGuest()
	return &machine.EndedAhead{Outcome: *a.outcome, WriteLog: func() { a.writeLog(lines) }, Bytes: bytes}
}

func (a *attempt) keptBytes() int64 {
	bytes := int64(a.log.Len())
	if a.outcome != nil {
		bytes += new(history.Event{Payload: a.outcome.Result, Error: a.outcome.Error}).Size()
	}
	return bytes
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
		if planted.On(planted.EffectAhead) && fn == abi.FuncHTTPSend {
			return a.attempt.Call(fn, head, body)
		}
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
