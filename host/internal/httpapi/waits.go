package httpapi

import (
	"fmt"
	"maps"
	"slices"

	"github.com/reprise-engine/reprise/host/internal/engine"
	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/wasm/history"
)

// maxWaits bounds the list of what a run waits for.
const maxWaits = 1000

func (c *call) waitingOn(d *engine.Description) (_ []object, err error) {
	var served func(machine.Route) bool
	addRoute := func(wait object, route machine.Route) {
		if served == nil {
			served, err = c.node.Workers.Served(c.Context(), c.Namespace)
		}
		if wait["task_queue"] = optional(route.Queue); !served(route) {
			wait["unpolled"], wait["warning"] = true, unpolledWarning(route)
		}
	}
	waits := workerWaits(d.Open)
	if d.Decision.Open {
		wait := object{"kind": "workflow_task", "name": d.Type, "attempt": d.Decision.Tried + 1, "last_error": optional(d.Decision.LastError)}
		addRoute(wait, d.RouteOf(machine.Decide))
		waits = slices.Insert(waits, 0, wait)
	}
	if d.WakeAt != 0 {
		waits = append(waits, object{"kind": "timer", "fire_at": timestamp(d.WakeAt)})
	}
	steps := []object{}
	for _, activity := range firstOf(d.Open.Activities) {
		wait := object{
			"kind": "activity", "name": activity.Name, "step": activity.Step, "attempt": activity.Attempt,
			"last_error": nil, "next_retry_at": timestamp(activity.RetryAt),
		}
		if activity.LastError != nil {
			wait["last_error"] = activity.LastError.Message
		}
		if activity.Remote {
			addRoute(wait, d.RouteOfActivity(activity))
		}
		steps = append(steps, wait)
	}
	for _, call := range firstOf(d.Open.Calls) {
		wait := object{"kind": "outgoing_signal", "name": call.Name, "step": call.Step, "workflow_id": call.Target}
		if call.IsChild() {
			wait["kind"] = "child"
		}
		steps = append(steps, wait)
	}
	for _, update := range firstOf(d.Open.Updates) {
		waits = append(waits, object{"kind": "update", "name": update.Name})
	}
	for _, stream := range slices.Sorted(maps.Keys(d.Open.Awaited)) {
		waits = append(waits, object{"kind": "message", "name": stream})
	}
	for _, name := range d.Listening {
		waits = append(waits, object{"kind": "signal", "name": name})
	}
	waits = waits[:min(len(waits), maxWaits/2)]
	return append(steps[:min(len(steps), maxWaits-len(waits)):len(steps)], waits...), err
}

func workerWaits(run *machine.Run) []object {
	waits := []object{}
	kinds := map[history.Type]string{history.TimerScheduled: "timer", history.ConditionWaitOpened: "condition", history.SignalWaitOpened: "signal"}
	open := run.OpenTimers()
	for _, number := range slices.Sorted(maps.Keys(open))[:min(len(open), maxWaits)] {
		step := open[number]
		waits = append(waits, object{"kind": kinds[step.Type], "name": step.Name, "step": number, "fire_at": timestamp(step.DueAt)})
	}
	return waits
}

func unpolledWarning(route machine.Route) string {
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
