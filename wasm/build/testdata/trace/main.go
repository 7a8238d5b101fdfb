// This workflow reports every order and choice that Go leaves open. The tests
// build it with different versions of edit.go.
package main

import (
	"context"
	cryptorand "crypto/rand"
	"fmt"
	"hash/maphash"
	oldrand "math/rand"
	"math/rand/v2"
	"runtime"
	"sync"
	"time"

	"github.com/reprise-engine/reprise/sdk/workflow"
)

var (
	report = workflow.RemoteActivity[[]string, struct{}]("report")
	notes  []string
	load   int
	kept   [16][]*int
	turns  int
)

func init() { workflow.Register("trace", trace) }
func main() {}

// note allocates by the load, so that collections fall in different places.
func note(what ...any) {
	edit()
	turns++
	kept[turns%len(kept)] = make([]*int, load*97)
	for i := range load {
		kept[turns%len(kept)][i] = new(int)
	}
	notes = append(notes, fmt.Sprint(what...))
}

func trace(ctx context.Context, n int) (int, error) {
	load = n
	for _, part := range []func(){random, goroutines, selects, mapOrder, timers, contexts, random} {
		part()
		note("at ", time.Now().UnixNano())
		if _, err := report.Run(ctx, notes); err != nil {
			return 0, err
		}
		notes = nil
	}
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int(stats.NumGC), nil
}

func random() {
	note("v1 ", oldrand.Int63())
	note("v2 ", rand.Uint64())
	note("crypto ", cryptorand.Text())
	note("seeds differ ", maphash.MakeSeed() != maphash.MakeSeed()) //nolint:staticcheck // Each call draws a new seed.
}

func goroutines() {
	var wg sync.WaitGroup
	var mu sync.Mutex
	ch := make(chan int)
	for i := range 8 {
		wg.Go(func() {
			note("start ", i)
			mu.Lock()
			runtime.Gosched()
			note("locked ", i)
			mu.Unlock()
			ch <- i
			note("sent ", i, rand.IntN(100))
		})
	}
	for range 8 {
		note("got ", <-ch)
	}
	wg.Wait()
}

func selects() {
	ready := make(chan int)
	close(ready)
	for range 20 {
		select {
		case <-ready:
			note("a")
		case <-ready:
			note("b")
		case <-ready:
			note("c")
		}
	}
}

func mapOrder() {
	for _, size := range []int{5, 40} {
		words, numbers := map[string]bool{}, map[int]bool{}
		for i := range size {
			words[fmt.Sprint("key", i)], numbers[i] = true, true
		}
		for k := range words {
			note(k)
		}
		for k := range numbers {
			note(k)
		}
	}
}

// timers notes 0 to 11 in order.
func timers() {
	var wg sync.WaitGroup
	wg.Add(12)
	fire := func(i int) func() { return func() { note(i); wg.Done() } }
	// These are in the heap before the others, and set again after them.
	later := time.AfterFunc(time.Hour, fire(9))
	same := time.AfterFunc(time.Second, fire(10))
	stopped := time.AfterFunc(time.Millisecond, fire(11))
	for i := range 9 {
		switch i % 3 {
		case 0:
			time.AfterFunc(time.Second, fire(i))
		case 1:
			go func() { time.Sleep(time.Second); fire(i)() }()
		case 2:
			timer := time.NewTimer(time.Second)
			go func() { <-timer.C; fire(i)() }()
		}
		runtime.Gosched()
	}
	stopped.Stop()
	for _, timer := range []*time.Timer{later, same, stopped} {
		timer.Reset(time.Second)
	}
	wg.Wait()
}

// contexts notes 0 to 19 in order.
func contexts() {
	parent, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	var wg sync.WaitGroup
	for i := range 20 {
		child, cancel := context.WithCancel(parent)
		defer cancel()
		wg.Go(func() { <-child.Done(); note(i) })
	}
	wg.Wait()
}
