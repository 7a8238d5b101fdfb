package httpapi

import (
	"fmt"
	"maps"
	"slices"

	"github.com/reprise-engine/reprise/host/internal/engine"
	"github.com/reprise-engine/reprise/host/internal/httpcall"
	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/tasks"
	"github.com/reprise-engine/reprise/sdk/api"
	"github.com/reprise-engine/reprise/wasm/history"
)

// maxWaits bounds the list of what a run waits for.
const maxWaits = 1000

func waitingOn(c *call, d *engine.Description) ([]api.ListedWait, error) {
	natives, err := c.Engine.Catalog.NativeActivities(c.Context(), c.Namespace, d.Deployment)
	if err != nil {
		return nil, err
	}
	attempts, err := c.Node.Tasks.Attempts(c.Context(), c.Namespace, d.RunID, min(len(d.Open.Activities), maxWaits))
	if err != nil {
		return nil, err
	}
	var served func(machine.Route) bool
	addRoute := func(wait *api.ListedWait, route machine.Route) {
		if served == nil {
			served, err = c.Node.Workers.Served(c.Context(), c.Namespace)
		}
		wait.Queue = &route.Queue
		if !served(route) {
			wait.Unpolled, wait.Warning = true, unpolledWarning(route)
		}
	}
	waits := workerWaits(d.Open)
	if d.Decision.Open {
		wait := waitFor("workflow_task", d.Type, 0)
		wait.Attempt, wait.LastError = d.Decision.Tried+1, new(*string)
		if d.Decision.LastError != "" {
			*wait.LastError = &d.Decision.LastError
		}
		addRoute(&wait, d.RouteOf(machine.Decide))
		waits = slices.Insert(waits, 0, wait)
	}
	if d.WakeAt != 0 {
		waits = append(waits, api.ListedWait{Wait: api.Wait{Kind: "timer", FireAt: new(httpcall.Time(d.WakeAt))}})
	}
	var steps []api.ListedWait
	for _, activity := range firstOf(d.Open.Activities) {
		wait := waitFor("activity", activity.Name, activity.Step)
		wait.Attempt, wait.LastError, wait.NextRetryAt =
			activity.Attempt, new(*string), new(httpcall.Time(activity.RetryAt))
		if activity.LastError != nil {
			*wait.LastError = &activity.LastError.Message
		}
		route := d.RouteOfActivity(activity, natives)
		if t := attempts[activity.Step]; t != nil && t.Attempt.Number == activity.Attempt {
			// An attempt that was under way at an upgrade is not where the new code would send it.
			route = t.Route
			delay := tasks.DelayOf(t, c.Now())
			wait.Losses, wait.Delay = t.Attempt.Losses, string(delay)
			if delay == tasks.BackingOff {
				wait.NextRetryAt = new(httpcall.Time(t.DueAt))
			}
		}
		if route != nil {
			addRoute(&wait, *route)
		}
		steps = append(steps, wait)
	}
	for _, call := range firstOf(d.Open.Calls) {
		wait := waitFor("outgoing_signal", call.Name, call.Step)
		wait.WorkflowID = call.Target
		if call.IsChild() {
			wait.Kind = "child"
		}
		steps = append(steps, wait)
	}
	for _, update := range firstOf(d.Open.Updates) {
		waits = append(waits, waitFor("update", update.Name, 0))
	}
	for _, stream := range slices.Sorted(maps.Keys(d.Open.Awaited)) {
		waits = append(waits, waitFor("message", stream, 0))
	}
	for _, name := range d.Listening {
		waits = append(waits, waitFor("signal", name, 0))
	}
	waits = waits[:min(len(waits), maxWaits/2)]
	return slices.Concat(steps[:min(len(steps), maxWaits-len(waits))], waits), err
}

func waitFor(kind, name string, step int64) api.ListedWait {
	return api.ListedWait{Wait: api.Wait{Kind: kind, Step: step}, Name: &name}
}

func workerWaits(run *machine.Run) (waits []api.ListedWait) {
	kinds := map[history.Type]string{
		history.TimerScheduled: "timer", history.ConditionWaitOpened: "condition", history.SignalWaitOpened: "signal",
	}
	open := run.OpenTimers()
	for _, step := range slices.Sorted(maps.Keys(open))[:min(len(open), maxWaits)] {
		wait := waitFor(kinds[open[step].Type], open[step].Name, step)
		wait.FireAt = new(httpcall.Time(open[step].DueAt))
		waits = append(waits, wait)
	}
	return waits
}

func unpolledWarning(route machine.Route) string {
	if route.NativeTo != "" {
		return fmt.Sprintf("no worker serves the native activity %q: start its project's, as `reprise worker DIR` does", route.Type)
	}
	warning := fmt.Sprintf("no worker of %q polls the queue %q", route.Type, route.Queue)
	if route.Queue == "" {
		warning = fmt.Sprintf("no worker of %q polls any queue", route.Type)
	}
	if route.Build != "" {
		warning += fmt.Sprintf(" with the build %q", route.Build)
	}
	return warning
}

func firstOf[V any](byStep map[int64]V) []V {
	return machine.InOrder(byStep)[:min(len(byStep), maxWaits)]
}
