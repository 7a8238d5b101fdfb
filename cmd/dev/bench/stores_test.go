package main

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/reprise-engine/reprise/cmd/dev/testdb"
	"github.com/reprise-engine/reprise/plugins/store"
)

func TestFullStoreReportsAndCleansUp(t *testing.T) {
	var out strings.Builder
	o := options{reprise: buildReprise(t), dir: t.TempDir(), rounds: 1, only: "full-store", runs: 20}
	if results, err := bench(t.Context(), o, &out); err != nil || len(results) != 1 {
		t.Fatalf("got %v, %v", results, err)
	}
	for _, want := range []string{"W1 on sqlite, clients: 64", "\n0–128 ", "\n20–148 "} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("the report lacks %q:\n%s", want, out.String())
		}
	}
	if left, err := os.ReadDir(o.dir); err != nil || len(left) > 0 {
		t.Errorf("left %v, %v", left, err)
	}
}

func TestTheFillAndTheChecksOfResults(t *testing.T) {
	const runs = fillBatch + 5
	check := func(ctx context.Context, s *site) (*report, error) {
		hosts, err := s.newHosts(ctx, 1)
		if err != nil {
			return nil, err
		}
		st, err := s.openRows(ctx, hosts[0].storeURL)
		if err != nil {
			return nil, err
		}
		s.atEnd(st.Close)
		if err := errors.Join(w1(ctx, hosts[0]), s.fill(ctx, hosts[0], runs)); err != nil {
			return nil, err
		}
		rows, err := st.Runs(ctx, store.RunQuery{Namespace: namespace, Statuses: []string{"completed"}, OldestFirst: true, Limit: 2 * runs})
		if err != nil || len(rows) != runs {
			t.Fatalf("the store has %d closed runs, %v", len(rows), err)
		}
		// A real run that comes later must sort after the copies, and differs from them in its input.
		later, err := hosts[0].client.Start(ctx, "W1", "other")
		if err != nil {
			return nil, err
		}
		first, last := rows[0], rows[runs-1]
		for _, ids := range [][3]string{{first.ID, last.ID, later.RunID}, {first.WorkflowID, last.WorkflowID, later.ID}} {
			if ids[0] >= ids[1] || ids[1] >= ids[2] || len(ids[1]) != len(ids[2]) {
				t.Errorf("a copy's ID does not fit between the real ones: %q", ids)
			}
		}
		err = checkCopy(ctx, hosts[0].client, first, store.Run{ID: later.RunID, WorkflowID: later.ID})
		if err == nil || !strings.Contains(err.Error(), "is described as") {
			t.Errorf("another run passed for a copy: %v", err)
		}

		w, err := hosts[0].client.Start(ctx, "tally", nil)
		if err != nil {
			return nil, err
		}
		err = errors.Join(w.Signal(ctx, "add", 1), w.Signal(ctx, "add", 1))
		if err := (&tally{w.ID, 2}).check(ctx, hosts[0]); err == nil || !strings.Contains(err.Error(), "2 signals with the sum 2") {
			t.Errorf("a repeated signal passed for a lost one: %v", err)
		}
		return nil, err
	}
	w := workload{name: "checks", defaultStore: "sqlite", measure: check}
	if _, err := w.onSite(t.Context(), options{reprise: buildReprise(t), dir: t.TempDir()}); err != nil {
		t.Fatal(err)
	}
}

func TestAServerThatCannotStartIsAnError(t *testing.T) {
	_, err := testdb.StartDurable("none")
	if err == nil || errors.Is(err, testdb.ErrNotInstalled) || !strings.Contains(err.Error(), "unknown kind") {
		t.Errorf("got %v", err)
	}
	bin := t.TempDir()
	if err := os.WriteFile(filepath.Join(bin, "mysqld"), []byte("#!/bin/sh\necho 8.4; [ $2 = --version ]"), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", bin)
	if _, err := (&site{}).newStoreOn("mysql"); !errors.Is(err, testdb.ErrNotInstalled) {
		t.Errorf("with a server that lacks a part, got %v", err)
	}
}

func TestSummaryOfBursts(t *testing.T) {
	if got, want := summarizeBursts([]burst{{30, 1, 5}, {10, 9, 7}, {20, 2, 0}}), (burst{20, 9, 5}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestCheckBoundsContentionAndFullness(t *testing.T) {
	for many, misses := range map[time.Duration]int{500: 0, 3000: 0, 3001: 1} {
		if got := reportOfBursts("", 1, burst{elapsed: 1000}, burst{elapsed: many}).misses(); len(got) != misses {
			t.Errorf("%d against 1000: got %v", many, got)
		}
	}
	for full, misses := range map[float64]int{1200: 0, 800: 0, 799: 1} {
		f := &report{}
		f.holdFullStore(figures{perSecond: 1000}, figures{perSecond: full})
		if got := f.misses(); len(got) != misses {
			t.Errorf("%g against 1000: got %v", full, got)
		}
	}
}

func TestEveryFilterFillsItsFirstPage(t *testing.T) {
	var out strings.Builder
	o := options{reprise: buildReprise(t), dir: t.TempDir(), rounds: 1, only: "filters", runs: 1}
	if _, err := bench(t.Context(), o, &out); err != nil || !strings.Contains(out.String(), "\nrange, rare ") {
		t.Fatalf("got %v:\n%s", err, out.String())
	}
	costs := &report{}
	costs.addFilter("flat", [2]time.Duration{10, 30})
	costs.addFilter("steep", [2]time.Duration{10, 31})
	if misses := costs.misses(); len(misses) != 1 || !strings.Contains(misses[0].Error(), "steep") {
		t.Errorf("got the misses %v", misses)
	}
}
