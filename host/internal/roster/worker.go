// Package roster keeps the registrations of external workers, and says which tasks each may take.
package roster

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/wasm/history"
)

const (
	// HeartbeatEvery is how often a worker is asked to show that it is alive.
	HeartbeatEvery = 10 * time.Second
	// StaleAfter is how long a worker may be silent before it counts as gone.
	StaleAfter = time.Minute
)

// The capabilities that the host looks for in a registration.
const (
	AnswersQueries   = "query_tasks"
	ValidatesUpdates = "update_validation_tasks"
)

// Worker is one registration.
type Worker struct {
	ID string `json:"-"`
	// Incarnation tells the registration from others under the same ID.
	Incarnation int64 `json:"-"`

	Queue        string   `json:"queue"`
	Runtime      string   `json:"runtime"`
	SDKVersion   string   `json:"sdk_version,omitempty"`
	Build        string   `json:"build,omitempty"`
	Workflows    []string `json:"workflows,omitempty"`
	Activities   []string `json:"activities,omitempty"`
	Capabilities []string `json:"capabilities,omitempty"`
	// NativeTo lists the workflow types of the project whose native activities the worker has.
	NativeTo []string `json:"native_to,omitempty"`
	// Fingerprints and Contracts go by workflow type.
	Fingerprints map[string]string            `json:"fingerprints,omitempty"`
	Contracts    map[string]*history.Contract `json:"contracts,omitempty"`

	MaxWorkflowTasks int64 `json:"max_workflow_tasks,omitempty"`
	MaxActivityTasks int64 `json:"max_activity_tasks,omitempty"`
	RegisteredAt     int64 `json:"registered_at"`
	SeenAt           int64 `json:"seen_at"`
}

// Token is the incarnation as a worker is shown it.
func (w *Worker) Token() string { return fmt.Sprintf("%032x", w.Incarnation) }

// IsPHP reports whether the worker is that of Durable Workflow's PHP SDK.
func (w *Worker) IsPHP() bool { return w.Runtime == "php" }

// IsSilentAtWork reports whether the worker sends no heartbeats of its own while
// it runs an activity. PHP's has one thread, so going stale then is no sign of death.
func (w *Worker) IsSilentAtWork() bool { return w.IsPHP() }

// LiveAt reports whether the worker has been heard from lately.
func (w *Worker) LiveAt(now int64) bool { return now-w.SeenAt <= StaleAfter.Microseconds() }

// Can reports whether the worker has a capability.
func (w *Worker) Can(capability string) bool { return slices.Contains(w.Capabilities, capability) }

// Routes lists all those of one kind whose tasks the worker may take.
func (w *Worker) Routes(kind machine.TaskKind) (routes []machine.Route) {
	types := w.Workflows
	if kind == machine.RunActivity {
		types = w.Activities
	}
	for _, name := range types {
		routes = append(routes, w.routesOf(kind, name)...)
	}
	return routes
}

func (w *Worker) routesOf(kind machine.TaskKind, name string) (routes []machine.Route) {
	fingerprints, updates := []string{""}, []string{""}
	switch kind {
	case machine.RunActivity:
		routes = append(routes, machine.Route{Kind: kind, Type: name})
		for _, workflowType := range w.NativeTo {
			routes = append(routes, machine.NativeRoute(workflowType, name))
		}
	case machine.Validate:
		if updates = nil; w.Contracts[name] != nil && w.Can(ValidatesUpdates) {
			updates = w.Contracts[name].Validators
		}
		fallthrough
	case machine.Query:
		fingerprints = noneOr(w.Fingerprints[name])
	}
	for _, build := range noneOr(w.Build) {
		for _, fingerprint := range fingerprints {
			for _, update := range updates {
				pin := history.Pin{Build: build, Fingerprint: fingerprint}
				routes = append(routes, machine.Route{Kind: kind, Queue: w.Queue, Type: name, Update: update, Pin: pin})
			}
		}
	}
	return routes
}

// noneOr lists the pins that a worker meets: the one that asks for nothing, and its own.
func noneOr(own string) []string { return slices.Compact([]string{"", own}) }

// Serves reports whether the worker may take the tasks of a route.
func (w *Worker) Serves(route machine.Route) bool {
	types := w.Workflows
	if route.Kind == machine.RunActivity {
		types = w.Activities
	}
	return slices.Contains(types, route.Type) && slices.Contains(w.routesOf(route.Kind, route.Type), route)
}

// changedDefinition returns a workflow type of which the two have different code, or "".
func (w *Worker) changedDefinition(next *Worker) string {
	for _, name := range slices.Sorted(maps.Keys(next.Fingerprints)) {
		if was := w.Fingerprints[name]; was != "" && was != next.Fingerprints[name] {
			return name
		}
	}
	return ""
}
