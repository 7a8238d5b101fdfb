package host_test

import (
	"context"
	"fmt"
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/reprise-engine/reprise/host"
	"github.com/reprise-engine/reprise/plugins/store"
	"github.com/reprise-engine/reprise/sdk/client"
)

func oneBusyRun(c *host.Config) { c.Limits.BusyRuns = 1 }

// stallingStore holds up the first commit of the workflow "stalled".
type stallingStore struct {
	store.Store
	once             *sync.Once
	stalled, release chan struct{}
}

func (s stallingStore) Commit(ctx context.Context, changes []store.Change) ([]store.Result, error) {
	if w := changes[0].Workflow; w != nil && w.ID == "stalled" {
		s.once.Do(func() { close(s.stalled); <-s.release })
	}
	return s.Store.Commit(ctx, changes)
}

func TestOverloadedHostRefusesOnlyNewWork(t *testing.T) {
	stalling := stallingStore{once: new(sync.Once), stalled: make(chan struct{}), release: make(chan struct{})}
	s := newStage(t, oneBusyRun, func(c *host.Config) { stalling.Store = c.Store; c.Store = stalling })
	open, doomed, sleeper := s.run("open", "wait go"), s.run("doomed", "wait go"), s.run("sleeper", "sleep 1h; note woke")
	var starting sync.WaitGroup
	defer starting.Wait()
	release := sync.OnceFunc(func() { close(stalling.release) })
	defer release()
	starting.Go(func() { _, _ = s.Start(s.ctx, "script", "note ran", client.ID("stalled")) })
	<-stalling.stalled

	// More than the queue holds.
	impatient := s.as(client.Config{RetryFor: -1})
	refusals := make([]error, 8)
	s.hurry(func() {
		s.inParallel(len(refusals), len(refusals), func(i int) error {
			if _, refusals[i] = impatient.Start(s.ctx, "script", "", client.ID(fmt.Sprint("new", i))); i == 0 {
				refusals[i] = impatient.Workflow(open.ID).Signal(s.ctx, "go", "refused")
			}
			return nil
		})
	})
	for _, err := range refusals {
		s.refused(err, "overloaded", "--max-busy-runs")
	}
	s.hurry(func() {
		s.answers(http.MethodPost, "/workflows/open/query/trace", "{}", http.StatusServiceUnavailable,
			object{"reason": "overloaded"})
	})
	s.check(doomed.Terminate(s.ctx, ""))
	s.clock.skip(time.Hour)
	s.equal("the result of work that was accepted", s.result(sleeper), "woke")

	release()
	starting.Wait()
	s.equal("result", s.result(s.Workflow("stalled")), "ran")
	s.signal(open, "go", "taken")
	s.equal("result", s.result(open), "taken")
	s.equal("runs", s.found(client.Filter{Query: "new"}), "")
}
