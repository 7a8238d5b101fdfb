package workers

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/wasm/abi"
)

// stragglerWait is how long tasks that an exchange has been granted wait for the rest of its outcomes.
const stragglerWait = 20 * time.Millisecond

// earlierTryWait is how long the repeat of an exchange with outcomes waits for the claims of an earlier try.
const earlierTryWait = time.Second

// ErrPending is the result of an outcome whose turn had not ended when the exchange did. It is safe to send again.
var ErrPending = problem.New(problem.Unavailable, "the outcome is still being recorded")

// Outcome is how a worker's attempt ended.
type Outcome struct {
	Report
	machine.Outcome
	// Emitted means that the attempt has added to an output stream.
	Emitted bool
}

// Exchanged is the reply to an exchange.
type Exchanged struct {
	Status   PollStatus
	Assigned []*Assignment
	// Results has, for each outcome, nil if it is recorded.
	Results []error
}

// Exchange records outcomes, and is a poll for up to Room activities. With outcomes it waits for
// their turns and no longer, so the activities that those schedule are leased to it in the same commits.
func (s *Service) Exchange(ctx context.Context, poll Poll, outcomes []Outcome) (x Exchanged, err error) {
	poll.Plane, poll.Kinds = machine.RunActivity, []machine.TaskKind{machine.RunActivity}
	p, err := s.admit(ctx, poll, len(outcomes) > 0)
	if err != nil {
		return x, err
	}
	r := s.newReporting(ctx, outcomes)
	switch {
	case p == nil:
		x.Status = PollStale
	case poll.Room == 0:
		x.Status = PollEmpty
	default:
		p.exchange, p.reporting = true, r
		if x.Status, x.Assigned, err = p.serve(ctx); err != nil {
			return x, err
		}
		for _, t := range p.granted {
			s.keepGranted(t)
		}
	}
	if r != nil {
		x.Results = r.results(len(x.Assigned) > 0)
	}
	return x, nil
}

func grantKey(namespace, taskID string) string { return namespace + " " + taskID }

func (s *Service) keepGranted(t *rows.Task) {
	kept := *t
	kept.Input, kept.Attempt = nil, &machine.Attempt{
		Name: t.Attempt.Name, Number: t.Attempt.Number, Lost: t.Attempt.Lost, Losses: t.Attempt.Losses,
		TimeoutMS: t.Attempt.TimeoutMS, HeartbeatTimeoutMS: t.Attempt.HeartbeatTimeoutMS,
	}
	s.granted.Put(grantKey(t.Namespace, t.WireID()), &kept)
}

// record takes one outcome. The success of a task that has just been granted saves the read of its row.
func (s *Service) record(ctx context.Context, o Outcome) error {
	if t, known := s.granted.Find(grantKey(o.Namespace, o.TaskID)); known && o.Error == nil && s.holder(o.Report)(t) {
		if _, err := s.finish(ctx, t, o.readableBy(t), true); !errors.Is(err, errMustRead) {
			return err
		}
	}
	t, err := s.leasedTask(ctx, o.Report)
	if err == nil {
		_, err = s.finish(ctx, t, o.readableBy(t), false)
	}
	return err
}

// readableBy returns a failure in place of a result that the task's workflow could not read: it may be on a worker, which reads Avro.
func (o Outcome) readableBy(t *rows.Task) Outcome {
	if o.Error == nil && t.Route.NativeTo == "" {
		if err := machine.CheckPortable(problem.InvalidInput, o.Result); err != nil {
			o.Outcome = machine.Unrecordable(abi.ErrorInvalid, err)
		}
	}
	return o
}

// reporting is the recording of an exchange's outcomes, side by side.
type reporting struct {
	service *Service
	// begin may be called more than once.
	begin func()
	ended chan struct{}
	each  []atomic.Pointer[error]
	// impatient is set once tasks have waited for a straggler.
	impatient bool
}

// newReporting returns nil if there are no outcomes.
func (s *Service) newReporting(ctx context.Context, outcomes []Outcome) *reporting {
	if len(outcomes) == 0 {
		return nil
	}
	r := &reporting{service: s, ended: make(chan struct{}), each: make([]atomic.Pointer[error], len(outcomes))}
	// An outcome that has arrived is recorded, even if the reply does not wait.
	ctx = context.WithoutCancel(ctx)
	r.begin = sync.OnceFunc(func() {
		var left atomic.Int64
		left.Store(int64(len(outcomes)))
		for i, o := range outcomes {
			go func() {
				r.each[i].Store(new(s.record(ctx, o)))
				if left.Add(-1) == 0 {
					close(r.ended)
				}
			}()
		}
	})
	return r
}

// await returns when all outcomes are recorded, or sooner if tasks are waiting to be sent.
func (r *reporting) await(hasTasks bool) {
	if r.impatient {
		return
	}
	r.begin()
	var limit <-chan time.Time
	if e := r.service.engine; hasTasks {
		limit = e.At(e.Now() + stragglerWait.Microseconds())
	}
	select {
	case <-r.ended:
	case <-limit:
		r.impatient = true
	}
}

func (r *reporting) results(hasTasks bool) []error {
	r.await(hasTasks)
	results := make([]error, len(r.each))
	for i := range r.each {
		results[i] = *cmp.Or(r.each[i].Load(), new(error(ErrPending)))
	}
	return results
}

// answerReport is answer for an exchange with outcomes. That is short, so it does without a record in the broker.
func (p *poller) answerReport(ctx context.Context) (status PollStatus, err error) {
	if !p.Repeated {
		// A refusal is the only sign of a repeat that a proxy has made.
		if status, err = p.wait(ctx, nil); status != PollEmpty || err != nil || errors.Join(p.reporting.results(false)...) == nil {
			return status, err
		}
	}
	// If an earlier try records the outcomes, it writes its leases with them.
	p.reporting.await(false)
	if status, err = p.findLeases(ctx); status != "" || err != nil || !p.Repeated {
		return cmp.Or(status, PollEmpty), err
	}
	// It may also have been held up, and be about to claim others.
	select {
	case <-p.service.engine.At(p.service.engine.Now() + min(p.Wait, earlierTryWait).Microseconds()):
	case <-ctx.Done():
	}
	status, err = p.findLeases(ctx)
	return cmp.Or(status, PollEmpty), err
}

// waitForTurns is the wait of a poll that came with outcomes. Tasks that are due already go first.
func (p *poller) waitForTurns(ctx context.Context, w *waiter) (PollStatus, error) {
	for looks := !w.othersSleep(); ; looks = true {
		w.beginLook()
		if looks {
			if status, err := p.look(ctx); status != "" || err != nil {
				return status, err
			}
		}
		if w.sleep(p.room(), true) {
			break
		}
	}
	p.reporting.begin()
	var offers []offer
	select {
	case o := <-w.offers:
		offers = append(offers, o)
		p.reporting.await(true)
	case <-p.reporting.ended:
	case <-ctx.Done():
	}
	status, err := p.wakeWith(ctx, w, offers...)
	return cmp.Or(status, PollEmpty), err
}
