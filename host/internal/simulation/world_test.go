package simulation

import (
	"context"
	"fmt"
	"hash"
	"hash/fnv"
	"maps"
	"math/rand/v2"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/cryptotest"
	"testing/synctest"
	"time"

	"github.com/reprise-engine/reprise/host/internal/memstore"
	"github.com/reprise-engine/reprise/plugins/broker"
	"github.com/reprise-engine/reprise/plugins/memory"
)

// patience is how much simulated time every run has to end in, once the faults have stopped.
const patience = 15 * time.Minute

// world is one seed's. Its goroutines take turns on one processor and yield only
// when they wait, so it needs no locks. All its chance is package rand's, which the seed fixes.
type world struct {
	code   *code
	store  *memstore.Store
	broker broker.Broker
	hosts  []*node
	weather
	watch

	// ctx ends at the first failure, or once all has been checked.
	ctx     context.Context
	stop    context.CancelFunc
	running sync.WaitGroup
	failure string

	began  time.Time
	digest hash.Hash64
	// counts are of what has happened, over all seeds.
	counts map[string]int
	// mended holds the inputs for which the workers' activity "flaky" works.
	mended map[string]bool
}

func simulateSeeds(t *testing.T) {
	wasm, err := os.ReadFile(os.Getenv(guestVariable))
	must(t, err)
	code, err := loadCode(wasm)
	must(t, err)
	template, counts := code.deployed(t), map[string]int{}
	debug.SetGCPercent(-1)
	for seed := *firstSeed; seed < *firstSeed+*seedCount && !t.Failed(); seed++ {
		collectIfWorthwhile()
		// The seed is printed first, since a panic or a hang ends the program.
		fmt.Printf("seed %d:", seed)
		w := &world{code: code, store: template.WithSameRecords(), watch: newWatch(), digest: fnv.New64a(), counts: counts, mended: map[string]bool{}}
		t.Run("seed", func(t *testing.T) {
			cryptotest.SetGlobalRandom(t, seed)
			defer setSeed(0)
			synctest.Test(t, func(t *testing.T) {
				setSeed(seed)
				w.simulate(t)
			})
		})
	}
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		fmt.Printf("tally: %d %s\n", counts[name], name)
	}
}

func collectIfWorthwhile() {
	heap := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	if metrics.Read(heap); heap[0].Value.Uint64() > 600<<20 {
		runtime.GC()
	}
}

func (w *world) simulate(t *testing.T) {
	w.began = time.Now()
	w.ctx, w.stop = context.WithCancel(context.Background())
	w.broker, _ = memory.Open(w.ctx, "") // It never fails.
	w.weather = newWeather()
	w.hosts = make([]*node, between(2, 3))
	for i := range w.hosts {
		w.boot(i, 0)
	}
	w.storm(randomly(3*time.Second, 25*time.Second))
	w.running.Go(w.disturb)
	w.running.Go(w.watchForHang)
	w.running.Go(w.verifyMeanwhile)
	for i := range between(1, 2) {
		w.running.Go(func() { w.employ(fmt.Sprint("worker-", i)) })
		w.running.Go(func() { w.employNative(fmt.Sprint("native-", i)) })
	}
	w.running.Go(func() {
		w.runWorkloads()
		w.calmAt = time.Now()
		w.checkTheEnd()
		w.stop()
	})
	<-w.ctx.Done()
	took := time.Since(w.began)
	for _, n := range w.hosts {
		n.crash()
	}
	// A goroutine that outlives this makes synctest fail the seed.
	w.running.Wait()
	time.Sleep(time.Minute)
	fmt.Printf(" %s %x\n", took.Round(time.Millisecond), w.digest.Sum64())
	if w.failure != "" {
		t.Fatal(w.failure)
	}
}

func (w *world) watchForHang() {
	for w.sleep(time.Minute) {
		if time.Since(w.calmAt) > patience {
			w.failf("not all has ended, %s after the last fault: %s", patience, w.unfinished())
		}
	}
}

// failf keeps the first failure, and ends the seed.
func (w *world) failf(format string, args ...any) {
	if w.ctx.Err() == nil {
		w.failure = fmt.Sprintf("after %s: ", time.Since(w.began)) + fmt.Sprintf(format, args...)
		w.note("FAILURE", w.failure)
		w.stop()
	}
}

// note adds to the digest all but the details, which may hold IDs that are not seeded.
func (w *world) note(what string, details ...any) {
	if w.ctx.Err() != nil {
		return
	}
	at := time.Since(w.began)
	_, _ = w.digest.Write(append([]byte{byte(at), byte(at >> 10), byte(at >> 18), byte(at >> 26)}, what...))
	if *showTrace {
		fmt.Printf("\n%12.6f %s %.600s", at.Seconds(), what, strings.TrimSpace(fmt.Sprintln(details...)))
	}
}

// sleep reports whether the seed goes on.
func (w *world) sleep(d time.Duration) bool { return sleep(w.ctx, d) }

func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return ctx.Err() == nil
	case <-ctx.Done():
		return false
	}
}

func between(least, most int) int                      { return least + rand.N(most-least+1) }
func randomly(least, most time.Duration) time.Duration { return least + rand.N(most-least) }
func oneIn(n int) bool                                 { return rand.N(n) == 0 }
func oneOf[T any](choices ...T) T                      { return choices[rand.N(len(choices))] }
