package simulation

import (
	"flag"
	"os"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"
)

// bug is planted by edits, in which BUG stands for whether it is the one that is switched on.
type bug struct {
	name  string
	edits []edit
}

const engineAt = "../engine/"

var bugs = []bug{
	{"no version guard", []edit{
		{engineAt + "commit.go", "Expect:   t.actor.version,", "Expect: either(BUG, store.Any, t.actor.version),"},
	}},
	{"no fence", []edit{
		{engineAt + "claim.go", "change.Fence = fence", "change.Fence = either(BUG, nil, fence)"},
		{engineAt + "plan.go", "p.handed = t", "p.handed, change.Fence = t, either(BUG, nil, change.Fence)"},
	}},
	{"a repeated poll claims again", []edit{
		{engineAt + "claim.go", "fence.PollKey = p.request.Key", `fence.PollKey = either(BUG, "", p.request.Key)`},
	}},
	{"a reply before the commit", []edit{
		{engineAt + "actor.go", "outcome, err := t.commit(batch[:taken])", `
			if r := batch[0]; BUG && taken == 1 && r.needsGuest && t.Bytes() > 0 {
				r.done <- r.err
				batch[0] = &request{apply: r.apply, needsGuest: true, ctx: ctx, done: make(chan error, 1)}
			}
			outcome, err := t.commit(batch[:taken])`},
	}},
	{"an activity before the commit", []edit{
		{engineAt + "plan.go", "plan.leased = append(plan.leased, t)", "if BUG { e.startTask(t) } else { plan.leased = append(plan.leased, t) }"},
	}},
	{"a log line before the commit", []edit{
		{engineAt + "commit.go", "begun := time.Now()", `
			for _, line := range either(BUG, t.log.Take, func() []string { return nil })() {
				e.Logger.Info(line, "namespace", t.Namespace, "workflow_id", t.ID)
			}
			begun := time.Now()`},
	}},
	{"a send repeated in replay", []edit{
		{engineAt + "actor.go", "contended  bool", "contended bool; replayedSends []history.Event"},
		{engineAt + "load.go", "run.Apply(&events[i])", `
			if run.Apply(&events[i]); BUG && a.guest != nil && events[i].Type == history.MessageSent {
				a.replayedSends = append(a.replayedSends, events[i])
			}`},
		{engineAt + "turn.go", "// A read that finds the run broken", `
			for _, sent := range a.replayedSends {
				t.Issue(machine.Call{StepRef: history.StepRef{WorkflowID: t.ID, RunID: sent.RunID, Step: sent.Step}, Target: sent.Target}, sent)
			}
			a.replayedSends = nil //`},
	}},
	{"a request ID is not stored", []edit{
		{engineAt + "receipts.go", "if err != nil || o.requestID == \"\" {", "if err != nil || o.requestID == \"\" || BUG {"},
	}},
	{"a query answered from a stale cache", []edit{
		{engineAt + "earlyread.go", "return r == nil || r.used == 0", "return BUG || r == nil || r.used == 0"},
	}},
	{"a validator changes the run", []edit{
		{engineAt + "update.go", "defer copied.Close()", `
			if BUG {
				_, _ = t.actor.guest.Inspect(t.ctx, abi.Event{Kind: abi.KindValidate, Name: name, Body: list}, t.readInbox)
			}
			defer copied.Close()`},
	}},
	{"a delivery removed apart from its target's change", []edit{
		{engineAt + "deliveries.go", "t.RemoveTask(delivery.TaskKey)", `
			if t.RemoveTask(delivery.TaskKey); BUG {
				_, _ = t.actor.engine.Storage.ApplyOne(t.ctx, store.Change{Namespace: t.Namespace, Tasks: []store.TaskWrite{removal(delivery.TaskKey)}})
			}`},
	}},
	{"a lease that has run out is never taken over", []edit{
		{engineAt + "sweep.go", "if e.leases.owns(&t) {", "if e.leases.owns(&t) || (BUG && t.Lease != 0) {"},
	}},
	{"a timer fires early", []edit{
		{"../machine/timer.go", "t.WakeAt > t.now", "t.WakeAt > t.now+either[int64](BUG, 100_000, 0)"},
	}},
	{"an activity's slot given out with no guard", []edit{
		{engineAt + "gates.go", "free[i].version, nil)", "either(BUG, store.Any, free[i].version), nil)"},
	}},
	{"old code kept after another host's upgrade", []edit{
		{engineAt + "load.go", "a.state.Upgrades == w.Upgrades", "(BUG || a.state.Upgrades == w.Upgrades)"},
	}},
}

const bugVariable = "REPRISE_SIMULATION_BUG"

// plantedProgram has all the bugs, each behind a switch, since a build takes longer than finding them does.
func plantedProgram() (string, error) {
	var edits []edit
	for _, b := range bugs {
		for _, e := range b.edits {
			e.new = regexp.MustCompile(`\bBUG\b`).ReplaceAllLiteralString(e.new, `(plantedBug == "`+b.name+`")`)
			edits = append(edits, e)
		}
	}
	const switches = `
		import "os"
		var plantedBug = os.Getenv("` + bugVariable + `")
		func either[T any](planted bool, wrong, right T) T {
			if planted { return wrong }
			return right
		}`
	return buildProgram("planted", edits, map[string]string{
		engineAt + "planted.go": "package engine" + switches, "../machine/planted.go": "package machine" + switches,
	})
}

// mostSeeds is for the rarest bug, which shows in about one seed of 150. Most show in the first ten.
const mostSeeds = 2000

var plant = flag.Bool("plant", false, "build the planted bugs and look for them, and not only check that each has its place")

func TestPlantedBugsAreFound(t *testing.T) {
	for _, b := range bugs {
		for _, e := range b.edits {
			source, err := os.ReadFile(e.file)
			if must(t, err); strings.Count(string(source), e.old) != 1 {
				t.Errorf("%q needs %q to be in %s once", b.name, e.old, e.file)
			}
		}
	}
	if !*plant || t.Failed() {
		return
	}
	program := prepare(t, plantedProgram)
	failure := regexp.MustCompile(`after \S+s: .*`)
	var found sync.Map
	t.Run("on", func(t *testing.T) {
		for _, b := range bugs {
			t.Run(b.name, func(t *testing.T) {
				t.Parallel()
				o := runSeeds(t, program, *firstSeed, mostSeeds, bugVariable+"="+b.name)
				if !failure.MatchString(o.output) {
					t.Fatalf("no check has failed, up to seed %s:\n%s", o.lastSeed(), o.complaint())
				}
				t.Logf("seed %s, %.200s", o.lastSeed(), failure.FindString(o.output))
				found.Store(o.lastSeed(), true)
			})
		}
	})
	// It was the bug only if the same seed passes without it.
	for text := range found.Range {
		seed, _ := strconv.ParseUint(text.(string), 10, 64) // It is digits.
		if o := runSeeds(t, program, seed, 1); o.failed {
			t.Errorf("with no bug switched on, seed %d fails:\n%s", seed, o.complaint())
		}
	}
}
