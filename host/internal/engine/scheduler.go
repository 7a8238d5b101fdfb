package engine

import (
	"context"
	"errors"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/host/internal/schedule"
	"github.com/reprise-engine/reprise/plugins/store"
)

const (
	schedulesAtOnce = 8
	// scheduleSteps bounds what one schedule that is catching up does before the others have a turn.
	scheduleSteps = 64
)

// sweepSchedules advances those that are due. Every host does: a schedule's
// record is guarded by its version, and each start that it has decided on acts once.
func (e *Engine) sweepSchedules(ctx context.Context) {
	for {
		now := e.now()
		next := now + sweepEvery.Microseconds()
		records, err := e.Storage.Records(ctx, store.RecordQuery{Kind: kindSchedule, DueBy: next, OmitData: true})
		var advancing errgroup.Group
		advancing.SetLimit(schedulesAtOnce)
		for _, record := range records {
			if problem.IsRefusal(e.Catalog.RequireNamespace(ctx, record.Namespace)) {
				continue // It is being deleted.
			}
			if next = min(next, record.DueAt); record.DueAt > now {
				break
			}
			advancing.Go(func() error { return e.advanceSchedule(ctx, record.Namespace, record.Key, scheduleSteps) })
		}
		if err = errors.Join(err, advancing.Wait()); err != nil {
			e.logFailure(ctx, "fire a schedule", err)
			next = now + sweepEvery.Microseconds()
		}
		select {
		case <-e.Clock.At(time.UnixMicro(next)):
		case <-ctx.Done():
			return
		}
	}
}

// advanceSchedule takes steps, each a guarded write.
func (e *Engine) advanceSchedule(ctx context.Context, namespace, id string, steps int) error {
	for moved := true; moved && steps > 0; steps-- {
		_, err := e.EditSchedule(ctx, namespace, id, func(s *schedule.Schedule) (err error) {
			if moved, err = e.stepSchedule(ctx, namespace, s); err == nil && !moved && len(s.Waiting()) == 0 {
				return errUnchanged
			}
			// One that waits for its last run is written all the same, to be due again later.
			return err
		})
		if errors.Is(err, errUnchanged) || problem.ReasonOf(err) == problem.ScheduleNotFound {
			break
		} else if err != nil {
			return fmt.Errorf("schedule %q: %w", id, err)
		}
	}
	return nil
}

func (e *Engine) stepSchedule(ctx context.Context, namespace string, s *schedule.Schedule) (moved bool, err error) {
	if s.Starting != nil {
		return true, e.startFiring(ctx, namespace, s)
	}
	calendar, err := s.Spec.Calendar()
	if err != nil {
		return false, err
	}
	running, err := e.displaceLatest(ctx, namespace, s)
	if err != nil {
		return false, err
	}
	// Times that are only skipped need no write each.
	for taken := 0; taken < scheduleSteps; taken++ {
		if s.Promote(running) {
			return true, e.dropIfFired(ctx, namespace, s)
		}
		if !s.TakeDue(calendar, e.now(), running) {
			return taken > 0, nil
		}
	}
	return true, nil
}

// displaceLatest stops the schedule's last run if a firing's policy says to, and reports whether it is still open.
func (e *Engine) displaceLatest(ctx context.Context, namespace string, s *schedule.Schedule) (running bool, err error) {
	if running, err = e.isRunning(ctx, namespace, s); !running || s.Displaces() == "" {
		return running, err
	}
	stop := map[schedule.Overlap]func(context.Context, Target, string) (Accepted, error){schedule.CancelOther: e.Cancel, schedule.TerminateOther: e.Terminate}[s.Displaces()]
	if _, err := stop(ctx, Target{Address: Address{namespace, s.Latest}}, "its schedule has a later run to start"); err != nil && !problem.IsRefusal(err) {
		return true, err
	}
	return e.isRunning(ctx, namespace, s)
}

func (e *Engine) isRunning(ctx context.Context, namespace string, s *schedule.Schedule) (bool, error) {
	if s.Latest == "" {
		return false, nil
	}
	w, _, err := e.readWorkflow(ctx, Address{namespace, s.Latest})
	return w.Open, err
}

