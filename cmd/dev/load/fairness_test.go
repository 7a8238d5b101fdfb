package load_test

import (
	"testing"
	"time"

	"github.com/reprise-engine/reprise/cmd/dev/load"
	"github.com/reprise-engine/reprise/sdk/client"
)

// work has a namespace finish timers, activities and children, one after another.
func (h *host) work(c *client.Client) {
	h.t.Helper()
	for range 3 {
		h.must(load.Run(h.ctx, c, "nap", load.Input{Millis: 10}, 1))
		h.must(load.Run(h.ctx, c, "emit", load.Input{Count: 1}, 1)) // An activity needs a slot only if it has an effect.
		h.must(load.Run(h.ctx, c, "parent", load.Input{Count: 1}, 1))
	}
}

func TestOthersGoOnBesideAParentThatComputes(t *testing.T) {
	h, children := newHost(t), count(200, 200)
	busy, other := h.namespace("busy"), h.namespace("other")
	parent := h.start(busy, 1, "parent", load.Input{Count: children, Rounds: 40, Millis: 100})[0]
	h.await("the children's results to queue", func() bool {
		return h.runs(busy, client.Filter{Type: "nap", Status: client.StatusCompleted}) >= 70
	})
	h.work(other)
	results := 0
	for event, err := range parent.History(h.ctx) {
		h.must(err)
		if event.Type == "ChildRunCompleted" {
			results++
		}
	}
	if results > children*2/3 {
		t.Errorf("the other namespace finished only after the parent had taken %d of %d results", results, children)
	}
	h.must(load.Expect(h.ctx, parent, children))
}

func TestOthersGoOnBesideRunsThatLoop(t *testing.T) {
	h, sleep := newHost(t, "--max-fuel-ms=300"), load.Input{Millis: 1000}
	busy, other := h.namespace("busy"), h.namespace("other")
	blocked := func() int { return h.runs(busy, client.Filter{Status: client.StatusBlocked}) }
	runs := h.start(busy, count(70, 70), "stuck", sleep)
	// This timer is due after all of theirs.
	h.must(load.Run(h.ctx, other, "nap", sleep, 1))
	h.work(other)
	if n := blocked(); n > len(runs)*3/4 {
		t.Errorf("the other namespace finished only after %d of %d loops had been stopped", n, len(runs))
	}
	h.await("every loop to be stopped", func() bool { return blocked() == len(runs) })
	for _, run := range runs {
		d, err := run.Describe(h.ctx)
		h.must(err)
		if d.Blocked.Kind != "fuel" {
			t.Fatalf("a run is blocked for another's fault: %+v", d.Blocked)
		}
	}
}

func TestOthersGoOnBesideActivitiesThatWait(t *testing.T) {
	h := newHost(t)
	stub := h.stub(time.Hour)
	busy, other := h.namespace("busy", stub), h.namespace("other")
	runs := h.start(busy, count(400, 1280), "call", load.Input{URL: stub.URL})
	h.await("activities to wait", func() bool { return stub.Waiting.Load() >= 50 })
	h.work(other)
	t.Logf("%d of %d were waiting at once", stub.Waiting.Load(), len(runs))
	if n := h.runs(busy, client.Filter{Status: client.StatusRunning}); n != len(runs) {
		t.Errorf("the other namespace finished only after %d activities had ended", len(runs)-n)
	}
	stub.Release()
	h.must(load.ExpectAll(h.ctx, runs, 0))
}
