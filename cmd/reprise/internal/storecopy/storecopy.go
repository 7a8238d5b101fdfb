// Package storecopy copies one store into another, through the contract alone
// and a page at a time.
//
// Both stores give their rows in the same order, so one pass beside each other
// shows what the target lacks, and whether it holds anything else. That is how
// a copy is resumed, and how it is verified.
package storecopy

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"iter"

	"github.com/reprise-engine/reprise/host/envelope"
	"github.com/reprise-engine/reprise/plugins/store"
)

// Summary describes a copy that has been verified.
type Summary struct {
	Counts
	// Resumed is set if the copy finished an earlier one.
	Resumed  bool `json:"resumed"`
	Verified bool `json:"verified"`
}

// Progress is called for each row, with what is being done and to how many rows so far.
type Progress func(stage string, rows int64)

var errChanged = errors.New("the source changed during the copy: stop every host that uses it, and copy it to a new, empty target")

// IsEmpty reports whether a store holds nothing that a host or a copy wrote, but for its format.
func IsEmpty(ctx context.Context, s store.Store) (bool, error) {
	for r, err := range allRows(ctx, s) {
		if record, _ := r.value.(store.Record); err != nil || !envelope.IsFormat(record) {
			return false, err
		}
	}
	marked, err := isMarked(ctx, s)
	return !marked, err
}

// Copy makes target the same as source, which nothing may write to meanwhile.
// The target must be empty, or hold an unfinished copy of the source.
func Copy(ctx context.Context, source, target store.Store, progress Progress) (Summary, error) {
	c := &copier{source: source, target: target, progress: progress}
	for _, step := range []func(context.Context) error{c.prepare, c.copy, c.verify, c.checkSourceIsStill} {
		if err := step(ctx); err != nil {
			return Summary{}, err
		}
	}
	c.summary.Verified = true
	return c.summary, setMarked(ctx, target, false)
}

type copier struct {
	source, target store.Store
	progress       Progress
	summary        Summary
	// copied is the source as the copying pass saw it.
	copied digest
}

// A digest holds hashes of all the rows of a pass, and of the versioned ones.
type digest struct{ all, versioned []byte }

// pass calls visit for each of the source's rows.
func (c *copier) pass(stage string, rows iter.Seq2[row, error], visit func(row) error) (digest, error) {
	all, versioned, n := sha256.New(), sha256.New(), int64(0)
	c.progress(stage, n)
	for r, err := range rows {
		if err != nil {
			return digest{}, fmt.Errorf("read the source: %w", err)
		}
		if err := visit(r); err != nil {
			return digest{}, err
		}
		if r.addTo(all); r.versioned() {
			r.addTo(versioned)
		}
		n++
		c.progress(stage, n)
	}
	return digest{all.Sum(nil), versioned.Sum(nil)}, nil
}

// compare walks both stores. It calls visit for each row of the source, with
// whether the target has it, and returns the first of the target's that was not matched.
func (c *copier) compare(ctx context.Context, stage string, visit func(r row, present bool) error) (_ digest, unmatched *row, _ error) {
	target, err := openCursor(ctx, c.target)
	defer target.stop()
	if err != nil {
		return digest{}, nil, err
	}
	seen, err := c.pass(stage, allRows(ctx, c.source), func(r row) error {
		present, err := target.take(r)
		if err != nil {
			return err
		}
		return visit(r, present)
	})
	return seen, target.at, err
}

// prepare refuses stores that do not suit, before anything is written.
func (c *copier) prepare(ctx context.Context) (err error) {
	if partial, err := isMarked(ctx, c.source); err != nil {
		return fmt.Errorf("read the source: %w", err)
	} else if partial {
		return errors.New("the source is itself an unfinished copy: finish that one first")
	}
	if empty, err := IsEmpty(ctx, c.source); err != nil {
		return fmt.Errorf("read the source: %w", err)
	} else if empty {
		return errors.New("the source holds nothing: check FROM")
	}
	if empty, err := IsEmpty(ctx, c.target); err != nil {
		return fmt.Errorf("read the target: %w", err)
	} else if empty {
		return c.claimTarget(ctx)
	}
	if c.summary.Resumed, err = isMarked(ctx, c.target); err != nil {
		return fmt.Errorf("read the target: %w", err)
	} else if !c.summary.Resumed {
		return errors.New("the target is not empty: copy to a new database")
	}
	_, foreign, err := c.compare(ctx, "Checking the interrupted copy", func(row, bool) error { return nil })
	if err == nil && foreign != nil {
		err = fmt.Errorf("the target is not empty, and the interrupted copy in it does not match the source at %s: "+
			"it is of another source, or a host has used one of the two since; copy to a new database", foreign.name)
	}
	return err
}

// claimTarget marks an empty target. A host that has only been started on it has left a format, which the source's replaces.
func (c *copier) claimTarget(ctx context.Context) error {
	var change store.Change
	for r, err := range allRows(ctx, c.target) {
		record, _ := r.value.(store.Record)
		if err != nil || !envelope.IsFormat(record) {
			return cmp.Or(err, errors.New("a host is using the target"))
		}
		change.Namespace = r.namespace
		change.Records = append(change.Records, store.RecordWrite{Record: record, Expect: store.Any, Delete: true})
	}
	if len(change.Records) > 0 {
		if err := commit(ctx, c.target, change); err != nil {
			return err
		}
	}
	return setMarked(ctx, c.target, true)
}

func (c *copier) copy(ctx context.Context) (err error) {
	pending := &batch{target: c.target}
	var unmatched *row
	// The target's cursor is always ahead of what is written, and so never meets it.
	c.copied, unmatched, err = c.compare(ctx, "Copying", func(r row, present bool) error {
		if c.summary.add(r); present {
			return nil
		}
		return pending.add(ctx, r)
	})
	if err != nil {
		return err
	} else if unmatched != nil {
		return errChanged
	}
	return pending.flush(ctx)
}

func (c *copier) verify(ctx context.Context) error {
	var missing string
	seen, extra, err := c.compare(ctx, "Verifying", func(r row, present bool) error {
		if !present && missing == "" {
			missing = r.name // The pass goes on, to learn which side is to blame.
		}
		return nil
	})
	switch {
	case err != nil:
		return err
	case !bytes.Equal(seen.all, c.copied.all):
		return errChanged
	case missing != "":
		return fmt.Errorf("the target differs from the source at %s: a host is using the target, or its plugin is at fault", missing)
	case extra != nil:
		return fmt.Errorf("the target has %s, and the source does not: a host is using the target", extra.name)
	}
	return nil
}

// checkSourceIsStill finds changes to rows that the verifying pass had left behind.
func (c *copier) checkSourceIsStill(ctx context.Context) error {
	seen, err := c.pass("Checking that the source is unchanged", versionedRows(ctx, c.source), func(row) error { return nil })
	if err == nil && !bytes.Equal(seen.versioned, c.copied.versioned) {
		return errChanged
	}
	return err
}
