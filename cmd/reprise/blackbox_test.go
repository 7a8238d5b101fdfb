//go:build unix

package main

import (
	"context"
	cryptorand "crypto/rand"
	"encoding/hex"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/reprise-engine/reprise/cmd/dev/testdb"
	"github.com/reprise-engine/reprise/cmd/dev/testdisk"
	"github.com/reprise-engine/reprise/cmd/dev/testtools"
	"github.com/reprise-engine/reprise/sdk/client"
)

var wholeFleet = flag.Bool("whole-fleet", false, "run 2,000 workflows among the faults, and not 350, and on MySQL too")

func TestFleetLosesNothingAndStaysLinearizable(t *testing.T) {
	testtools.Long(t, "the fleet")
	t.Logf("-crash-seed %d", *crashSeed)
	t.Run("sqlite", func(t *testing.T) {
		d := testdisk.New(t)
		// Its processes are the database.
		f := newFleet(t, "sqlite:"+filepath.Join(d.Dir, "reprise.db"))
		f.endure(d, func() { f.killPlugins(0); f.killPlugins(1); f.killPlugins(2) }, func() {})
	})
	kinds := []testdb.Kind{testdb.Postgres}
	if *wholeFleet {
		kinds = append(kinds, testdb.MySQL)
	}
	for _, kind := range kinds {
		t.Run(string(kind), func(t *testing.T) {
			d := testdisk.New(t)
			database := testdb.StartIn(t, kind, d.Dir)
			// A server may stop when it cannot write its log.
			newFleet(t, database.NewDatabase(t)).endure(d, database.Restart, database.Restart)
		})
	}
}

func (f *fleet) endure(d testdisk.Disk, restartDatabase, afterFullDisk func()) {
	t, workflows := f.t, int64(350)
	if *wholeFleet {
		workflows = 2000
	}
	random := rand.New(rand.NewPCG(*crashSeed, 1))
	c, desk := f.client(), newGate(t)
	f.sh.run("deploy", guest, "--server", f.servers[0].address(), "--allow-http", desk.host()).exits(0)
	ctx, cancel := context.WithTimeout(t.Context(), 5*patience)
	checkRegisters := sync.OnceFunc(useRegisters(ctx, t, c))
	defer checkRegisters()

	// Each fault comes after a share of the workflows, and the next share waits for it.
	var admitted, next, finished atomic.Int64
	var running sync.WaitGroup
	defer running.Wait()
	defer cancel()
	for range min(workflows/10, 100) {
		running.Go(func() {
			for i := next.Add(1); i <= workflows && ctx.Err() == nil; i = next.Add(1) {
				for admitted.Load() < i && ctx.Err() == nil {
					time.Sleep(10 * time.Millisecond)
				}
				if err := runChore(ctx, c, fmt.Sprint("chore-", i)); err != nil {
					t.Errorf("workflow %d: %v", i, err)
					cancel()
				}
				finished.Add(1)
			}
		})
	}
	faults := []func(victim int){
		f.replace, f.killPlugins, f.pause, func(int) { restartDatabase() }, func(int) { f.runOutOfSpace(ctx, d, afterFullDisk) }, f.replace,
	}
	share := workflows / int64(len(faults)+1)
	for i, fault := range faults {
		admitted.Store(int64(i+2) * share)
		eventually(t, "more workflows finish", func() bool { return finished.Load() >= int64(i)*share+share/2 || ctx.Err() != nil })
		fault(random.IntN(len(f.servers)))
	}
	admitted.Store(workflows)
	running.Wait()
	if checkRegisters(); t.Failed() {
		return
	}

	var listed int64
	for run, err := range c.List(ctx, client.Filter{Type: "chore"}) {
		if must(t, err); run.Status != client.StatusCompleted {
			t.Errorf("%s is %s", run.WorkflowID, run.Status)
		}
		listed++
	}
	if listed != workflows {
		t.Errorf("%d starts made %d runs", workflows, listed)
	}
	f.checkTakeover(ctx, c, desk)
	f.sh.run("verify").shows(`"flaw_count":0`)
}

