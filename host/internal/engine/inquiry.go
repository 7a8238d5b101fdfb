package engine

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/host/internal/roster"
	"github.com/reprise-engine/reprise/host/internal/storage"
	"github.com/reprise-engine/reprise/plugins/store"
	"github.com/reprise-engine/reprise/wasm/abi"
	"github.com/reprise-engine/reprise/wasm/history"
)

const (
	queryWait      = 30 * time.Second
	validationWait = 10 * time.Second
	// workerWait is how long an inquiry waits for a worker that could take it to register.
	workerWait = 5 * time.Second
	// keepInquiry is how long past its deadline a row is kept, to answer a worker that is late or repeats itself.
	keepInquiry = 30 * time.Second
	// forgetInquiry removes the row, whatever has become of the host that asked.
	forgetInquiry machine.TaskKind = "forget"
)

// inquiry is a query or a validation for a worker. It lives in a task's row and
// never touches its workflow, so the caller and the worker may be on any hosts.
type inquiry struct {
	Name      string          `json:"name"`
	Arguments history.Payload `json:"arguments"`
	// Seen is the last event that the worker is shown.
	Seen     int64    `json:"seen"`
	Deadline int64    `json:"deadline"`
	Verdict  *Verdict `json:"verdict,omitempty"`
}

// Verdict is a worker's answer to an inquiry. Failure is nil if it went well.
type Verdict struct {
	Result  history.Payload `json:"result,omitzero"`
	Failure *abi.Error      `json:"failure,omitempty"`
	Reason  problem.Reason  `json:"reason,omitempty"`
	// Errors maps arguments to what is wrong with them.
	Errors json.RawMessage `json:"errors,omitempty"`
}

func (v *Verdict) refusal() *problem.Error {
	refusal := problem.New(v.Reason, "%s", v.Failure.Message)
	if refusal.Failure = v.Failure; v.Errors != nil {
		return refusal.With("validation_errors", v.Errors)
	}
	return refusal
}

// silences are the reasons for the ways in which an inquiry can go unanswered.
type silences struct {
	capability                                                  string
	noWorker, wrongWorker, incapable, unclaimed, lost, timedOut problem.Reason
}

var silencesOf = map[machine.TaskKind]silences{
	machine.Query: {
		roster.AnswersQueries, problem.NoQueryWorker, problem.WrongQueryWorker, problem.NoQueryWorker,
		problem.QueryNotClaimed, problem.QueryTimedOut, problem.QueryTimedOut,
	},
	machine.Validate: {
		roster.ValidatesUpdates, problem.NoValidator, problem.WrongValidator, problem.ValidationUnsupported,
		problem.ValidationNotClaimed, problem.ValidatorLost, problem.ValidationTimedOut,
	},
}

func (r taskRef) topic() string { return storage.Digest("task", r.namespace, r.RunID, r.ID()) }

