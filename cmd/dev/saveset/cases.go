package main

import (
	"net/http"
	"net/url"
)

// maxPending is the inbox's limit while a set is saved, so that a third message stays on its way.
const maxPending = "2"

// savedCase leaves something in the store, and says how to finish it later.
type savedCase struct {
	name           string
	before, finish []step
	// runs are the IDs whose reads and exports are kept. The default is the case's name.
	runs []string
	// replayOn is the module that replays those exports, if it is not the first.
	replayOn string
	onWorker bool
}

// cases takes the hash of the second module, and a token that may only read.
func cases(second, reader string) []savedCase {
	upgrade := func(id string) step {
		return post("/workflows/"+id+"/upgrade", object{"module": second}).wanting(object{"outcome": "upgraded"})
	}
	ask := object{"input": []string{"asked"}, "request_id": "ask-1"}
	// The text has what a database or a codec might change.
	const text = "é😀 \x00 \\ ' \""
	return []savedCase{{
		name:   "completed",
		before: []step{start("completed", "return "+text), reaches("completed", "completed")},
		finish: []step{ends("completed", "first: "+text)},
	}, {
		name:   "signal",
		before: []step{start("signal", "signal"), waiting("signal", "signal")},
		finish: []step{signalRun("signal", "go", text), ends("signal", "first: "+text)},
	}, {
		name:   "long-sleep",
		before: []step{start("long-sleep", "select"), waiting("long-sleep", "timer", "signal")},
		finish: []step{signalRun("long-sleep", "go", "roused"), ends("long-sleep", "first: roused")},
	}, {
		name:   "message",
		before: []step{start("message", "receive"), waiting("message", "message"), send("message", "one")},
		finish: []step{
			send("message", "one").wanting(object{"duplicate": true}), send("message", "two"), send("message", "three"),
			ends("message", "first: one two three"),
		},
	}, {
		name:   "pending-messages",
		before: []step{start("pending-messages", "receive-later"), waiting("pending-messages", "signal"), send("pending-messages", "one"), send("pending-messages", "two")},
		finish: []step{send("pending-messages", "three"), signalRun("pending-messages", "go", ""), ends("pending-messages", "first: one two three")},
	}, {
		name: "pending-delivery",
		before: []step{
			start("pending-delivery", "send latecomer"), waiting("pending-delivery", "signal"),
			get("/workflows/latecomer/messages").until(object{"messages": []object{{"payload": "one"}, {"payload": "two"}}}),
		},
		finish: []step{
			start("latecomer", "receive"), ends("latecomer", "first: one two three"),
			signalRun("pending-delivery", "go", "sent"), ends("pending-delivery", "first: sent"),
		},
	}, {
		name:   "published",
		before: []step{start("published", "publish"), waiting("published", "signal")},
		finish: []step{signalRun("published", "go", "done"), ends("published", "first: done")},
	}, {
		name: "child", runs: []string{"parent", "child"},
		before: []step{
			start("parent", "child child"), waiting("child", "signal"),
			get("/workflows/parent/history?next_page_token=NQ==").until(object{"events": []object{{"event_type": "ChildRunStarted"}}}),
		},
		finish: []step{signalRun("child", "go", "grown"), ends("parent", "first: first: grown")},
	}, {
		name:   "retry",
		before: []step{start("retry", "retry"), get("/workflows/retry").until(object{"waiting_on": []object{{"last_error": "not yet"}}})},
		finish: []step{post("/workflows/retry/retry", object{}), ends("retry", "first: attempt 2")},
	}, {
		name:   "remote-activity",
		before: []step{start("remote-activity", "remote dock"), get("/workflows/remote-activity").until(object{"waiting_on": []object{{"name": "pack"}}})},
		finish: pack("dock", ends("remote-activity", "first: packed")),
	}, {
		name: "update",
		before: []step{
			start("update", "update"), get("/workflows/update/history?next_page_token=Mw==").until(object{"events": []object{{"event_type": "ActivityCompleted"}}}),
			post("/workflows/update/update/ask", ask).wanting(object{"update_status": "accepted"}),
		},
		finish: []step{
			signalRun("update", "go", "answered"), ends("update", "first: asked answered"),
			post("/workflows/update/update/ask", ask).wanting(object{"update_status": "completed", "result": "asked answered"}),
		},
	}, {
		name: "continued",
		before: []step{
			start("continued", "continue"), signalRun("continued", "go", "carried"), signalRun("continued", "continue"),
			get("/workflows/continued").until(object{"run_count": 2, "waiting_on": []object{{"kind": "signal"}}}),
		},
		finish: []step{signalRun("continued", "go", "over"), ends("continued", "first: carried over")},
	}, {
		name: "redriven",
		before: []step{
			deleteSecret("early"), start("redriven", "secret-first early"), reaches("redriven", "failed"), setSecret("early", "bird"),
			post("/workflows/redriven/redrive", object{}), waiting("redriven", "signal"),
		},
		finish: []step{signalRun("redriven", "go", "flies"), ends("redriven", "first: hello bird flies")},
	}, {
		name:   "failed",
		before: []step{deleteSecret("late"), start("failed", "secret-first late"), reaches("failed", "failed")},
		finish: []step{
			// A set holds bodies as JSON, so the quotes are part of this secret.
			put("/secrets/late", "owl"), post("/workflows/failed/redrive", object{}), signalRun("failed", "go", "flies"),
			ends("failed", `first: hello "owl" flies`),
		},
	}, {
		name: "upgraded", replayOn: secondModule,
		before: []step{start("upgraded", "signal"), waiting("upgraded", "signal"), upgrade("upgraded")},
		finish: []step{signalRun("upgraded", "go", "moved"), ends("upgraded", "second: moved")},
	}, {
		name: "blocked", replayOn: secondModule,
		before: []step{start("blocked", "panic"), signalRun("blocked", "go", "fatal"), reaches("blocked", "blocked"), signalRun("blocked", "go", "waited")},
		finish: []step{upgrade("blocked"), ends("blocked", "second: fatal waited")},
	}, {
		name:   tallyID,
		before: []step{start(tallyID, "tally"), waiting(tallyID, "signal"), signalRun(tallyID, "add", 40)},
		finish: []step{signalRun(tallyID, "add", 2), signalRun(tallyID, "add", -1), ends(tallyID, "first: 42")},
	}, {
		name: "on-worker", onWorker: true,
		before: []step{
			register("shop"), post("/workflows", object{"workflow_type": "on-shop", "workflow_id": "on-worker", "task_queue": "shop"}),
			poll("workflow", "shop"), decide("shop", object{"type": "schedule_activity", "activity_type": "pack", "arguments": sealed([]string{"parcel"})}),
		},
		finish: pack("shop",
			poll("workflow", "shop").wanting(object{"task": object{"history_events": []object{
				{"event_type": "StartAccepted"}, {"event_type": "WorkflowStarted"}, {"event_type": "ActivityScheduled"},
				{"event_type": "ActivityStarted"}, {"event_type": "ActivityCompleted"},
			}}}),
			decide("shop", object{"type": "complete_workflow", "result": sealed("shipped")}), ends("on-worker", "shipped")),
	}, {
		name:   "secret",
		before: []step{start("secret", "secret kept"), waiting("secret", "signal")},
		finish: []step{signalRun("secret", "go", ""), ends("secret", "first: hello sesame")},
	}, {
		name: "attributes",
		before: []step{
			post("/search-attributes", object{"name": "Total", "type": "int"}),
			post("/workflows", object{
				"workflow_type": "saved", "workflow_id": "attributes", "input": []string{"tag"},
				"search_attributes": object{"Tier": "gold"}, "memo": object{"note": text}, "business_key": "order-7",
			}),
			waiting("attributes", "signal"),
		},
		finish: []step{
			get("/workflows?query=" + url.QueryEscape(`Tier = "gold" AND Total >= 100`)).wanting(object{"workflows": []object{{"workflow_id": "attributes"}}}),
			signalRun("attributes", "go", "found"), ends("attributes", "first: found"),
		},
	}, {
		name: "schedule", runs: []string{},
		before: []step{post("/schedules", object{
			"schedule_id": "rare", "spec": object{"intervals": []object{{"every": "876000h"}}},
			"action": object{"workflow_type": "saved", "input": []string{"child scheduled"}},
		})},
		finish: []step{
			post("/schedules/rare/trigger", object{}).wanting(object{"outcome": "triggered"}),
			waiting("scheduled", "signal"), signalRun("scheduled", "go", "fired"), ends("scheduled", "first: fired"),
		},
	}, {
		name: "tokens", runs: []string{},
		finish: []step{
			{Method: http.MethodGet, Path: "/workflows", Token: reader},
			{Method: http.MethodGet, Path: "/secrets", Token: reader, Status: http.StatusForbidden},
			{Method: http.MethodGet, Path: "/workflows", Token: "wrong", Status: http.StatusUnauthorized},
		},
	}, {
		name: "settings", runs: []string{},
		before: []step{
			post("/namespaces", object{"name": "other", "description": text, "retention_days": 30}),
			put("/activity-limits/pack", object{"max_concurrent": 3}),
		},
		finish: []step{get("/namespaces/other").wanting(object{"description": text, "retention_days": 30})},
	}}
}
