package engine_test

import (
	"bytes"
	"log/slog"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/reprise-engine/reprise/host/internal/budget"
	"github.com/reprise-engine/reprise/host/internal/engine"
	"github.com/reprise-engine/reprise/host/internal/expect"
	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/plugins/store"
)

// snapshotting returns a new host that takes a snapshot after every three events.
func (h *host) snapshotting() *host {
	// The sandbox pools its decompressors, whose channels belong to this test's bubble. Two collections empty a pool.
	h.t.Cleanup(func() { runtime.GC(); runtime.GC() })
	h = h.other()
	h.Limits.SnapshotEvents = 3
	return h
}

// snapshot returns the only part of the stored one, once no other is on its way.
func (h *host) snapshot() store.Record {
	h.t.Helper()
	synctest.Wait()
	query := store.RecordQuery{Namespace: "default", Kind: rows.KindSnapshot}
	parts := expect.Must(h.Store.Records(h.t.Context(), query))(h.t)
	expect.Equal(h.t, "parts", len(parts), 1)
	return parts[0]
}

// wakes checks what the code answers on a new host, and whether that host used the snapshot.
func (h *host) wakes(answer string, restored int64) {
	h.t.Helper()
	cold := h.other()
	expect.Equal(h.t, "the code's answer", cold.seen(w), answer)
	expect.Equal(h.t, "snapshots restored", cold.Metrics.RestoredSnapshots.Load(), restored)
}

func TestDamagedSnapshotIsIgnoredAndThenReplacedButNotByARead(t *testing.T) {
	onHost(t, func(t *testing.T, h *host) {
		h.start(w, "job")
		expect.NoError(t, h.snapshotting().signal(w, "kept"))
		damaged, seen := h.snapshot(), h.seen(w)
		damaged.Data[len(damaged.Data)/2] ^= 1
		expect.Must(h.Store.Write(t.Context(), "default", rows.Put(damaged.RecordKey, damaged.Version, damaged.Data)))(t)

		var log strings.Builder
		next := h.snapshotting()
		next.Logger = slog.New(slog.NewTextHandler(&log, nil))
		commits := during(&next.store.commits, func() { expect.Equal(t, "the code's answer", next.seen(w), seen) })
		expect.Equal(t, "commits and restores", []int64{commits, next.Metrics.RestoredSnapshots.Load()}, []int64{0, 0})
		warned := strings.Contains(log.String(), "use a snapshot") && strings.Contains(log.String(), "damaged")
		expect.Equal(t, "whether it warns", warned, true)

		expect.NoError(t, next.signal(w, "more"))
		expect.Equal(t, "whether it is still damaged", bytes.Equal(next.snapshot().Data, damaged.Data), false)
		h.wakes(h.seen(w), 1)
	})
}

func TestSnapshotIsReadOnlyOnceThereIsMemoryForIt(t *testing.T) {
	onHost(t, func(t *testing.T, h *host) {
		h.start(w, "job")
		expect.NoError(t, h.snapshotting().signal(w, "kept"))
		h.snapshot()

		cold := h.other()
		all := cold.Budget.Open(budget.Runs, "default")
		expect.NoError(t, all.Take(t.Context(), cold.Limits.MemoryBytes))
		done := cold.beginDo(t.Context(), engine.Needs{}, func(*engine.Turn) error { return nil })
		early := cold.store.snapshotReads.Load()
		all.Close()
		expect.NoError(t, <-done)
		synctest.Wait()
		expect.Equal(t, "reads without memory, and restores", []int64{early, cold.Metrics.RestoredSnapshots.Load()}, []int64{0, 1})
		expect.Equal(t, "whether it is still paid for", cold.Budget.Usage().Used[budget.Runs] >= 1<<20, false)
	})
}

func TestUpgradeDropsTheSnapshotOfTheOldCode(t *testing.T) {
	onHost(t, func(t *testing.T, h *host) {
		h = h.snapshotting()
		h.deploy(h.edition(1, ""))
		h.start(w, "job")
		expect.NoError(t, h.signal(w, "a"))
		old := h.snapshot()
		expect.Equal(t, "finding", h.upgrade(engine.Upgrade{Module: h.deploy(h.edition(2, ""))}), nil)
		expect.Equal(t, "whether it is the old one", h.snapshot().Version == old.Version, false)
		h.wakes("2", 1)
	})
}
