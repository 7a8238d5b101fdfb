package storecopy

import (
	"context"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"fmt"
	"time"

	"github.com/reprise-engine/reprise/plugins/store"
)

// A batch is committed once it has this many rows, or this many bytes.
const (
	batchRows  = 1000
	batchBytes = 4 << 20
)

// A batch gathers rows for one commit to the target.
type batch struct {
	target store.Store
	// bulk is one change, so that no crash leaves events without their run, where a walk would miss them.
	bulk store.Change
	// singles are for workflows and workers, of which a change holds one.
	singles     []store.Change
	rows, bytes int
}

func (b *batch) add(ctx context.Context, r row) error {
	if b.rows >= batchRows || b.bytes >= batchBytes || r.namespace != b.bulk.Namespace {
		if err := b.flush(ctx); err != nil {
			return err
		}
	}
	b.rows, b.bytes, b.bulk.Namespace = b.rows+1, b.bytes+r.size(), r.namespace
	// Each write expects its row to be absent.
	switch v := r.value.(type) {
	case store.Workflow:
		b.singles = append(b.singles, store.Change{Namespace: r.namespace, Workflow: &store.WorkflowWrite{Workflow: v}})
	case store.Worker:
		b.singles = append(b.singles, store.Change{Namespace: r.namespace, Worker: &store.WorkerWrite{Worker: v}})
	case store.Run:
		b.bulk.Runs = append(b.bulk.Runs, v)
	case store.Event:
		b.bulk.Events = append(b.bulk.Events, v)
	case store.Message:
		b.bulk.Messages = append(b.bulk.Messages, v)
	case store.Task:
		b.bulk.Tasks = append(b.bulk.Tasks, store.TaskWrite{Task: v})
	case store.Record:
		b.bulk.Records = append(b.bulk.Records, store.RecordWrite{Record: v})
	}
	return nil
}

func (b *batch) flush(ctx context.Context) error {
	if b.rows == 0 {
		return nil
	}
	changes := append(b.singles, b.bulk)
	*b = batch{target: b.target}
	return commit(ctx, b.target, changes...)
}

// commit gives the changes their IDs, and requires all to be applied.
func commit(ctx context.Context, target store.Store, changes ...store.Change) error {
	for i := range changes {
		binary.BigEndian.PutUint64(changes[i].ID[:], uint64(time.Now().UnixMicro()))
		_, _ = rand.Read(changes[i].ID[8:]) // It never fails.
	}
	results, err := persist(ctx, target.Commit, changes)
	if err != nil {
		return fmt.Errorf("write to the target: %w", err)
	}
	for _, r := range results {
		if r.Outcome == store.Rejected {
			return fmt.Errorf("the target rejected a row: %s", r.Reason)
		} else if !r.OK() {
			return errors.New("something else is writing to the target: stop any host or other copy that uses it")
		}
	}
	return nil
}

// persist makes a call, and repeats it for a minute or so while the store is unavailable.
func persist[In, Out any](ctx context.Context, call func(context.Context, In) (Out, error), in In) (Out, error) {
	for pause := 50 * time.Millisecond; ; pause *= 2 {
		out, err := call(ctx, in)
		if !errors.Is(err, store.ErrUnavailable) || pause > 30*time.Second {
			return out, err
		}
		select {
		case <-ctx.Done():
			return out, ctx.Err()
		case <-time.After(pause):
		}
	}
}
