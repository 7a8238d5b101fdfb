package rows

import (
	"strconv"

	"github.com/reprise-engine/reprise/host/internal/machine"
)

// The queues that hosts serve. Each has slots of its own, so that busy
// activities delay no timer, and one run's fan-out no other run's activity.
const (
	ActivityQueue = "activities"
	FanOutQueue   = "fan-outs"
	InputQueue    = "inputs"
)

// ParkedQueue is served by nobody. It has the deliveries that a later one of
// their lane will take along, and the remote calls that are over.
const ParkedQueue = "parked"

// WorkerQueuePrefix begins the name of each queue that workers poll.
const WorkerQueuePrefix = "worker/"

// WorkerQueue names the queue of a route.
func WorkerQueue(namespace string, r machine.Route) string {
	if r.NativeTo != "" {
		return WorkerQueuePrefix + Digest(namespace, r.NativeTo, r.Type)
	}
	return WorkerQueuePrefix + Digest(namespace, string(r.Kind), r.Queue, r.Type, r.Update, r.Build, r.Fingerprint)
}

// LimitQueue names the queue in which attempts wait under an activity's limit, and the lane of those that have a slot.
func LimitQueue(namespace, activity string) string { return "gate/" + Digest(namespace, activity) }

// LimitQueue is that of the task's activity.
func (t *Task) LimitQueue() string { return LimitQueue(t.Namespace, t.Attempt.Name) }

// HomeQueue is where the task waits for a host or a worker to take it.
func (t *Task) HomeQueue() string {
	switch {
	case t.Route != nil:
		return WorkerQueue(t.Namespace, *t.Route)
	case t.Kind != machine.RunActivity:
		return InputQueue
	case t.Attempt.FanOut:
		return FanOutQueue
	default:
		return ActivityQueue
	}
}

// Lane names the ordered lane of a delivery.
func Lane(t *machine.Task) string {
	return Digest(t.Delivery.From, t.WorkflowID, strconv.FormatBool(t.Delivery.NeedsRoom()))
}
