package machine

import "github.com/reprise-engine/reprise/wasm/history"

// Apply adds the next event of the history to the run. New events pass through
// it as stored ones do, so a run that is loaded equals one that never left.
func (r *Run) Apply(e *history.Event) {
	r.Seq, r.Clock = e.Seq, e.Time
	r.Bytes += e.Size()
	switch e.Type {
	case history.WorkflowStarted:
		r.applyStart(e)
	case history.SignalReceived:
		if r.Status == Blocked {
			r.WaitingSignals++
		}
	case history.ActivityScheduled:
		r.applyScheduled(e)
	case history.ActivityRetryScheduled:
		r.updateActivity(e.Step, func(a *Activity) { a.Attempt, a.LastError, a.RetryAt = e.Attempt+1, e.Error, e.DueAt })
	case history.StepCancelRequested:
		r.updateActivity(e.Step, func(a *Activity) { a.CancelRequested = true })
	case history.ActivityCompleted, history.ActivityFailed, history.ActivityTimedOut, history.ActivityCancelled:
		delete(r.Activities, e.Step)
	case history.WorkflowBlocked:
		r.Status, r.Blocked = Blocked, e.Blocked
	case history.WorkflowCompleted:
		r.applyClose(e, Completed)
	case history.WorkflowFailed:
		r.applyClose(e, Failed)
	case history.WorkflowTerminated:
		r.applyClose(e, Terminated)
	}
}

func (r *Run) applyStart(e *history.Event) {
	r.Summary = Summary{
		RunID: e.RunID, WorkflowID: e.Start.WorkflowID, Type: e.Name, Status: Running, Module: e.Start.Module,
		Number: e.Start.Number, Deployment: e.Start.Deployment, Queue: e.Queue, Request: e.Start.Request,
		StartedAt: e.Time, StartSeq: e.Seq, Labels: e.Start.Labels,
	}
}

func (r *Run) applyScheduled(e *history.Event) {
	activity := Activity{
		Step: e.Step, Name: e.Name, Remote: e.Remote, Queue: e.Queue, Policy: withDefaults(e.Policy),
		Scheduled: EventRef{RunID: e.RunID, Seq: e.Seq}, Attempt: 1,
	}
	if total := activity.Policy.TotalTimeoutMS; total > 0 {
		activity.Deadline = after(e.Time, total)
	}
	if r.Activities == nil {
		r.Activities = map[int64]Activity{}
	}
	r.Activities[e.Step] = activity
}

func (r *Run) updateActivity(step int64, update func(*Activity)) {
	if activity, open := r.Activities[step]; open {
		update(&activity)
		r.Activities[step] = activity
	}
}

func (r *Run) applyClose(e *history.Event, status Status) {
	r.Status, r.ClosedAt, r.CloseSeq, r.Blocked = status, e.Time, e.Seq, nil
	r.Activities = nil
}
