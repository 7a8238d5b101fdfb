package engine

import (
	"container/list"
	"context"
	"errors"
	"slices"
	"sync/atomic"

	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/mail"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/plugins/store"
	"github.com/reprise-engine/reprise/wasm/history"
	"github.com/reprise-engine/reprise/wasm/replay"
)

// maxTurnBytes ends a turn early, so that a change stays small enough to store.
const maxTurnBytes = 8 << 20

// actor is this host's view of one workflow ID.
type actor struct {
	engine *Engine
	Address
	topic string

	// These belong to actors.mu. idle is nil while a goroutine serves the actor.
	mailbox   []*request
	urgent    []*request
	idle      *list.Element
	idleSince int64
	cost      int64

	// hurried is set while urgent has requests.
	hurried atomic.Bool
	// stale is set when another host is known to have changed the workflow.
	stale atomic.Bool
	// latest is the current run as of this host's last commit.
	latest atomic.Pointer[Result]
	// published has the chunks of that commit, or is nil.
	published atomic.Pointer[[]*mail.Message]

	// The rest belongs to the goroutine that serves the actor. state is nil
	// until it is loaded, and guest is nil unless an input has needed it.
	version int64
	state   *machine.State
	guest   *replay.Guest
	streams mail.Streams
	// replayFailure says why there is no guest, if the code is to blame.
	replayFailure *history.Blocked
	// contended means that a turn has been lost, so checkpoints are worth their cost.
	contended  bool
	rivalry    rivalry
	checkpoint *checkpoint
	snapshots  snapshotNotes
	// trialSignals is for how many more turns a signal is first tried on a copy of the code.
	trialSignals int
}

// request is one input, or one read, for a workflow.
type request struct {
	// apply may be called again, in a new turn, if the first is not committed.
	// A refusal from it must leave the state as it was.
	apply func(*turn) error
	// needsGuest means that the run's code may be given an event.
	needsGuest bool
	// inspects means that the code is to be read, even if the run is blocked or closed.
	inspects bool
	// urgent goes ahead of all that waits for the run's code.
	urgent bool
	// expectsNew lets the turn skip its read, and count on the guard instead.
	expectsNew bool
	// confirm, if set, is given the version of a turn that stores nothing, to check it in the turn's place.
	confirm func(version int64)
	// again is set once a turn with this request has been thrown away. The
	// next reads afresh all that it could have taken from a cache.
	again bool
	// mayRepeat is set once a turn with this request has met a record that it did not expect.
	mayRepeat bool

	ctx  context.Context
	err  error
	done chan error
}

// spoiled wraps a refusal that came after the state had been changed.
type spoiled struct{ error }

func (s spoiled) Unwrap() error { return s.error }

// errLookAgain asks for a new turn, on state that has been read afresh.
var errLookAgain = errors.New("the turn must be done again")

// errNextTurn asks to end the turn before this request, which has changed nothing.
var errNextTurn = errors.New("the request must wait for the next turn")

// takeTurn serves some of the batch, and returns the requests that still wait.
func (a *actor) takeTurn(ctx context.Context, batch []*request) []*request {
	batch = slices.DeleteFunc(batch, func(r *request) bool { return r.ctx.Err() != nil })
	if len(batch) == 0 {
		return nil
	}
	a.giveWay(ctx)
	t, err := a.begin(ctx, batch)
	if err != nil {
		return a.fail(batch, err)
	}
	taken := 0
	for taken < len(batch) && (taken == 0 || !t.full()) {
		r := batch[taken]
		if r.err = t.take(r); errors.Is(r.err, errNextTurn) {
			break
		}
		_, isSpoiled := errors.AsType[spoiled](r.err)
		if isSpoiled && !r.again {
			// No guard will check what this refusal rests on, such as the deployment.
			r.err = errLookAgain
		}
		if isSpoiled || (r.err != nil && !problem.IsRefusal(r.err)) {
			return a.abandon(batch, taken)
		}
		taken++
	}
	outcome, err := t.commit(batch[:taken])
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
	a.rivalry.losses, a.trialSignals = 0, max(a.trialSignals-1, 0)
	for _, r := range batch[:taken] {
		r.done <- r.err
	}
	if t.Bytes() > 0 && a.state.Run.Status != machine.Running {
		// The run has just closed or is blocked. A query would load it again.
		a.dropGuest()
		a.dropCheckpoint()
	}
	if t.Bytes() > 0 {
		a.beginSnapshot(ctx)
	}
	a.saveCheckpoint(ctx)
	return batch[taken:]
}

// abandon throws away a turn that the request at index culprit has left half
// done. The others have committed nothing, and are served again without it.
func (a *actor) abandon(batch []*request, culprit int) []*request {
	if r := batch[culprit]; !errors.Is(r.err, errLookAgain) {
		r.done <- r.err
		batch = slices.Delete(batch, culprit, culprit+1)
	}
	return a.again(batch)
}

func (a *actor) again(batch []*request) []*request {
	a.dropState()
	for _, r := range batch {
		r.again = true
	}
	return batch
}

func (a *actor) fail(batch []*request, err error) []*request {
	a.dropState()
	if a.engine.ctx.Err() != nil {
		err = errStopping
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
	a.state, a.streams = nil, nil
	a.dropLatest()
}

func (a *actor) dropLatest() {
	a.latest.Store(nil)
	a.published.Store(nil)
}

// forget releases all that the actor holds.
func (a *actor) forget() {
	a.dropState()
	a.dropCheckpoint()
}

// memoryBytes estimates what it costs to keep the actor.
func (a *actor) memoryBytes() int64 {
	// The fixed part is generous, which also bounds the number of closed runs kept.
	const fixedBytes, bytesPerStep = 32 << 10, 512
	total := int64(fixedBytes)
	if a.state != nil && a.state.Run != nil {
		total += a.state.Run.OpenSteps()*bytesPerStep + int64(len(a.state.Run.Memo)+len(a.state.Run.SearchAttributes))
	}
	if a.guest != nil {
		total += a.guest.MemoryBytes()
	}
	if a.checkpoint != nil {
		total += a.checkpoint.run.OpenSteps()*bytesPerStep + a.checkpoint.guest.MemoryBytes()
	}
	if latest := a.latest.Load(); latest != nil && latest.Last != nil {
		total += latest.Last.Size()
	}
	return total
}

// spoilIf marks the refusal of a request's second half, if its first half has changed the state.
func spoilIf(changed bool, err error) error {
	if changed && problem.IsRefusal(err) {
		return spoiled{err}
	}
	return err
}
