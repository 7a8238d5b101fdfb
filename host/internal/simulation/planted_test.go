package simulation

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/planted"
	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/plugins/store"
)

// These bugs are planted from outside, in what passes between a host and its store.
const (
	noVersionGuard  planted.Bug = "no version guard"
	noFence         planted.Bug = "no fence"
	pollClaimsAgain planted.Bug = "a repeated poll claims again"
	noReceipt       planted.Bug = "a request ID is not stored"
	deliveryApart   planted.Bug = "a delivery removed apart from its target's change"
	noTakeOver      planted.Bug = "a lease that has run out is never taken over"
	noSlotGuard     planted.Bug = "an activity's slot given out with no guard"
)

var bugs = []planted.Bug{
	noVersionGuard, noFence, pollClaimsAgain, noReceipt, deliveryApart, noTakeOver, noSlotGuard,
	planted.ReplyBeforeCommit, planted.ActivityBeforeCommit, planted.LogBeforeCommit, planted.SendRepeatedInReplay,
	planted.StaleQuery, planted.ValidatorChangesRun, planted.EarlyTimer, planted.OldCodeKept, planted.EffectAhead,
}

const bugVariable = "REPRISE_PLANTED_BUG"

// withBug returns the change as a host with the bug would have sent it.
func (l storeLink) withBug(c store.Change) store.Change {
	switch {
	case planted.On(noVersionGuard) && c.Workflow != nil:
		c.Workflow = &store.WorkflowWrite{Workflow: c.Workflow.Workflow, Expect: store.Any, Delete: c.Workflow.Delete}
	case planted.On(noFence):
		c.Fence = nil
	case planted.On(pollClaimsAgain) && c.Fence != nil:
		c.Fence = &store.Fence{Worker: c.Fence.Worker, Incarnation: c.Fence.Incarnation, Now: c.Fence.Now}
	case planted.On(noReceipt):
		c.Records = slices.DeleteFunc(slices.Clone(c.Records), func(w store.RecordWrite) bool { return w.Kind == rows.KindReceipt })
	case planted.On(noSlotGuard) && len(c.Records) == 1 && c.Records[0].Kind == rows.KindSlot:
		c.Records = []store.RecordWrite{{Record: c.Records[0].Record, Expect: store.Any}}
	case planted.On(deliveryApart):
		isOther := func(t store.TaskWrite) bool { return !t.Delete || !strings.HasPrefix(t.ID, string(machine.Deliver)) }
		apart := store.Change{ID: rows.NewID(), Namespace: c.Namespace, Tasks: slices.DeleteFunc(slices.Clone(c.Tasks), isOther)}
		_, _ = l.world.store.Commit(l.world.ctx, []store.Change{apart}) // It never fails.
	}
	return c
}

// tasksWithBug returns the tasks of a query as a host with the bug would use them.
func tasksWithBug(q store.TaskQuery, tasks []store.Task) []store.Task {
	if !planted.On(noTakeOver) || len(q.Queues) == 0 {
		return tasks
	}
	return slices.DeleteFunc(tasks, func(row store.Task) bool {
		t, _ := rows.DecodeTask(row) // The hosts wrote it.
		return t.Lease != 0
	})
}

// mostSeeds is for the rarest bug, which shows in about one seed of 150. Most show in the first ten.
const mostSeeds = 2000

func TestPlantedBugsAreFound(t *testing.T) {
	program := prepare(t)
	failure := regexp.MustCompile(`after \S+s: .*`)
	var found sync.Map
	t.Run("on", func(t *testing.T) {
		for _, b := range bugs {
			t.Run(string(b), func(t *testing.T) {
				t.Parallel()
				o := runSeeds(t, program, *firstSeed, mostSeeds, bugVariable+"="+string(b))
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
