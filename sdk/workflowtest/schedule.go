package workflowtest

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/reprise-engine/reprise/sdk/api"
)

const never = math.MaxInt64

// input is a function that After was given.
type input struct {
	at int64
	do func()
}

// step is one thing that can happen, from the time at.
type step struct {
	at    int64
	input *input
	task  *task
}

// After calls f when the clock has moved on by d, from within the Advance, Result
// or Update that moves it. It is never called if the test ends before that.
func (e *Env) After(d time.Duration, f func()) {
	e.inputs = append(e.inputs, &input{at: e.after(d), do: f})
}

// Advance moves the clock on by d, and does all that falls due up to and at that
// time. Advance(0) does what is due now.
func (e *Env) Advance(d time.Duration) {
	e.t.Helper()
	if d < 0 {
		e.t.Fatalf("workflowtest: Advance(%s): the clock cannot go back", d)
	}
	until := e.after(d)
	for steps := 1; ; steps++ {
		e.look(goal{})
		next, found := e.next(until)
		if !found {
			e.moveClock(until)
			return
		}
		if next.at > e.now {
			steps = 1
		}
		if steps > e.maxSteps {
			e.t.Fatalf("workflowtest: %d steps have taken no time, and more are due: is a workflow in an endless loop? If not, raise MaxSteps", e.maxSteps)
		}
		e.take(next)
	}
}

// reach takes steps until the goal is reached. what names it for a failure.
func (e *Env) reach(g goal, what string) {
	e.t.Helper()
	for steps := 1; !e.look(g); steps++ {
		next, found := e.next(never - 1)
		switch {
		case !found:
			e.t.Fatalf("workflowtest: %s will never end: after %s nothing is left to happen.\n%s", what, e.elapsed(), e.explainWaits(g.WorkflowID))
		case steps > e.maxSteps:
			e.t.Fatalf("workflowtest: %s has not ended after %d steps and %s. If it needs more, raise MaxSteps.\n%s",
				what, e.maxSteps, e.elapsed(), e.explainWaits(g.WorkflowID))
		}
		e.take(next)
	}
}

// after rounds up, as the host does a sleep.
func (e *Env) after(d time.Duration) int64 {
	if d = max(d, 0); d%time.Microsecond != 0 {
		return e.now + d.Microseconds() + 1
	}
	return e.now + d.Microseconds()
}

// look brings the Env up to date with its world, and reports whether the goal is reached.
func (e *Env) look(g goal) bool {
	e.t.Helper()
	var s api.TestState
	e.must(e.world.call("state", g, &s))
	e.log(s.Log...)
	if s.Blocked != "" {
		e.t.Fatalf("workflowtest: %s", e.explainBlock(s.Blocked))
	}
	// New tasks go last, so that no busy workflow starves another.
	places := make(map[string]int, len(e.tasks))
	for i, t := range e.tasks {
		places[t.ID] = i - len(e.tasks)
	}
	slices.SortStableFunc(s.Tasks, func(a, b task) int { return cmp.Compare(places[a.ID], places[b.ID]) })
	e.tasks = s.Tasks
	return s.Reached
}

// next chooses among the steps that are due soonest, unless that is later than until.
func (e *Env) next(until int64) (_ step, found bool) {
	var soonest []step
	offer := func(s step) {
		if s.at = max(s.at, e.now); s.at < until {
			soonest, until = soonest[:0], s.at
		}
		if s.at == until {
			soonest = append(soonest, s)
		}
	}
	// An update may have moved the clock past the end of an Advance.
	until = max(until, e.now)
	for _, in := range e.inputs {
		offer(step{at: in.at, input: in})
	}
	for i := range e.tasks {
		t := &e.tasks[i]
		if a := e.attempts[t.ID]; a != nil {
			offer(step{at: a.dueAt(t), task: t})
		} else {
			offer(step{at: t.DueAt, task: t})
		}
	}
	switch {
	case len(soonest) == 0:
		return step{}, false
	case e.shuffle != nil:
		return soonest[e.shuffle.IntN(len(soonest))], true
	}
	return soonest[0], true
}

func (e *Env) moveClock(to int64) {
	e.t.Helper()
	if to > e.now {
		e.must(e.world.call("clock", api.TestClock{Now: to}, nil))
		e.now = to
	}
}

func (e *Env) take(s step) {
	e.t.Helper()
	e.moveClock(s.at)
	if s.input != nil {
		e.inputs = slices.DeleteFunc(e.inputs, func(in *input) bool { return in == s.input })
		s.input.do()
		return
	}
	t := *s.task
	e.trace(describeTask(t))
	switch a, standIn := e.attempts[t.ID], e.standIns[t.Name]; {
	case a != nil:
		a.resume(t)
	case t.Kind == kindActivity && !t.Cancelled && standIn != nil:
		e.begin(t, standIn)
	case !t.Cancelled && t.Native:
		e.runNative(t)
	case t.Kind == kindActivity && !t.Cancelled && t.Remote:
		e.t.Fatalf("workflowtest: workflow %q calls the remote activity %q, which has no stand-in: give it one with workflowtest.StandIn", t.WorkflowID, t.Name)
	case t.Kind != kindActivity && t.Remote:
		e.t.Fatalf("workflowtest: workflow %q would run on a worker, and a test has none: deploy a module that has its type, with workflowtest.Module", t.WorkflowID)
	default:
		if err := e.world.call("perform", api.TestStep{ID: t.ID}, nil); err != nil {
			e.must(fmt.Errorf("%s: %w", describeTask(t), err))
		}
	}
}

// trace shows the order that a seed has chosen.
func (e *Env) trace(what string) {
	if e.shuffle != nil {
		e.log("-> " + what)
	}
}
