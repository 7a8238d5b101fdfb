package roster

import (
	"context"

	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/plugins/store"
)

// Rollout says which builds of a queue's workers get new runs. Times are in microseconds since the epoch.
type Rollout struct {
	// Draining holds the builds that get none, with the time since when.
	Draining map[string]int64 `json:"draining,omitempty"`
	// Promoted gets all of them while it has a live worker, if PromotedAt is set.
	Promoted   string `json:"promoted,omitempty"`
	PromotedAt int64  `json:"promoted_at,omitempty"`
}

// IsPromoted reports whether the build is the promoted one.
func (r *Rollout) IsPromoted(build string) bool { return r.PromotedAt != 0 && r.Promoted == build }

func rolloutKey(queue string) store.RecordKey {
	return store.RecordKey{Kind: rows.KindRollout, Key: queue}
}

// Rollout reads a queue's rollout.
func (r *Roster) Rollout(ctx context.Context, namespace, queue string) (Rollout, error) {
	return r.rollouts.Get(namespace+"/"+queue, func() (Rollout, error) {
		rollout, _, err := rows.Load[Rollout](ctx, r.store, namespace, rolloutKey(queue))
		return rollout, err
	})
}

// EditRollout changes a queue's rollout.
func (r *Roster) EditRollout(ctx context.Context, namespace, queue string, edit func(*Rollout) error) (Rollout, error) {
	defer r.rollouts.Forget()
	return rows.Edit(ctx, r.store, namespace, rolloutKey(queue), func(rollout *Rollout, _ bool) error {
		if rollout.Draining == nil {
			rollout.Draining = map[string]int64{}
		}
		return edit(rollout)
	})
}

// Choose returns the worker whose code a new run is to be pinned to, or nil. The candidates are newest first.
func (r *Roster) Choose(ctx context.Context, namespace string, candidates []*Worker) (chosen *Worker, _ error) {
	for _, w := range candidates {
		rollout, err := r.Rollout(ctx, namespace, w.Queue)
		if err != nil || rollout.IsPromoted(w.Build) {
			return w, err
		}
		if chosen == nil && rollout.Draining[w.Build] == 0 {
			chosen = w
		}
	}
	return chosen, nil
}
