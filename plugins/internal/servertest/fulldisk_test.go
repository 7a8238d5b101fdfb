package servertest

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/reprise-engine/reprise/cmd/dev/testdb"
	"github.com/reprise-engine/reprise/cmd/dev/testdisk"
	"github.com/reprise-engine/reprise/cmd/dev/testtools"
	"github.com/reprise-engine/reprise/plugins/sqlite"
	"github.com/reprise-engine/reprise/plugins/store"
)

var (
	fullDisks = flag.Int("full-disks", 2, "how often to fill the disk of each database")
	diskSeed  = flag.Uint64("disk-seed", 1, "the seed of the changes that meet a full disk")
)

const (
	// Tables get their pages in another way while they are small, so each database is new after a few rounds.
	roundsPerDatabase = 5
	// A round goes on until this many commits have failed.
	failuresPerRound = 20
	// MySQL waits for room for its binary log. A commit that takes this long ends the round.
	stuckCommit = 3 * time.Second
)

func TestFullDisksLoseNothing(t *testing.T) {
	testtools.Long(t, "full disks")
	t.Run("sqlite", func(t *testing.T) {
		t.Parallel()
		disk := mountDisk(t)
		fillDisks(t, disk, func() {}, func(n int) store.Store {
			s, err := sqlite.Open(t.Context(), "sqlite:"+filepath.Join(disk.Dir, fmt.Sprint(n, ".db")))
			must(t, err)
			t.Cleanup(func() { _ = s.Close() })
			return s
		})
	})
	for _, kind := range []testdb.Kind{testdb.Postgres, testdb.MySQL, testdb.MySQLBinaryLog} {
		t.Run(string(kind), func(t *testing.T) {
			t.Parallel()
			disk := mountDisk(t)
			server := testdb.StartIn(t, kind, disk.Dir)
			var url string
			fillDisks(t, disk, server.Restart, func(int) store.Store {
				if url != "" && !isPostgres(url) { // MySQL's files grow by megabytes, and ten databases would not fit.
					raw(t, url, "DROP DATABASE "+path.Base(url))
				}
				url = server.NewDatabase(t)
				return open(t, url)
			})
		})
	}
}

func mountDisk(t *testing.T) testdisk.Disk {
	disk := testdisk.New(t)
	if disk.Unmounted != "" {
		t.Skip(disk.Unmounted)
	}
	return disk
}

func fillDisks(t *testing.T, disk testdisk.Disk, restart func(), newStore func(n int) store.Store) {
	var s store.Store
	var l *ledger
	for round := range *fullDisks {
		if round%roundsPerDatabase == 0 {
			s, l = newStore(round), newLedger(*diskSeed+uint64(round))
			commit(t, s, store.Applied, l.start(100+l.random.IntN(300))...)
		}
		disk.Fill(l.random.Int64N(300 << 10))
		failed, err := writeUntilFull(t, s, l)
		disk.Free()
		// MySQL stops itself when a row has no room to grow. Every other round kills it anyway.
		stopped := errors.Is(err, context.DeadlineExceeded) || s.Ping(t.Context()) != nil
		t.Logf("round %d: %d workflows, stopped or stuck: %t: %v", round, len(l.turns), stopped, err)
		if stopped || round%2 == 1 {
			restart()
		}
		results, err := s.Commit(t.Context(), failed)
		must(t, err)
		if i := slices.IndexFunc(results, func(r store.Result) bool { return !r.OK() }); i >= 0 {
			t.Errorf("with room again, the change of %s gives %+v", failed[i].Workflow.ID, results[i])
		}
		l.check(t, s)
	}
}

// writeUntilFull returns the changes that were not acknowledged, and the last error.
func writeUntilFull(t *testing.T, s store.Store, l *ledger) (failed []store.Change, last error) {
	for failures := 0; failures < failuresPerRound && !errors.Is(last, context.DeadlineExceeded); {
		changes := l.step()
		ctx, cancel := context.WithTimeout(t.Context(), stuckCommit)
		results, err := s.Commit(ctx, changes)
		cancel()
		if err != nil {
			if !errors.Is(err, store.ErrUnavailable) && !errors.Is(err, context.DeadlineExceeded) {
				t.Errorf("on a full disk a commit gives %v", err)
			}
			failed, last, failures = append(failed, changes...), err, failures+1
		}
		for i, r := range results {
			if !r.OK() { // It follows one that failed.
				failed = append(failed, changes[i])
			}
		}
	}
	return failed, last
}