// dropIfFired looks before the firing is stored. Later, a run under its ID could be another host's start of it.
func (e *Engine) dropIfFired(ctx context.Context, namespace string, s *schedule.Schedule) error {
	w, _, err := e.readWorkflow(ctx, Address{namespace, s.Starting.WorkflowID})
	if w.RunID != "" {
		s.Repeated(e.now())
	}
	return err
}

func (e *Engine) startFiring(ctx context.Context, namespace string, s *schedule.Schedule) error {
	at := Address{namespace, s.Starting.WorkflowID}
	start := machine.Start{Type: s.Action.Type, Queue: s.Action.Queue, Arguments: s.Action.Arguments, Labels: s.Labels}
	start.Lineage.RunTimeoutMS, start.Lineage.ExecutionTimeoutMS = s.Action.RunTimeoutMS, s.Action.ExecutionTimeoutMS
	var endSpan func(error)
	start.Lineage.Trace, endSpan = e.Tracer.Begin("schedule", "")
	accepted, err := e.Start(ctx, Target{Address: at}, start)
	endSpan(err)
	switch refusal := problem.Of(err); {
	case err == nil:
		s.Started(e.now(), accepted.RunID)
	case !problem.IsRefusal(err):
		return err
	case refusal.Reason == problem.AlreadyStarted:
		s.Started(e.now(), refusal.RunID)
	default:
		e.Logger.Warn("a schedule could not start its run", "namespace", namespace, "schedule_id", s.ID, "error", err)
		s.Refused(e.now(), string(refusal.Reason), refusal.Message)
	}
	return nil
}

// PauseSchedule is an edit for EditSchedule. A start that has been decided on cannot be called off, since another
// host may be making it, so it is made first.
func (e *Engine) PauseSchedule(ctx context.Context, namespace string, s *schedule.Schedule) error {
	if s.Starting != nil {
		if err := e.startFiring(ctx, namespace, s); err != nil {
			return err
		}
	}
	s.Pause(e.now())
	return nil
}

// Fired is what has become of a firing that was asked for.
type Fired struct {
	schedule.Firing
	// RunID is set if it has started, and Reason if it never will. Otherwise it waits, among Buffered others.
	RunID, Reason, Message string
	Buffered               int
}

// FireSchedule offers the firings that choose returns, and starts those that need not wait.
func (e *Engine) FireSchedule(ctx context.Context, namespace, id string, choose func(*schedule.Schedule) ([]schedule.Firing, error)) (outcomes []Fired, err error) {
	_, err = e.EditSchedule(ctx, namespace, id, func(s *schedule.Schedule) error {
		firings, err := choose(s)
		if err != nil {
			return err
		}
		running, err := e.isRunning(ctx, namespace, s)
		outcomes = make([]Fired, len(firings))
		for i := 0; i < len(firings) && err == nil; i++ {
			outcomes[i] = Fired{Firing: firings[i], Reason: schedule.SkipRepeat}
			var w machine.Workflow
			if w, _, err = e.readWorkflow(ctx, Address{namespace, firings[i].WorkflowID}); w.RunID == "" {
				outcomes[i].Reason = s.Offer(firings[i], e.now(), running)
			}
		}
		return err
	})
	if err == nil {
		err = e.advanceSchedule(ctx, namespace, id, 2*len(outcomes)+scheduleSteps)
	}
	if err != nil {
		return nil, err
	}
	s, _, err := e.Schedule(ctx, namespace, id)
	for i := 0; i < len(outcomes) && err == nil; i++ {
		err = e.findOutcome(ctx, namespace, s, &outcomes[i])
	}
	return outcomes, err
}

func (e *Engine) findOutcome(ctx context.Context, namespace string, s *schedule.Schedule, f *Fired) error {
	w, _, err := e.readWorkflow(ctx, Address{namespace, f.WorkflowID})
	if f.RunID, f.Buffered = w.RunID, len(s.Buffer); f.RunID == "" && f.Reason == "" && !s.Holds(f.WorkflowID) {
		f.Reason, f.Message = "start_refused", s.LastError
	}
	return err
}
