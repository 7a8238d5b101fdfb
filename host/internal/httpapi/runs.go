package httpapi

import (
	"cmp"
	"net/http"
	"time"

	"github.com/reprise-engine/reprise/host/internal/engine"
	"github.com/reprise-engine/reprise/host/internal/httpcall"
	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/workerapi"
	"github.com/reprise-engine/reprise/plugins/store"
	"github.com/reprise-engine/reprise/sdk/api"
	"github.com/reprise-engine/reprise/wasm/abi"
	"github.com/reprise-engine/reprise/wasm/history"
)

func runRef(c *call, runID string) api.RunRef {
	return api.RunRef{WorkflowID: c.WorkflowID, RunID: runID}
}

// runView shows a run. d is nil if it is not known.
func runView(c *call, run *machine.Summary, d *machine.Decision) api.Run {
	view := api.Run{
		WorkflowID: run.WorkflowID, RunID: run.RunID, RunNumber: run.Number, Type: run.Type,
		Status: string(run.Status), StatusBucket: string(run.Status.Bucket()), IsTerminal: !run.Status.Open(),
		Module: run.Module, Queue: run.Queue, BusinessKey: run.BusinessKey, SearchAttributes: run.SearchAttributes,
		StartedAt: httpcall.Time(run.StartedAt), ClosedAt: new(httpcall.Time(run.ClosedAt)),
	}
	if run.IsDamaged() {
		view.Damage = run.Blocked.Reason
	}
	if run.OnWorker() && c.SpeaksProtocol() {
		view.Status = workerapi.ProtocolStatus(run.Status, d)
	}
	return view
}

func listedRuns(c *call, runs []machine.Summary) []api.ListedRun {
	listed := make([]api.ListedRun, len(runs))
	for i := range runs {
		listed[i] = api.ListedRun{Run: runView(c, &runs[i], nil), Build: runs[i].Build}
	}
	return listed
}

func blockedView(b *history.Blocked) *api.Blocked {
	if b == nil {
		return nil
	}
	return &api.Blocked{Kind: b.Kind, Reason: b.Reason, Stack: b.Stack}
}

// resultView shows how the run ended, or why it is blocked.
func resultView(c *call, r *engine.Result) api.Result {
	view := api.Result{RunRef: runRef(c, r.RunID), Status: string(r.Status), Blocked: blockedView(r.Blocked)}
	switch {
	case r.Blocked != nil || r.Last == nil || r.ContinuedTo != "":
	case r.Status == machine.Completed:
		view.Output, view.OutputEnvelope = c.Show(r.Last.Payload)
	case r.Last.Error != nil:
		view.Failure = r.Last.Error
	default:
		view.Failure = &abi.Error{Type: string(r.Status), Message: r.Last.Reason}
	}
	return view
}

func result(c *call) (*api.ResultReply, error) {
	wait, err := c.Wait()
	if err != nil {
		return nil, err
	}
	r, err := c.Engine.Result(c.Context(), c.Address, c.RunID, wait)
	if r.Status == machine.Running {
		c.Status = http.StatusAccepted
	}
	return &api.ResultReply{Result: resultView(c, &r), IsTerminal: !r.Status.Open()}, err
}

func describe(c *call) (*api.RunDescription, error) {
	d, err := c.Engine.Describe(c.Context(), c.Address, c.RunID)
	if err != nil {
		return nil, err
	}
	waits, err := waitingOn(c, &d)
	open, outcome := d.Status.Open(), resultView(c, &d.Result)
	view := &api.RunDescription{
		Description: api.Description{
			Run: runView(c, &d.Summary, &d.Decision), Namespace: c.Namespace, RunCount: d.RunCount,
			IsCurrentRun:       d.Current,
			ContinuedFromRunID: d.ContinuedFrom, ContinuedToRunID: d.ContinuedTo, Memo: d.Memo,
			CancelRequested: d.Open.CancelReason != nil, OpenSteps: d.Open.OpenSteps(),
			Output: outcome.Output, Blocked: outcome.Blocked, UnreadSignals: d.Backlog.Unread,
			Warnings: d.Backlog.Warnings,
			SkippedSignals: each(d.Backlog.Skipped, func(s abi.SkippedSignals) api.SkippedSignals {
				return api.SkippedSignals(s)
			}),
		},
		Build: d.Build, PayloadCodec: c.PayloadCodec(), OutputEnvelope: outcome.OutputEnvelope,
		Failure:   outcome.Failure,
		WaitingOn: waits, LastProgressAt: httpcall.Time(max(d.Open.Clock, d.ClosedAt)),
		Actions: api.Actions{
			Query: !d.OnWorker() || open || d.Status == machine.Completed, Update: d.Status == machine.Running,
			Signal: open, Cancel: open, Terminate: open, Repair: open && d.OnWorker(),
		},
	}
	view.Input, view.InputEnvelope = c.Show(d.Input)
	view.RunTimeout, view.RunDeadline = deadline(d.StartedAt, d.RunTimeoutMS)
	view.ExecutionTimeout, view.ExecutionDeadline = deadline(d.ExecutionStartedAt, d.ExecutionTimeoutMS)
	if len(waits) > 0 {
		view.WaitKind, view.WaitReason = waits[0].Kind, waits[0].Name
	}
	if d.ContinuedTo != "" {
		view.ClosedReason = "continued"
	} else if !open {
		view.ClosedReason = string(d.Status)
	}
	if d.Parent != nil {
		view.ParentWorkflowID = d.Parent.WorkflowID
	}
	return view, err
}

func deleteRuns(c *call) (*api.DeletedRuns, error) {
	count, err := c.Node.Retention.Delete(c.Context(), c.Address, c.RunID)
	return &api.DeletedRuns{WorkflowID: c.WorkflowID, Count: count}, err
}

func deadline(since, timeoutMS int64) (timeout float64, at time.Time) {
	if timeoutMS <= 0 {
		return 0, time.Time{}
	}
	return seconds(timeoutMS), httpcall.Time(since + timeoutMS*1000)
}

func listRuns(c *call) (*api.WorkflowRuns, error) {
	after, err := pagePosition(c)
	size, sizeErr := c.Number("page_size", store.DefaultLimit, 1, store.DefaultLimit)
	if err = cmp.Or(err, sizeErr); err != nil {
		return nil, err
	}
	query := store.RunQuery{
		Namespace: c.Namespace, WorkflowID: c.WorkflowID, AfterID: after, OldestFirst: true, Limit: size,
	}
	runs, more, err := c.Engine.Store.ListRuns(c.Context(), query)
	if err != nil {
		return nil, err
	}
	if len(runs) == 0 && after == "" {
		return nil, machine.NotFound(c.WorkflowID)
	}
	list := &api.WorkflowRuns{WorkflowID: c.WorkflowID, Runs: listedRuns(c, runs), Count: len(runs)}
	for i := range runs {
		list.Runs[i].IsCurrentRun = new(!more && i == len(runs)-1)
	}
	if more {
		list.Next = httpcall.PageToken(runs[len(runs)-1].RunID)
	}
	return list, nil
}
