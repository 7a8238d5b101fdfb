// Package rewrite brings a store's older rows into its present format, while hosts go on using it.
//
// A row keeps its value and its version, so that no host notices. Each write is guarded, and
// any number of processes may rewrite at once. A lease only saves them from repeating each other.
package rewrite

import (
	"context"
	"errors"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/reprise-engine/reprise/host/envelope"
	"github.com/reprise-engine/reprise/host/internal/notify"
	"github.com/reprise-engine/reprise/host/internal/rows"
)

const (
	lease      = 10 * time.Second
	renewEvery = 2 * time.Second
	// retryPause is the time between two looks at another's work.
	retryPause = 250 * time.Millisecond
)

// Rewriter needs each of its fields.
type Rewriter struct {
	Store *envelope.Store
	// Secrets seals a namespace's secrets with the store's present key.
	Secrets func(ctx context.Context, namespace string) error
	// Progress is told every few seconds how far the work has come, whoever does it.
	Progress func(envelope.Rewrite)
}

var errNotOurs = errors.New("another process is rewriting, or the format has changed")

// Finish returns once every row is in the store's format.
func (r Rewriter) Finish(ctx context.Context) error {
	owner := rows.NewVersion()
	for told := time.Now(); ; {
		format, err := r.Store.Format(ctx)
		if err != nil || format.Rewrite == nil {
			return err
		}
		// A host that lacks the key must not take the lease from one that has it.
		if err := r.Store.CheckKey(ctx); err != nil {
			return err
		}
		if isFree(format.Rewrite, owner) {
			if err := r.work(ctx, owner, format.Round); err == nil {
				continue
			} else if !errors.Is(err, errNotOurs) {
				return err
			}
		} else if time.Since(told) >= renewEvery && format.Rewrite.Owner != 0 {
			r.Progress(*format.Rewrite)
			told = time.Now()
		}
		if !notify.Sleep(ctx, retryPause) {
			return context.Cause(ctx)
		}
	}
}

func isFree(w *envelope.Rewrite, owner int64) bool {
	now := time.Now().UnixMicro()
	return now >= w.NotBefore && (w.Owner == owner || now >= w.Until)
}

// work makes a pass under the lease, and records that it is done.
func (r Rewriter) work(ctx context.Context, owner, round int64) error {
	p := &pass{Rewriter: r, raw: r.Store.Store, values: rows.Store{Store: r.Store}}
	edit := func(ctx context.Context, change func(*envelope.Format)) (envelope.Format, error) {
		return r.Store.Edit(ctx, func(f *envelope.Format) error {
			if f.Round != round || f.Rewrite == nil || !isFree(f.Rewrite, owner) {
				return errNotOurs
			}
			change(f)
			return nil
		})
	}
	renew := func(f *envelope.Format) {
		f.Rewrite.Owner, f.Rewrite.Until = owner, time.Now().Add(lease).UnixMicro()
		f.Rewrite.Runs, f.Rewrite.Rows = p.runsSeen.Load(), p.rowsWritten.Load()
	}
	var err error
	if p.format, err = edit(ctx, renew); err != nil {
		return err
	}
	working, workCtx := errgroup.WithContext(ctx)
	renewing, stopRenewing := context.WithCancel(workCtx)
	working.Go(func() error {
		for notify.Sleep(renewing, renewEvery) {
			format, err := edit(workCtx, renew)
			if err != nil {
				return err
			}
			r.Progress(*format.Rewrite)
		}
		return nil
	})
	working.Go(func() error {
		defer stopRenewing()
		return p.run(workCtx)
	})
	if err := working.Wait(); err != nil {
		// The next process need not wait for the lease to run out.
		releasing, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
		defer cancel()
		_, _ = edit(releasing, func(f *envelope.Format) { f.Rewrite.Until = 0 })
		return err
	}
	_, err = edit(ctx, func(f *envelope.Format) { f.Bare, f.Rewrite = false, nil })
	return err
}
