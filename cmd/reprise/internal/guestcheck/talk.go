package guestcheck

import (
	"regexp"
	"strings"

	"github.com/reprise-engine/reprise/sdk/client"
)

type object = map[string]any

const cleanUp = "ActivityScheduled CancelRequested StepCancelRequested ActivityCancelled ActivityScheduled ActivityCompleted WorkflowCancelled"

var talkScenarios = []scenario{
	{"a signal against a timer", func(t *trial) {
		w := t.start("race", 3_600_000)
		t.signal(w, "go", "first")
		t.same("the result", t.result(w), `"first"`)
		t.same("the result with no signal", t.result(t.start("race", 5)), `"timeout"`)
	}},
	{"signals and queries", func(t *trial) {
		w := t.start("counter", nil)
		t.same("the total", t.query(w, "total", nil), `0`)
		for n := range 4 {
			t.signal(w, "add", n)
			t.signal(w, "unheard", n)
		}
		t.same("the total", t.query(w, "total", nil), `6`)
		_ = t.refused("an unknown query", w.Query(t.ctx, "other", nil, nil), "rejected_unknown_query")
		t.signal(w, "go", "")
		t.same("the result", t.result(w), `6`)
		t.same("the total after the end", t.query(w, "total", nil), `6`)
	}},
	{"updates", func(t *trial) {
		w := t.start("counter", nil)
		t.signal(w, "add", 2)
		var old raw
		t.must(w.Update(t.ctx, "set", 10, &old))
		t.same("the update's result", old, `2`)
		t.has("the rejection", t.refused("a negative update", w.Update(t.ctx, "set", -1, nil), "update_validator_rejected").Message, regexp.MustCompile(`negative`))
		_ = t.refused("an unknown update", w.Update(t.ctx, "other", nil, nil), "unknown_update")
		t.same("the total", t.query(w, "total", nil), `10`)
		t.hasHistory(w, "SignalReceived UpdateAccepted ActivityScheduled ActivityCompleted UpdateCompleted")
	}},
	{"children", func(t *trial) {
		w := t.startParent("echo", raw(awkward))
		t.same("the result", t.result(w), awkward)
		t.hasHistory(w, "SignalReceived ChildWorkflowScheduled ChildRunStarted ChildRunCompleted WorkflowCompleted")
		t.same("the child's own result", t.result(t.Workflow(w.ID+"/child")), awkward)
		t.outside.broken.Store(`"break"`, true)
		t.same("a child's failure", t.result(t.startParent("remote", "break")), `"broken: it is broken"`)
		t.has("a child that cannot start", string(t.result(t.startParent("nothing", nil))), regexp.MustCompile(`^"unknown_workflow_type: `))
	}},
	{"a signal to another workflow", func(t *trial) {
		target := t.start("race", 3_600_000)
		t.same("the sender's result", t.result(t.start("notify", target.ID)), `"sent"`)
		t.same("the target's result", t.result(target), `"hello"`)
		t.has("a signal to nobody", string(t.result(t.start("notify", "nobody"))), regexp.MustCompile(`^"instance_not_found: `))
	}},
	{"cancellation", func(t *trial) {
		w := t.start("cancel", nil)
		t.same("the chunk", t.firstChunk(w), `"stalling"`)
		t.must(w.Cancel(t.ctx, "enough"))
		_ = t.ending(w, client.StatusCancelled)
		t.hasHistory(w, cleanUp)

		sleeper := t.start("sleep", 3_600_000)
		t.must(sleeper.Cancel(t.ctx, ""))
		_ = t.ending(sleeper, client.StatusCancelled)
	}},
	{"cancellation of a child", func(t *trial) {
		w := t.startParent("cancel", nil)
		child := t.Workflow(w.ID + "/child")
		t.until(func() bool { return len(all(t, w.History(t.ctx))) > 4 })
		t.firstChunk(child)
		t.must(w.Cancel(t.ctx, ""))
		t.has("the parent's result", string(t.result(w)), regexp.MustCompile(`^"cancelled: `))
		t.hasHistory(child, cleanUp)
		t.hasHistory(w, "SignalReceived ChildWorkflowScheduled ChildRunStarted CancelRequested StepCancelRequested ChildRunCancelled WorkflowCompleted")
	}},
	{"continue-as-new keeps unread signals", func(t *trial) {
		w := t.start("countdown", 2)
		for _, word := range strings.Fields("é 😀") {
			t.signal(w, "carried", word)
			t.signal(w, "go", "")
		}
		t.same("the result", t.result(w), `["é","😀"]`)
		runs, err := w.Runs(t.ctx)
		t.must(err)
		t.same("the number of runs", len(runs), `3`)
	}},
}

func (t *trial) startParent(childType string, input any) *client.Workflow {
	w := t.start("parent", object{"type": childType, "input": input})
	t.signal(w, "go", "")
	return w
}