// runOutOfSpace writes until the store takes no more, which is after the space that it has set aside.
// Once there is room again, the write that was put off is done, and those before it are whole.
func (f *fleet) runOutOfSpace(ctx context.Context, d testdisk.Disk, recoverDatabase func()) {
	if d.Unmounted != "" {
		f.t.Run("full disk", func(t *testing.T) { t.Skip(d.Unmounted) })
		return
	}
	// No host may still be recovering from the last fault.
	for _, server := range f.servers {
		server.awaitHealth()
	}
	impatient, err := client.New(client.Config{RetryFor: -1, HTTPClient: &http.Client{Transport: f, Timeout: 30 * time.Second}})
	must(f.t, err)
	var texts []string
	start := func(c *client.Client, i int) error {
		_, err := c.Start(ctx, "echo", texts[i], client.RequestID(fmt.Sprint("bulky-", i)), client.ID(fmt.Sprint("bulky-", i)))
		return err
	}
	for err == nil {
		d.Fill(0)
		noise := make([]byte, 1<<20)
		_, _ = cryptorand.Read(noise) // It never fails.
		texts = append(texts, hex.EncodeToString(noise))
		err = start(impatient, len(texts)-1)
	}
	if refusal, ok := errors.AsType[*client.Error](err); !ok || refusal.Status != http.StatusServiceUnavailable {
		f.t.Errorf("on a full disk a start gives %#v", err)
	}
	f.t.Logf("with the disk full, start %d gives: %v", len(texts), err)
	d.Free()
	recoverDatabase()
	for i, want := range texts {
		var got string
		must(f.t, start(f.client(), i))
		if must(f.t, f.client().Workflow(fmt.Sprint("bulky-", i)).Result(ctx, &got)); got != want {
			f.t.Errorf("result %d has changed", i)
		}
	}
}

// runChore drives one workflow, and checks that all that was acknowledged is recorded, once.
func runChore(ctx context.Context, c *client.Client, id string) error {
	w, err := c.Start(ctx, "chore", id, client.ID(id))
	if err != nil {
		return err
	}
	if err := w.Signal(ctx, "word", "signal"); err != nil {
		// This tells a start that was lost from a read that was wrong.
		_, again := w.Describe(ctx)
		return fmt.Errorf("signal run %s: %w; a second look gives: %w", w.RunID, err, again)
	}
	// This most likely goes through another host than the signal did.
	var seen, result string
	if err := w.Query(ctx, "word", nil, &seen); err != nil || seen != "signal" {
		return errors.Join(err, fmt.Errorf("a query after the signal saw %q", seen))
	}
	if _, err := w.Send(ctx, "words", "message"); err != nil {
		return err
	}
	if err := w.Result(ctx, &result); err != nil || result != id+"! signal! message!" {
		return errors.Join(err, fmt.Errorf("the result is %q", result))
	}
	counts := map[string]int{}
	for event, err := range w.History(ctx) {
		if err != nil {
			return fmt.Errorf("read the history: %w", err)
		}
		counts[event.Type]++
	}
	got := []int{counts["ActivityScheduled"], counts["ActivityCompleted"], counts["SignalReceived"], counts["TimerFired"], counts["WorkflowCompleted"]}
	if !slices.Equal(got, []int{3, 3, 1, 1, 1}) {
		return fmt.Errorf("the history has %v", counts)
	}
	return nil
}

// checkTakeover kills a server for good while it runs an activity.
func (f *fleet) checkTakeover(ctx context.Context, c *client.Client, desk *gate) {
	f.sh.run("start", "fetch", "--id", "orphan", "--input", desk.input(), "--server", f.servers[0].address()).exits(0)
	eventually(f.t, "the activity runs", desk.holding)
	f.kill(0)
	desk.release()
	must(f.t, c.Workflow("orphan").Result(ctx, nil))
}
