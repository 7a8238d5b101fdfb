package schedule

import (
	"context"
	"errors"
	"fmt"

	"golang.org/x/sync/errgroup"

	"github.com/reprise-engine/reprise/host/internal/engine"
	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/notify"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/plugins/store"
)

const (
	schedulesAtOnce = 8
	// scheduleSteps bounds what one schedule that is catching up does before the others have a turn.
	scheduleSteps = 64
)

// Run advances the schedules that are due. Every host does so: a schedule's
// record is guarded by its version, and each start that it has decided on acts once.
func (v *Service) Run(ctx context.Context) {
	for {
		now := v.engine.Now()
		next := now + notify.Recheck.Microseconds()
		records, err := v.store.Records(ctx, store.RecordQuery{Kind: rows.KindSchedule, DueBy: next, OmitData: true})
		var advancing errgroup.Group
		advancing.SetLimit(schedulesAtOnce)
		for _, record := range records {
			if problem.IsRefusal(v.engine.Catalog.RequireNamespace(ctx, record.Namespace)) {
				continue // It is being deleted.
			}
			if next = min(next, record.DueAt); record.DueAt > now {
				break
			}
			advancing.Go(func() error { return v.advance(ctx, record.Namespace, record.Key, scheduleSteps) })
		}
		if err = errors.Join(err, advancing.Wait()); err != nil {
			v.engine.LogFailure(ctx, "fire a schedule", err)
			next = now + notify.Recheck.Microseconds()
		}
		select {
		case <-v.engine.At(next):
		case <-ctx.Done():
			return
		}
	}
}

// advance takes steps, each a guarded write.
func (v *Service) advance(ctx context.Context, namespace, id string, steps int) error {
	for moved := true; moved && steps > 0; steps-- {
		_, err := v.Edit(ctx, namespace, id, func(s *Schedule) (err error) {
			if moved, err = v.step(ctx, namespace, s); err == nil && !moved && len(s.Waiting()) == 0 {
				return errUnchanged
			}
			// One that waits for its last run is written all the same, to be due again later.
			return err
		})
		if errors.Is(err, errUnchanged) || problem.ReasonOf(err) == problem.ScheduleNotFound {
			break
		} else if err != nil {
			return errors.Join(fmt.Errorf("schedule %q: %w", id, err), v.retireIfDamaged(ctx, namespace, id))
		}
	}
	return nil
}

// retireIfDamaged makes a damaged schedule never due, so that it is out of the way of the others.
func (v *Service) retireIfDamaged(ctx context.Context, namespace, id string) error {
	record, err := v.store.Record(ctx, namespace, scheduleKey(id))
	if rows.DamageIn(err) == nil {
		return nil
	}
	_, err = v.store.Write(ctx, namespace, rows.Put(record.RecordKey, record.Version, record.Data))
	return err
}

func (v *Service) step(ctx context.Context, namespace string, s *Schedule) (moved bool, err error) {
	if s.Starting != nil {
		return true, v.startFiring(ctx, namespace, s)
	}
	calendar, err := s.Spec.Calendar()
	if err != nil {
		return false, err
	}
	running, err := v.displaceLatest(ctx, namespace, s)
	if err != nil {
		return false, err
	}
	// Times that are only skipped need no write each.
	for taken := 0; taken < scheduleSteps; taken++ {
		if s.Promote(running) {
			return true, v.dropIfFired(ctx, namespace, s)
		}
		if !s.TakeDue(calendar, v.engine.Now(), running) {
			return taken > 0, nil
		}
	}
	return true, nil
}

// displaceLatest stops the schedule's last run if a firing's policy says to, and reports whether it is still open.
func (v *Service) displaceLatest(ctx context.Context, namespace string, s *Schedule) (running bool, err error) {
	if running, err = v.isRunning(ctx, namespace, s); !running || s.Displaces() == "" {
		return running, err
	}
	stop := map[Overlap]func(context.Context, engine.Target, string) (engine.Stopped, error){CancelOther: v.engine.Cancel, TerminateOther: v.engine.Terminate}[s.Displaces()]
	if _, err := stop(ctx, engine.Target{Address: rows.Address{Namespace: namespace, WorkflowID: s.Latest}}, "its schedule has a later run to start"); err != nil && !problem.IsRefusal(err) {
		return true, err
	}
	return v.isRunning(ctx, namespace, s)
}

