package main

import (
	"encoding/json"
	"time"

	"github.com/reprise-engine/reprise/sdk/client"
	"github.com/reprise-engine/reprise/wasm/history"
)

// An entry drives a workflow, whose type is also its ID and the name of its
// export. All runs that begin meanwhile are exported into the folder.
type entry struct {
	folder, workflow string
	drive            func(*recording)
}

// value is spelled so that a host which encoded it again would show.
var value = json.RawMessage(`{"z":[1.0,9007199254740993],"a":"é"}`)

var entries = []entry{
	{"activities", "activities", completes},
	{"remote", "remote", completes},
	{"side-effects", "side-effects", completes},
	{"time-and-random", "time-and-random", completes},
	{"wasi", "wasi", completes},
	{"timers", "timers", func(r *recording) {
		r.start()
		r.await(r.run, history.TimerFired)
		r.finish("hurry")
	}},
	{"timers", "overdue", func(r *recording) {
		r.start(client.RunTimeout(time.Second))
		r.await(r.run, history.WorkflowTimedOut)
	}},
	{"signals", "signals", func(r *recording) {
		r.check(r.run.Signal(r.ctx, "add", "early", client.OrStart("signals", value)))
		r.signal("add")
		r.finish("end")
	}},
	{"queries", "queries", func(r *recording) {
		r.start()
		r.send()
		r.ask("state", "failing", "unknown")
	}},
	{"updates", "updates", func(r *recording) {
		r.start()
		r.check(r.run.Update(r.ctx, "set", value, nil))
		r.refused(r.run.Update(r.ctx, "spoil", value, nil))
		r.refused(r.run.Update(r.ctx, "bad", value, nil))
		r.finish("end")
	}},
	{"messages", "messages", func(r *recording) {
		r.start()
		r.send()
		r.send(client.Key("k"), client.CorrelationID("c"), client.Channel("h"), client.Metadata(map[string]string{"a": "b"}))
		r.finish("end")
	}},
	{"children", "children", func(r *recording) {
		r.start()
		child := r.client.Workflow("child-terminated")
		r.await(r.run, history.ChildRunCancelled)
		r.await(child, history.MessagePublished)
		r.check(child.Terminate(r.ctx, "no longer needed"))
		r.await(r.run, history.WorkflowCompleted)
	}},
	{"signalling", "signalling", func(r *recording) {
		_, err := r.client.Start(r.ctx, "listener", value, client.ID("listener"))
		r.check(err)
		completes(r)
	}},
	{"cancellation", "cancellation", func(r *recording) {
		r.start()
		r.check(r.run.Cancel(r.ctx, "no longer needed"))
		r.await(r.run, history.WorkflowCancelled)
	}},
	{"cancellation", "terminated", func(r *recording) {
		r.start()
		r.check(r.run.Terminate(r.ctx, "no longer needed"))
	}},
	{"patches", "patches", func(r *recording) {
		r.deploy("before.wat")
		r.start()
		r.upgrade()
		r.finish("end")
	}},
	{"attributes", "attributes", func(r *recording) {
		r.deploy("before.wat")
		r.start()
		r.upgrade()
		r.finish("end")
	}},
	{"continue-as-new", "continue-as-new", func(r *recording) {
		r.start()
		r.signal("next")
		r.finish("end")
	}},
	{"redrive", "redrive", func(r *recording) {
		r.start()
		r.await(r.run, history.WorkflowFailed)
		_, err := r.run.Redrive(r.ctx)
		r.check(err)
		r.await(r.run, history.WorkflowCompleted)
	}},
	{"upgrade", "upgrade", func(r *recording) {
		r.deploy("before.wat")
		r.start()
		r.signal("go")
		r.await(r.run, history.WorkflowBlocked)
		r.signal("end")
		r.upgrade()
		r.await(r.run, history.WorkflowCompleted)
	}},
	{"open", "open", func(r *recording) {
		r.start()
		r.signal("unanswered")
		r.ask("state")
	}},
	{goFolder, "corpus", func(r *recording) {
		for id, workers := range map[string]int{"corpus": 3, "corpus-wide": 6} {
			run, err := r.client.Start(r.ctx, "corpus", workers, client.ID(id))
			if r.check(err); err == nil {
				r.check(run.Signal(r.ctx, "end", "bye"))
				r.await(run, history.WorkflowCompleted)
			}
		}
	}},
}

func completes(r *recording) {
	r.start()
	r.await(r.run, history.WorkflowCompleted)
}
