package worker_test

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/reprise-engine/reprise/sdk/client"
	"github.com/reprise-engine/reprise/sdk/worker"
)

func attemptNumber(ctx context.Context, _ any) (int, error) { return worker.Attempt(ctx), nil }

// gate is an activity that returns when it is released or its context ends.
type gate struct{ began, release chan struct{} }

func newGate() gate { return gate{make(chan struct{}, 16), make(chan struct{})} }

func (g gate) hold(ctx context.Context, _ any) (string, error) {
	g.began <- struct{}{}
	select {
	case <-g.release:
		return "released", ctx.Err()
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

func TestNoTaskIsLeasedWithoutAFreeSlot(t *testing.T) {
	t.Parallel()
	g := newGate()
	serve(t, worker.Config{Concurrency: 2}, g.hold)
	var runs []*client.Workflow
	for range 5 {
		runs = append(runs, start(t, call{}))
	}
	receive(t, g.began)
	receive(t, g.began)
	var counts client.TaskCounts
	for counts.Ready+counts.Leased < 5 {
		queues, err := c.TaskQueues(t.Context())
		must(t, err)
		for _, q := range queues {
			if q.Name == t.Name() {
				counts = q.Stats.ActivityTasks
			}
		}
	}
	if counts.Leased != 2 {
		t.Errorf("%d tasks are leased, want 2", counts.Leased)
	}
	close(g.release)
	for _, w := range runs {
		wantResult(t, w, `"released"`)
	}
}

// With one attempt each, a task that waited for its lease to end would fail.
func TestLostRepliesLoseNoTask(t *testing.T) {
	t.Parallel()
	var replies, calls atomic.Int64
	lossy := proxy(t, func(string, *http.Response, *[]byte) error {
		if replies.Add(1)%2 == 1 {
			return errors.New("lost")
		}
		return nil
	})
	serve(t, worker.Config{Server: lossy, Concurrency: 1}, func(context.Context, any) (int64, error) { return calls.Add(1), nil })
	for _, want := range []string{"1", "2", "3"} {
		wantResult(t, start(t, call{}), want)
	}
}

func TestShutdownLetsAttemptsFinish(t *testing.T) {
	t.Parallel()
	g := newGate()
	r := serve(t, worker.Config{ID: "a/b " + t.Name(), Grace: patience}, g.hold)
	w := start(t, call{})
	receive(t, g.began)
	r.stop()
	close(g.release)
	must(t, r.wait())
	wantResult(t, w, `"released"`)
	if isRegistered(t, "a/b "+t.Name()) {
		t.Error("the worker is still registered")
	}
}

func TestShutdownRunsATaskWhoseReplyItCutOff(t *testing.T) {
	t.Parallel()
	leased := make(chan struct{})
	var held atomic.Bool
	slow := proxy(t, func(_ string, resp *http.Response, body *[]byte) error {
		if bytes.Contains(*body, []byte(`"poll_status":"leased"`)) && !held.Swap(true) {
			close(leased)
			<-resp.Request.Context().Done()
		}
		return nil
	})
	r := serve(t, worker.Config{Server: slow, Concurrency: 1}, attemptNumber)
	w := start(t, call{})
	receive(t, leased)
	r.stop()
	must(t, r.wait())
	wantResult(t, w, "1")
}

func TestShutdownHandsBackWhatOutlastsTheGrace(t *testing.T) {
	t.Parallel()
	g := newGate()
	r := serve(t, worker.Config{Grace: -1}, g.hold)
	w := start(t, call{Attempts: 2})
	receive(t, g.began)
	r.stop()
	must(t, r.wait())
	serve(t, worker.Config{}, attemptNumber)
	wantResult(t, w, "2")
}

func TestReplacedWorkerGivesWay(t *testing.T) {
	t.Parallel()
	g := newGate()
	old := serve(t, worker.Config{ID: t.Name()}, g.hold)
	w := start(t, call{Attempts: 2})
	receive(t, g.began)
	serve(t, worker.Config{ID: t.Name()}, attemptNumber)
	wantResult(t, w, "2")
	// Its waiting polls may learn of the change only when there is work.
	wantResult(t, start(t, call{}), "1")
	if err := old.wait(); !errors.Is(err, worker.ErrReplaced) {
		t.Errorf("Run returned %v", err)
	}
	if !isRegistered(t, t.Name()) {
		t.Error("the old worker removed the new one")
	}
}

func TestRemovedWorkerRegistersAgain(t *testing.T) {
	t.Parallel()
	serve(t, worker.Config{ID: t.Name(), BuildID: "b1"}, attemptNumber)
	wantResult(t, start(t, call{}), "1")
	req, err := http.NewRequest(http.MethodDelete, serverURL+"/api/worker/registrations/"+t.Name(), nil)
	must(t, err)
	req.Header.Set("X-Durable-Workflow-Protocol-Version", "1.20")
	resp, err := http.DefaultClient.Do(req)
	must(t, err)
	if must(t, resp.Body.Close()); resp.StatusCode != http.StatusOK {
		t.Fatal(resp.Status)
	}
	wantResult(t, start(t, call{}), "1")
}

func TestWrongConfigEndsRun(t *testing.T) {
	t.Parallel()
	for want, config := range map[string]worker.Config{
		"neither HOST:PORT":       {Server: "ftp://127.0.0.1:0"},
		"control character":       {Token: "t\n"},
		"Concurrency is negative": {Concurrency: -1},
		"worker_id":               {ID: strings.Repeat("x", 300)},
	} {
		if err := serve(t, config, attemptNumber).wait(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
	if err := worker.New(worker.Config{Server: serverURL}).Run(t.Context()); err == nil || !strings.Contains(err.Error(), "no activities") {
		t.Errorf("with no activities, got %v", err)
	}
}