// ask stores an inquiry and waits for the verdict. If joins is set, one with the same key may be there already.
func (e *Engine) ask(ctx context.Context, asked task, wait time.Duration, joins bool) (*Verdict, error) {
	answered, stop := e.notices.watch(asked.ref().topic())
	defer stop()
	began := e.now()
	asked.Inquiry.Deadline = began + wait.Microseconds()
	t, err := e.post(ctx, asked, joins)
	for ; err == nil && t != nil; t, err = e.readTask(ctx, asked.ref()) {
		if t.Inquiry.Verdict != nil {
			return t.Inquiry.Verdict, nil
		}
		if silence, err := e.silenceOf(ctx, t, began); err != nil {
			return nil, err
		} else if silence != nil {
			t.Inquiry.Deadline = min(t.Inquiry.Deadline, e.now())
			t.shelve()
			if saved, err := e.save(ctx, t); saved || err != nil {
				return nil, silence.With("retryable", true)
			}
			continue
		}
		select {
		case <-answered:
		case <-e.Clock.At(time.UnixMicro(min(e.now()+sweepEvery.Microseconds(), t.Inquiry.Deadline))):
		case <-e.stopping:
			return nil, errStopping
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
	if err == nil {
		err = problem.New(silencesOf[asked.Kind].timedOut, "no worker answered within %s", wait)
	}
	return nil, err
}

// post stores an inquiry, or returns the one under its key that is still of use.
func (e *Engine) post(ctx context.Context, asked task, joins bool) (*task, error) {
	for {
		if joins {
			earlier, err := e.readTask(ctx, asked.ref())
			if err != nil {
				return nil, err
			}
			if asked.version = store.Absent; earlier != nil {
				if q := earlier.Inquiry; q.Name != asked.Inquiry.Name || !slices.Equal(q.Arguments.Data, asked.Inquiry.Arguments.Data) {
					return nil, problem.New(problem.RequestIDConflict, "the request ID is in use, by an update with other content")
				} else if q.Verdict != nil || q.Deadline > e.now() {
					return earlier, nil
				}
				if asked.version = earlier.version; earlier.Hold != nil {
					asked.Tries = earlier.Hold.Attempt
				}
			}
		}
		asked.queue, asked.DueAt = queueOf(asked.namespace, &asked.Task), e.now()
		janitor := task{namespace: asked.namespace, queue: inputQueue, version: store.Any, Task: machine.Task{
			TaskKey: machine.TaskKey{RunID: asked.RunID, Kind: forgetInquiry, Step: asked.Step, Part: history.Type(asked.Kind)},
			DueAt:   asked.Inquiry.Deadline + keepInquiry.Microseconds(),
		}}
		change, plan := janitor.change(), &taskPlan{engine: e}
		plan.addForWorkers(&change, asked, 0)
		outcome, err := e.Storage.ApplyOne(e.ctx, change)
		if plan.finish(outcome); outcome == store.Applied || err != nil {
			e.counters.commits.Add(1)
			// The copy is out of date if the task was leased at once, which the next read mends.
			return &asked, err
		}
	}
}

// silenceOf returns why it is no use to wait for the verdict, or nil.
func (e *Engine) silenceOf(ctx context.Context, t *task, began int64) (*problem.Error, error) {
	now, reasons, route := e.now(), silencesOf[t.Kind], *t.Route
	switch {
	case now < t.Inquiry.Deadline && (t.Hold != nil || now < began+workerWait.Microseconds()):
		return nil, nil
	case t.Hold != nil && t.Hold.End == holdOrphaned:
		return problem.New(reasons.lost, "worker %q took the task and has gone", t.Hold.Worker), nil
	case t.Hold != nil:
		return problem.New(reasons.timedOut, "worker %q took the task and did not answer in time", t.Hold.Worker), nil
	}
	workers, err := e.roster.Live(ctx, t.namespace, now)
	var ofType, capable bool
	for _, w := range workers {
		if w.Queue != route.Queue || !slices.Contains(w.Workflows, route.Type) {
			continue
		}
		if ofType, capable = true, capable || w.Can(reasons.capability); !w.Can(reasons.capability) || !w.Serves(route) {
			continue
		}
		if now < t.Inquiry.Deadline {
			return nil, nil
		}
		return problem.New(reasons.unclaimed, "no worker on the queue %q took the task in time", route.Queue), nil
	}
	switch {
	case capable:
		return problem.New(reasons.wrongWorker, "no worker on the queue %q has the code of %q that the run started on (build %q, fingerprint %q)",
			route.Queue, route.Type, route.Build, route.Fingerprint), err
	case ofType:
		return problem.New(reasons.incapable, "no worker of %q on the queue %q has the capability %s", route.Type, route.Queue, reasons.capability), err
	default:
		return problem.New(reasons.noWorker, "no worker of %q is on the queue %q", route.Type, route.Queue), err
	}
}

// shelve takes an inquiry out of every queue.
func (t *task) shelve() {
	if t.queue, t.Lease = parkedQueue, 0; t.isHeld() {
		t.Hold.End = holdShelved
	}
}

// Answer takes a worker's verdict on a query or a validation.
func (e *Engine) Answer(ctx context.Context, r Report, verdict Verdict) error {
	for {
		t, err := e.held(ctx, r)
		if err != nil {
			return err
		}
		if settled, err := e.settle(ctx, t, verdict); settled || err != nil {
			return err
		}
	}
}

func (e *Engine) settle(ctx context.Context, t *task, verdict Verdict) (bool, error) {
	answered := *t.Inquiry
	answered.Verdict = &verdict
	t.Inquiry = &answered
	t.shelve()
	saved, err := e.save(ctx, t)
	e.notices.changed(t.ref().topic())
	return saved, err
}

func (e *Engine) forget(ctx context.Context, janitor *task) error {
	asked := machine.TaskKey{RunID: janitor.RunID, Kind: machine.TaskKind(janitor.Part), Step: janitor.Step}
	// The janitor's version guards against a repeat of the request that has put both rows anew.
	self := removal(janitor.TaskKey)
	self.Expect = janitor.version
	_, err := e.Storage.ApplyOne(ctx, store.Change{Namespace: janitor.namespace, Tasks: []store.TaskWrite{self, removal(asked)}})
	return err
}