func (v *Service) isRunning(ctx context.Context, namespace string, s *Schedule) (bool, error) {
	if s.Latest == "" {
		return false, nil
	}
	w, _, err := v.store.Workflow(ctx, rows.Address{Namespace: namespace, WorkflowID: s.Latest})
	return w.Open, err
}

// dropIfFired looks before the firing is stored. Later, a run under its ID could be another host's start of it.
func (v *Service) dropIfFired(ctx context.Context, namespace string, s *Schedule) error {
	w, _, err := v.store.Workflow(ctx, rows.Address{Namespace: namespace, WorkflowID: s.Starting.WorkflowID})
	if w.RunID != "" {
		s.Repeated(v.engine.Now())
	}
	return err
}

func (v *Service) startFiring(ctx context.Context, namespace string, s *Schedule) error {
	at := rows.Address{Namespace: namespace, WorkflowID: s.Starting.WorkflowID}
	start := machine.Start{Type: s.Action.Type, Queue: s.Action.Queue, Arguments: s.Action.Arguments, Labels: s.Labels}
	start.Lineage.RunTimeoutMS, start.Lineage.ExecutionTimeoutMS = s.Action.RunTimeoutMS, s.Action.ExecutionTimeoutMS
	var endSpan func(error)
	start.Lineage.Trace, endSpan = v.engine.Tracer.Begin("schedule", "")
	accepted, err := v.engine.Start(ctx, engine.Target{Address: at}, start)
	endSpan(err)
	switch refusal := problem.Of(err); {
	case err == nil:
		s.Started(v.engine.Now(), accepted.RunID)
	case !problem.IsRefusal(err):
		return err
	case refusal.Reason == problem.AlreadyStarted:
		s.Started(v.engine.Now(), refusal.RunID)
	default:
		v.engine.Logger.Warn("a schedule could not start its run", "namespace", namespace, "schedule_id", s.ID, "error", err)
		s.Refused(v.engine.Now(), string(refusal.Reason), refusal.Message)
	}
	return nil
}

// Pause is an edit for Edit. A start that has been decided on cannot be called off, since another
// host may be making it, so it is made first.
func (v *Service) Pause(ctx context.Context, namespace string, s *Schedule) error {
	if s.Starting != nil {
		if err := v.startFiring(ctx, namespace, s); err != nil {
			return err
		}
	}
	s.Pause(v.engine.Now())
	return nil
}

// Fired is what has become of a firing that was asked for.
type Fired struct {
	Firing
	// RunID is set if it has started, and Reason if it never will. Otherwise it waits, among Buffered others.
	RunID, Reason, Message string
	Buffered               int
}

// Fire offers the firings that choose returns, and starts those that need not wait.
func (v *Service) Fire(ctx context.Context, namespace, id string, choose func(*Schedule) ([]Firing, error)) (outcomes []Fired, err error) {
	_, err = v.Edit(ctx, namespace, id, func(s *Schedule) error {
		firings, err := choose(s)
		if err != nil {
			return err
		}
		running, err := v.isRunning(ctx, namespace, s)
		outcomes = make([]Fired, len(firings))
		for i := 0; i < len(firings) && err == nil; i++ {
			outcomes[i] = Fired{Firing: firings[i], Reason: SkipRepeat}
			var w machine.Workflow
			if w, _, err = v.store.Workflow(ctx, rows.Address{Namespace: namespace, WorkflowID: firings[i].WorkflowID}); w.RunID == "" {
				outcomes[i].Reason = s.Offer(firings[i], v.engine.Now(), running)
			}
		}
		return err
	})
	if err == nil {
		err = v.advance(ctx, namespace, id, 2*len(outcomes)+scheduleSteps)
	}
	if err != nil {
		return nil, err
	}
	s, _, err := v.Find(ctx, namespace, id)
	for i := 0; i < len(outcomes) && err == nil; i++ {
		err = v.findOutcome(ctx, namespace, s, &outcomes[i])
	}
	return outcomes, err
}

func (v *Service) findOutcome(ctx context.Context, namespace string, s *Schedule, f *Fired) error {
	w, _, err := v.store.Workflow(ctx, rows.Address{Namespace: namespace, WorkflowID: f.WorkflowID})
	if f.RunID, f.Buffered = w.RunID, len(s.Buffer); f.RunID == "" && f.Reason == "" && !s.HasFiring(f.WorkflowID) {
		f.Reason, f.Message = "start_refused", s.LastError
	}
	return err
}
