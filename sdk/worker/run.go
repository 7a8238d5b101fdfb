//go:build !wasip1

package worker

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/reprise-engine/reprise/sdk/internal/guest"
)

const (
	defaultQueue       = "default"
	defaultConcurrency = 10
	defaultGrace       = 10 * time.Second

	// mostPollers is enough for one to be waiting at the server while the others' replies are on their way.
	mostPollers = 4
)

// Run registers the worker and runs its activities until ctx ends. Then it stops
// polling, gives running attempts [Config].Grace to finish, cancels the rest,
// deregisters, which hands them to other workers, and returns nil. It waits only
// a second for an activity that ignores its cancelled context.
//
// Run waits out a server that is down, even at the start. It returns an error if
// the Config is wrong or the server refuses the worker; see also [ErrReplaced].
func (w *Worker) Run(ctx context.Context) error {
	w.mu.Lock()
	w.started = true
	w.mu.Unlock()
	s, err := newSession(w)
	if err != nil {
		return err
	}
	if err := s.run(ctx); err != nil {
		return fmt.Errorf("worker %q: %w", s.config.ID, err)
	}
	return nil
}

// session is one call of Run.
type session struct {
	config       Config // with its defaults filled in
	activities   map[string]guest.NativeFunc
	log          *slog.Logger
	conn         *connection
	registration *registration
	// slots has an item for each attempt, and for each task that an exchange in flight has room for.
	slots chan struct{}
	// outbox has the outcomes that wait for an exchange.
	outbox  chan *report
	secrets secrets
	// polling ends when the worker is to take no more tasks, and working when it gives up on those that it has.
	polling, working context.Context
	// fail ends the session with an error.
	fail     func(error)
	attempts sync.WaitGroup
}

func newSession(w *Worker) (*session, error) {
	c, activities := w.config, w.activities
	switch {
	case len(activities) == 0:
		return nil, errors.New("the worker has no activities: add them with worker.Activity before Run")
	case c.Concurrency < 0:
		return nil, fmt.Errorf("the worker's Concurrency is negative: %d", c.Concurrency)
	}
	c.ID = cmp.Or(c.ID, newWorkerID())
	c.Queue = cmp.Or(c.Queue, defaultQueue)
	c.Concurrency = cmp.Or(c.Concurrency, defaultConcurrency)
	c.Grace = cmp.Or(c.Grace, defaultGrace)
	log := cmp.Or(c.Logger, slog.Default()).With("worker", c.ID)
	conn, err := connect(c, log)
	if err != nil {
		return nil, err
	}
	return &session{
		config: c, activities: activities, log: log, conn: conn, slots: make(chan struct{}, c.Concurrency),
		outbox: make(chan *report, mostInExchange),
		registration: &registration{
			conn: conn, log: log, config: c, types: slices.Sorted(maps.Keys(activities)), nativeTo: w.nativeTo,
			turn: make(chan struct{}, 1),
		},
	}, nil
}

func newWorkerID() string {
	host, _ := os.Hostname() // it only helps people to find the process
	return fmt.Sprintf("%.64s-%d-%.8s", cmp.Or(host, "go"), os.Getpid(), rand.Text())
}

func (s *session) run(ctx context.Context) error {
	if err := s.registration.confirm(ctx); err != nil {
		if ctx.Err() != nil {
			return nil
		}
		return err
	}
	polling, stopPolling := context.WithCancel(ctx)
	defer stopPolling()
	// Attempts and the registration outlast ctx by the grace period.
	working, abort := context.WithCancelCause(context.WithoutCancel(ctx))
	defer abort(nil)

	var failure error
	var once sync.Once
	s.polling, s.working = polling, working
	s.fail = func(err error) {
		if err == nil || errors.Is(err, context.Canceled) {
			return
		}
		once.Do(func() { failure = err })
		stopPolling()
		if errors.Is(err, ErrReplaced) {
			abort(errLeaseLost)
		}
	}
	var services, pollers sync.WaitGroup
	services.Go(func() { s.fail(s.registration.keep(working)) })
	services.Go(s.sendOutcomes)
	for range min(s.config.Concurrency, mostPollers) {
		pollers.Go(s.pollTasks)
	}

	<-polling.Done()
	grace := time.AfterFunc(s.config.Grace, func() { abort(errShutDown) })
	defer grace.Stop()
	pollers.Wait()
	s.attempts.Wait()
	abort(errShutDown)
	services.Wait()
	s.registration.remove(context.WithoutCancel(ctx))
	return failure
}
