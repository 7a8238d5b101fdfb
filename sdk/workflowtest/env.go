// Package workflowtest tests workflows with `go test`. It builds the real module
// and runs it on a real host, with stand-ins for activities and a clock that skips.
//
// It needs the reprise program: the one that $REPRISE_BIN names, or else the one
// on the PATH. All the tests of a process share one server, which ends with them.
//
// Nothing happens in the background. Activities, timers and deliveries between
// workflows wait for [Env.Advance], [Run.Result] or [Run.Update], which take them
// one at a time and skip the clock ahead when nothing is due. So a test does the
// same each time that it runs.
package workflowtest

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/reprise-engine/reprise/sdk/api"
	"github.com/reprise-engine/reprise/sdk/client"
)

// Env is a world of one test's own, with its workflows and its clock. Tests may
// run in parallel, but an Env and its runs are for the test's goroutine, its
// stand-ins and the functions given to After.
//
// If any workflow in it is blocked, say by a panic, the test fails at once.
type Env struct {
	t      testing.TB
	config *config
	world  *world
	client *client.Client

	// Times are in microseconds since the epoch, as the host's are.
	start, now int64
	maxSteps   int
	// shuffle is nil unless the test explores.
	shuffle *rand.Rand

	standIns map[string]standIn
	// called has the names of the stand-ins that have made an attempt.
	called map[string]bool
	inputs []*input
	// tasks are the host's, oldest first. attempts has those that a stand-in has begun, by ID.
	tasks    []task
	attempts map[string]*Attempt
	// heartbeats has the last details of each step of a native activity, by its key.
	heartbeats map[string]*[]byte

	starts  map[string]int
	updates int
}

// New returns an Env in which module is deployed, and which closes when the test
// ends. module is a .wasm file or the folder of a main package, such as ".". A
// folder is built once for all the tests of a process.
func New(t testing.TB, module string, opts ...Option) *Env {
	t.Helper()
	return newEnv(t, module, 0, opts)
}

func newEnv(t testing.TB, module string, seed uint64, opts []Option) *Env {
	t.Helper()
	c := newConfig(module, opts)
	e := &Env{
		t: t, config: c, heartbeats: map[string]*[]byte{}, start: c.start.UnixMicro(), now: c.start.UnixMicro(), maxSteps: c.maxSteps,
		standIns: map[string]standIn{}, called: map[string]bool{}, attempts: map[string]*Attempt{}, starts: map[string]int{},
	}
	if seed != 0 {
		e.shuffle = rand.New(rand.NewPCG(seed, 0))
	}
	var err error
	e.world, err = openWorld(c, seed)
	e.must(err)
	t.Cleanup(e.close)
	e.client, err = e.world.client()
	e.must(err)
	return e
}

func (e *Env) close() {
	for _, a := range e.attempts {
		a.abandon()
	}
	var last api.TestLog
	if err := e.world.call("close", nil, &last); err != nil && !e.t.Failed() {
		e.t.Errorf("workflowtest: %v", err)
	}
	e.log(last.Log...)
	// A misspelt name lets the real activity run, and nothing else would show it.
	for _, name := range slices.Sorted(maps.Keys(e.standIns)) {
		if e.t.Failed() && !e.called[name] {
			e.log(fmt.Sprintf("the stand-in for %q was never called", name))
		}
	}
}

// Start starts a workflow, and returns once its code first waits. Without
// [client.ID], the IDs of the type "order" are order-1, order-2 and so on. A start
// that is refused fails the test.
func (e *Env) Start(workflowType string, input any, opts ...client.Option) *Run {
	e.t.Helper()
	e.starts[workflowType]++
	id := client.ID(fmt.Sprint(workflowType, "-", e.starts[workflowType]))
	w, err := e.client.Start(background, workflowType, input, append([]client.Option{id}, opts...)...)
	e.must(err)
	e.look(goal{})
	return e.Workflow(w.ID)
}

// Workflow returns a handle on a workflow ID, such as a child's. It need not have started yet.
func (e *Env) Workflow(id string) *Run { return &Run{ID: id, env: e} }

// Now returns the time on the Env's clock, in UTC.
func (e *Env) Now() time.Time { return time.UnixMicro(e.now).UTC() }

func (e *Env) elapsed() time.Duration { return time.Duration(e.now-e.start) * time.Microsecond }

// log writes to the test's log, with the Env's time in place of a file and line.
func (e *Env) log(lines ...string) {
	for _, line := range lines {
		_, _ = fmt.Fprintf(e.t.Output(), "+%s %s\n", e.elapsed(), line)
	}
}

func (e *Env) must(err error) {
	if err != nil {
		e.t.Helper()
		e.t.Fatalf("workflowtest: %v", err)
	}
}
