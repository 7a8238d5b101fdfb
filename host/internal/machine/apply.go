package machine

import "github.com/reprise-engine/reprise/wasm/history"

var statusAfter = map[history.Type]Status{
	history.WorkflowCompleted: Completed, history.WorkflowContinuedAsNew: Completed,
	history.WorkflowFailed: Failed, history.WorkflowTimedOut: Failed,
	history.WorkflowCancelled: Cancelled, history.WorkflowTerminated: Terminated,
}

// Apply adds the next event of the history to the run. New events pass through
// it as stored ones do, so a run that is loaded equals one that never left.
func (r *Run) Apply(e *history.Event) {
	r.Seq, r.Clock = e.Seq, e.Time
	r.Bytes += e.Size()
	if r.Status != "" && r.OnWorker() {
		r.applyOnWorker(e)
	}
	switch e.Type {
	case history.WorkflowStarted:
		r.applyStart(e)
	case history.SignalReceived:
		if r.Status == Blocked && !r.OnWorker() {
			r.WaitingSignals++
		}
	case history.CancelRequested:
		r.CancelReason = new(e.Reason)
	case history.ActivityScheduled:
		set(&r.Activities, e.Step, newActivity(e))
	case history.ActivityRetryScheduled:
		r.updateActivity(e.Step, func(a *Activity) { a.Attempt, a.LastError, a.RetryAt = e.Attempt+1, e.Error, e.DueAt })
	case history.StepCancelRequested:
		r.updateActivity(e.Step, func(a *Activity) { a.CancelRequested = true })
	case history.ChildWorkflowScheduled, history.SignalSent:
		set(&r.Calls, e.Step, newCall(r.WorkflowID, e))
	case history.UpdateAccepted:
		update := Update{ID: e.ID, Name: e.Name}
		if r.OnWorker() {
			update.Arguments = e.Payload
		}
		set(&r.Updates, e.Seq, update)
	case history.UpdateCompleted:
		delete(r.Updates, e.Update)
	case history.SearchAttributesUpserted:
		r.SearchAttributes = mergeAttributes(r.SearchAttributes, e.Payload.Data)
	case history.MessageArrived:
		delete(r.Awaited, e.Name)
	case history.WorkflowBlocked:
		r.Status, r.Blocked = Blocked, e.Blocked
	case history.WorkflowUpgraded:
		r.Module, r.Deployment = e.Upgrade.Module, e.Upgrade.Deployment
		r.Status, r.Blocked, r.WaitingSignals = Running, nil, 0
	default:
		r.applyByRole(e)
	}
}

func (r *Run) applyByRole(e *history.Event) {
	switch {
	case e.Type.CompletesStep() || e.Type.FailsStep():
		delete(r.Activities, e.Step)
		delete(r.Calls, e.Step)
	case e.Type.ReadsInbox():
		if _, awaited := r.Awaited[e.Name]; e.Count == 0 && !awaited {
			set(&r.Awaited, e.Name, e.Time)
		}
	case e.Type.Closes():
		r.Status, r.ClosedAt, r.CloseSeq, r.ContinuedTo, r.Blocked = statusAfter[e.Type], e.Time, e.Seq, e.TargetRun, nil
		r.Activities, r.Calls, r.Updates, r.Awaited = nil, nil, nil, nil
	}
}

func (r *Run) applyStart(e *history.Event) {
	startSeq := e.Seq
	if e.IsRedrive() {
		startSeq = r.StartSeq
		for step := range r.Activities {
			r.updateActivity(step, func(a *Activity) { a.beginAttempts(e.Time) })
		}
	}
	r.Summary = Summary{
		RunID: e.RunID, WorkflowID: e.Start.WorkflowID, Type: e.Name, Status: Running, Module: e.Start.Module,
		Number: e.Start.Number, Deployment: e.Start.Deployment, Queue: e.Queue, Request: e.Start.Request,
		StartedAt: e.Time, StartSeq: startSeq, Pin: e.Start.Pin, Labels: e.Start.Labels, Lineage: e.Start.Lineage,
	}
	r.Contract = e.Start.Contract
}

func newActivity(e *history.Event) Activity {
	activity := Activity{
		Step: e.Step, Name: e.Name, Remote: e.Remote, Queue: e.Queue, Policy: withDefaults(e.Policy), Retry: e.Retry,
		Scheduled: EventRef{RunID: e.RunID, Seq: e.Seq}, KiB: int64(len(e.Payload.Data) >> 10),
	}
	activity.beginAttempts(e.Time)
	return activity
}

func (a *Activity) beginAttempts(now int64) {
	a.BegunAt = now
	a.Attempt, a.LastError, a.RetryAt = 1, nil, 0
	if total := a.Policy.TotalTimeoutMS; total > 0 {
		a.Deadline = after(now, total)
	}
}

func (r *Run) updateActivity(step int64, update func(*Activity)) {
	if activity, open := r.Activities[step]; open {
		update(&activity)
		r.Activities[step] = activity
	}
}
