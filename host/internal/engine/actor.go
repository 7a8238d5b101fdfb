package engine

import (
	"container/list"
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/reprise-engine/reprise/host/internal/budget"
	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/mail"
	"github.com/reprise-engine/reprise/host/internal/planted"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/plugins/store"
	"github.com/reprise-engine/reprise/wasm/history"
	"github.com/reprise-engine/reprise/wasm/replay"
)

// actor is this host's view of one workflow ID.
type actor struct {
	engine *Engine
	rows.Address
	key string
	// account pays for all that the actor holds.
	account *budget.Account

	// These belong to actors.mu. idle is nil while a goroutine serves the actor.
	mailbox           []*request
	urgent            []*request
	idle              *list.Element
	hasCode, hasEnded bool
	// waker is the request that began the actor's busy spell, for as long as that counts against Limits.BusyRuns.
	waker *request

	// hasUrgent is set while urgent has requests.
	hasUrgent atomic.Bool
	// stale is set when another host is known to have changed the workflow.
	stale atomic.Bool
	// latest is the current run as of this host's last commit.
	latest atomic.Pointer[Result]
	// published has the chunks of that commit, or is nil.
	published atomic.Pointer[[]*mail.Message]

	// inUse guards the rest, and is held by the goroutine that serves the actor.
	inUse sync.Mutex
	// cost counts against Limits.CacheBytes, and stateBytes is what the account has paid for all but guests.
	cost, stateBytes int64
	// state is nil until it is loaded, and guest is nil unless an input has needed it.
	version int64
	state   *machine.State
	guest   *replay.Guest
	streams mail.Streams
	// replayFailure says why there is no guest, if the code is to blame.
	replayFailure *history.Blocked
	// damage is set if the state has been salvaged.
	damage     *rows.Damage
	contention contention
	checkpoint *checkpoint
	snapshots  snapshotNotes
	// trialSignals is for how many more turns a signal is first tried on a copy of the code.
	trialSignals int
}

// takeTurn serves some of the batch, and returns the requests that still wait.
func (a *actor) takeTurn(ctx context.Context, batch []*request) []*request {
	batch = slices.DeleteFunc(batch, func(r *request) bool { return r.ctx.Err() != nil })
	if len(batch) == 0 {
		return nil
	}
	a.yieldIfAsked(ctx)
	t, err := a.begin(ctx, batch)
	if err != nil {
		return a.fail(batch, err)
	}
	taken := 0
	for ; taken < len(batch) && (taken == 0 || !t.full()) && t.canTake(batch[taken]); taken++ {
		r := batch[taken]
		r.err = t.take(r)
		_, isLate := errors.AsType[lateRefusal](r.err)
		if (isLate || rows.DamageIn(r.err) != nil) && !r.Fresh {
			// The refusal may rest on a stale cache, such as of deployments, and no commit will check that.
			r.err = errRedo
		}
		if isLate || (r.err != nil && !problem.IsRefusal(r.err)) {
			return a.abandon(batch, taken)
		}
	}
	// If running ahead fails, the requests are served again without it, and an ordinary attempt meets the failure.
	if taken == len(batch) && !batch[0].Fresh && t.runAhead() != nil {
		return a.again(batch)
	}
	if planted.On(planted.ReplyBeforeCommit) && batch[0].Code && t.changed() {
		batch[0].done <- batch[0].err
		batch[0] = &request{Needs: batch[0].Needs, act: batch[0].act, ctx: ctx, done: make(chan error, 1)}
	}
	a.account.Pause()
	outcome, err := t.commit()
	switch {
	case err != nil:
		return append(a.fail(batch[:taken], err), batch[taken:]...)
	case outcome != store.Applied:
		for _, r := range batch[:taken] {
			r.mayRepeat = r.mayRepeat || outcome == store.RecordConflict
		}
		a.noteLoss()
		return a.again(batch)
	}
	a.contention.losses, a.trialSignals = 0, max(a.trialSignals-1, 0)
	for _, r := range batch[:taken] {
		r.done <- r.err
	}
	if t.Machine.Bytes() > 0 {
		if a.state.Run.Status != machine.Running {
			// The run has just closed or is blocked. A query would load it again.
			a.dropGuest()
			a.dropCheckpoint()
		}
		a.beginSnapshot(ctx)
	}
	a.saveCheckpoint(ctx)
	return batch[taken:]
}

// abandon throws away a turn that the request at index culprit has left half
// done. The others have committed nothing, and are served again without it.
func (a *actor) abandon(batch []*request, culprit int) []*request {
	if r := batch[culprit]; !errors.Is(r.err, errRedo) {
		r.done <- r.err
		batch = slices.Delete(batch, culprit, culprit+1)
	}
	return a.again(batch)
}

func (a *actor) again(batch []*request) []*request {
	a.dropState()
	for _, r := range batch {
		r.Fresh = true
	}
	return batch
}

func (a *actor) fail(batch []*request, err error) []*request {
	a.dropState()
	if a.engine.lifetime.Err() != nil {
		err = ErrStopping
	}
	for _, r := range batch {
		r.done <- err
	}
	return nil
}

func (a *actor) dropGuest() {
	if a.guest != nil {
		a.guest.Close()
	}
	a.guest, a.replayFailure = nil, nil
}

func (a *actor) dropState() {
	a.dropGuest()
	a.state, a.streams, a.damage = nil, nil, nil
	a.dropLatest()
}

func (a *actor) dropLatest() {
	a.latest.Store(nil)
	a.published.Store(nil)
}

// forget releases all that an actor holds, once it is out of the cache.
func (a *actor) forget() {
	a.inUse.Lock()
	defer a.inUse.Unlock()
	a.dropState()
	a.dropCheckpoint()
	a.account.Close()
}

// measure estimates what it costs to keep the actor.
func (a *actor) measure() {
	// The fixed part is set high, so that the cache cannot fill with tiny closed runs.
	const fixedBytes, bytesPerStep = 32 << 10, 512
	state := int64(fixedBytes)
	if a.state != nil && a.state.Run != nil {
		state += a.state.Run.OpenSteps()*bytesPerStep + int64(len(a.state.Run.Memo)+len(a.state.Run.SearchAttributes))
	}
	if a.checkpoint != nil {
		state += a.checkpoint.run.OpenSteps() * bytesPerStep
	}
	if latest := a.latest.Load(); latest != nil && latest.Last != nil {
		state += latest.Last.Size()
	}
	a.account.Add(state - a.stateBytes)
	a.stateBytes, a.cost = state, 0
	if a.engine.Limits.CacheBytes == 0 {
		return // Measuring a guest takes a system call.
	}
	a.cost = state
	if a.guest != nil {
		a.cost += a.guest.MemoryBytes()
	}
	if a.checkpoint != nil {
		a.cost += a.checkpoint.guest.MemoryBytes()
	}
}
