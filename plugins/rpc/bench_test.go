package rpc_test

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/reprise-engine/reprise/plugins/sqlite"
	"github.com/reprise-engine/reprise/plugins/store"
)

// BenchmarkW1 makes the four commits of a workflow of three activities. The
// runs without a plugin show its cost, and put the store in -cpuprofile.
func BenchmarkW1(b *testing.B) {
	for _, clients := range []int{1, 64} {
		b.Run(fmt.Sprintf("plugin/clients=%d", clients), func(b *testing.B) {
			runW1(b, launch(b, self("sqlite", sqliteURL(b))), clients)
		})
		b.Run(fmt.Sprintf("direct/clients=%d", clients), func(b *testing.B) {
			s, err := sqlite.Open(b.Context(), sqliteURL(b))
			must(b, err)
			defer func() { must(b, s.Close()) }()
			runW1(b, s, clients)
		})
	}
}

var deployment = store.RecordKey{Kind: "deployment", Key: "current"}

func runW1(b *testing.B, s store.Store, clients int) {
	var started, sent atomic.Int64
	commit := func(c store.Change) {
		binary.BigEndian.PutUint64(c.ID[:], uint64(sent.Add(1)))
		c.Namespace = "default"
		if results, err := s.Commit(b.Context(), []store.Change{c}); err != nil || results[0].Outcome != store.Applied {
			b.Errorf("got %v and error %v", results, err)
		}
	}
	commit(store.Change{Records: []store.RecordWrite{{Record: store.Record{RecordKey: deployment, Version: 1}}}})

	b.ResetTimer()
	var wg sync.WaitGroup
	for range clients {
		wg.Go(func() {
			for n := started.Add(1); n <= int64(b.N) && !b.Failed(); n = started.Add(1) {
				// Users choose workflow IDs, so those come in no order.
				workflowID, runID := fmt.Sprintf("order-%016x", rand.Uint64()), fmt.Sprintf("%026d", n)
				for step := range int64(4) {
					commit(w1Change(workflowID, runID, step))
				}
			}
		})
	}
	wg.Wait()
	b.StopTimer()
	b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "workflows/s")
}

var (
	w1Payload = make([]byte, 200)
	w1Module  = strings.Repeat("m", 64)
)

func w1Change(workflowID, runID string, step int64) store.Change {
	c := store.Change{Workflow: &store.WorkflowWrite{Workflow: store.Workflow{ID: workflowID, Version: step + 1, Data: w1Payload}, Expect: step}}
	for i := range 2 + step%2 {
		c.Events = append(c.Events, store.Event{RunID: runID, Seq: step*3 + i + 1, Data: w1Payload})
	}
	task := func(step int64) store.TaskKey { return store.TaskKey{RunID: runID, ID: strconv.FormatInt(step, 10)} }
	if step > 0 {
		c.Tasks = append(c.Tasks, store.TaskWrite{Task: store.Task{TaskKey: task(step - 1)}, Expect: store.Any, Delete: true})
	}
	if step < 3 {
		c.Tasks = append(c.Tasks, store.TaskWrite{Task: store.Task{TaskKey: task(step), Version: 1, Queue: "host", DueAt: step, Data: w1Payload}, Expect: store.Any})
	}
	run := store.Run{ID: runID, WorkflowID: workflowID, Type: "Order", Status: "running", Module: w1Module, Data: w1Payload}
	switch step {
	case 0:
		c.Runs, c.Checks = []store.Run{run}, []store.RecordCheck{{RecordKey: deployment, Expect: 1}}
	case 3:
		run.Status = "completed"
		c.Runs = []store.Run{run}
	}
	return c
}
