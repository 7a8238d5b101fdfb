package engine

import (
	"context"
	"slices"
	"time"

	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/mail"
	"github.com/reprise-engine/reprise/host/internal/rows"
)

// maxRecentBytes bounds the turns whose chunks are kept for readers, who then need not ask the store.
const maxRecentBytes = 16 << 10

// Chunks returns the next chunks of an output stream, waiting for up to wait.
// If there are none and can be no more, ended is the status of the last run.
func (e *Engine) Chunks(ctx context.Context, at rows.Address, stream string, afterOffset int64, wait time.Duration) (chunks []*mail.Message, ended machine.Status, err error) {
	err = e.Await(ctx, at, wait, func(mustRead bool) (bool, error) {
		if !mustRead {
			if recent, known := e.recentChunks(at, stream, afterOffset); known {
				chunks = recent
				return len(chunks) > 0, nil
			}
		}
		// The workflow is read first, so that no chunk can come between the two reads.
		workflow, _, err := e.Store.Workflow(ctx, at)
		if err != nil {
			return false, err
		}
		if workflow.RunID == "" {
			return false, machine.NotFound(at.WorkflowID)
		}
		if chunks, err = (mail.Reader{Store: e.Store, Address: at}).Chunks(ctx, stream, afterOffset); err != nil || len(chunks) > 0 || workflow.Open {
			return len(chunks) > 0, err
		}
		run, err := e.Store.Run(ctx, at, workflow.RunID)
		ended = run.Status
		return true, err
	})
	return chunks, ended, err
}

// recentChunks serves a reader that had caught up before this host's last turn.
func (e *Engine) recentChunks(at rows.Address, stream string, afterOffset int64) (chunks []*mail.Message, known bool) {
	a := e.actors.find(at.Key())
	if a == nil || a.stale.Load() {
		return nil, false
	}
	if latest := a.published.Load(); latest != nil {
		chunks = slices.DeleteFunc(slices.Clone(*latest), func(m *mail.Message) bool { return m.Stream != stream })
	}
	if len(chunks) == 0 {
		return nil, false
	}
	seen := afterOffset + 1 - chunks[0].Position
	if seen < 0 || seen > int64(len(chunks)) {
		return nil, false
	}
	return chunks[seen:], true
}

// keepChunks caches the chunks that a turn has committed. Readers learn of a stream's end from the store.
func (t *Turn) keepChunks() {
	if t.box == nil || !t.Machine.Open || t.box.Bytes() > maxRecentBytes {
		t.actor.published.Store(nil)
		return
	}
	t.actor.published.Store(new(t.box.Published()))
}
