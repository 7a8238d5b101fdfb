// Package verify checks that the rows of a store agree with each other, and that its runs replay.
package verify

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/reprise-engine/reprise/host/internal/catalog"
	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/mail"
	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/plugins/store"
	"github.com/reprise-engine/reprise/wasm/payload"
)

const verifyPage = 64

// Flaw is something in the store that cannot be as it is.
type Flaw struct{ WorkflowID, RunID, Message string }

// Verified counts what a Verifier has looked at.
type Verified struct{ Workflows, Runs, Replayed, Events int64 }

// Verifier checks a store that hosts may be running on. It writes nothing.
type Verifier struct {
	Store   rows.Store
	Catalog *catalog.Catalog
}

// Check compares a namespace's workflows with their histories, and if replay is set, replays the histories.
func (v Verifier) Check(ctx context.Context, namespace string, replay bool, found func(Flaw)) (total Verified, err error) {
	for page, err := range store.Pages(ctx, v.Store.Workflows, store.WorkflowQuery{Namespace: namespace, Limit: verifyPage}) {
		if err != nil {
			return total, err
		}
		audits := make([]*audit, len(page))
		var checking errgroup.Group
		checking.SetLimit(runtime.GOMAXPROCS(0))
		for i, row := range page {
			checking.Go(func() (err error) {
				audits[i], err = v.confirmed(ctx, rows.Address{Namespace: namespace, WorkflowID: row.ID}, func(a *audit) error { return a.workflow(replay) })
				return err
			})
		}
		if err := checking.Wait(); err != nil {
			return total, err
		}
		for _, a := range audits {
			total = Verified{total.Workflows + 1, total.Runs + a.Runs, total.Replayed + a.Replayed, total.Events + a.Events}
			a.report(found)
		}
	}
	strays, err := v.confirmed(ctx, rows.Address{Namespace: namespace}, func(a *audit) error { return errors.Join(a.strayRuns(), a.strayTasks()) })
	if err == nil {
		strays.report(found)
	}
	return total, err
}

// audit is one check of a workflow.
type audit struct {
	Verifier
	ctx context.Context
	rows.Address
	Verified
	flaws []Flaw
}

// confirmed repeats an audit, and keeps the flaws that it finds every time. An audit is many
// reads, and a commit between two of them can look like a flaw.
func (v Verifier) confirmed(ctx context.Context, at rows.Address, look func(*audit) error) (*audit, error) {
	const looks = 3
	var last *audit
	for i := 0; i < looks && (last == nil || len(last.flaws) > 0); i++ {
		a := &audit{Verifier: v, ctx: ctx, Address: at}
		if err := a.attempt("", func() error { return look(a) }); err != nil {
			return nil, err
		}
		if last != nil {
			a.flaws = slices.DeleteFunc(a.flaws, func(f Flaw) bool { return !slices.Contains(last.flaws, f) })
		}
		last = a
	}
	return last, nil
}

// attempt makes a flaw of what stops a check, unless that is an outage.
func (a *audit) attempt(runID string, check func() error) error {
	defer func() {
		// The machine trusts stored rows to have the fields of their kind.
		if cause := recover(); cause != nil {
			a.flaw(runID, "a row lacks a part: %v", cause)
		}
	}()
	err := check()
	if err != nil && a.ctx.Err() == nil && !errors.Is(err, store.ErrUnavailable) {
		a.flaw(runID, "%v", err)
		return nil
	}
	return err
}

func (a *audit) flaw(runID, format string, args ...any) {
	a.flaws = append(a.flaws, Flaw{a.WorkflowID, runID, fmt.Sprintf(format, args...)})
}

func (a *audit) report(found func(Flaw)) {
	for _, flaw := range a.flaws {
		found(flaw)
	}
}

func (a *audit) workflow(replay bool) error {
	w, _, err := a.Store.Workflow(a.ctx, a.Address)
	if err != nil {
		return err
	}
	hasCurrent := w.RunID == ""
	err = a.eachRun(func(row store.Run) error {
		hasCurrent = hasCurrent || row.ID == w.RunID
		return a.attempt(row.ID, func() error { return a.run(&w, row, replay) })
	})
	if err != nil {
		return err
	}
	if !hasCurrent {
		a.flaw(w.RunID, "the workflow's current run is missing from the store")
	}
	if err := a.attempt(w.RunID, func() error { return a.snapshot(&w) }); err != nil {
		return err
	}
	return a.messages(&w)
}

// eachRun visits the runs of the workflow, or of the namespace if the audit has no workflow.
func (a *audit) eachRun(visit func(store.Run) error) error {
	return store.Each(a.ctx, a.Store.Runs, store.RunQuery{Namespace: a.Namespace, WorkflowID: a.WorkflowID, OldestFirst: true}, visit)
}

func (a *audit) strayRuns() error {
	return a.eachRun(func(run store.Run) error {
		found, err := a.Store.Workflows(a.ctx, store.WorkflowQuery{Namespace: a.Namespace, ID: run.WorkflowID, Limit: 1})
		if err != nil || len(found) > 0 {
			return err
		}
		if err := rows.CheckRun(run); err != nil {
			a.flaws = append(a.flaws, Flaw{run.WorkflowID, run.ID, err.Error()})
			return nil
		}
		// Retention may delete a closed run after its workflow.
		n, err := a.Catalog.Namespace(a.ctx, a.Namespace)
		if err == nil && (machine.Status(run.Status).Open() || n.RetentionMS == 0) {
			a.flaws = append(a.flaws, Flaw{run.WorkflowID, run.ID, "the run is " + run.Status + ", and its workflow's row is missing from the store"})
		}
		return err
	})
}

func (a *audit) messages(w *machine.Workflow) error {
	var pending, counted int64
	reader := mail.Reader{Store: a.Store, Address: a.Address}
	var last int64
	err := reader.Each(a.ctx, func(m *mail.Message) error {
		if list, err := payload.JSON(m.Arguments); err != nil || !json.Valid(list) {
			a.flaw("", "the payload of message %d is damaged", m.Seq)
		}
		if m.State == mail.Pending {
			pending++
		}
		last = m.Seq
		return nil
	})
	if err != nil {
		return err
	}
	if last > w.Messages {
		a.flaw("", "the workflow counts %d messages, and the store has message %d", w.Messages, last)
	}
	streams, err := reader.Inboxes(a.ctx)
	for _, stream := range streams {
		counted += stream.Pending
	}
	if err == nil && (pending != w.Pending || counted != w.Pending) {
		a.flaw("", "of its first %d messages the workflow counts %d as pending, its streams count %d, and the store has %d", w.Messages, w.Pending, counted, pending)
	}
	return err
}
