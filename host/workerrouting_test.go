package host_test

import (
	"net/http"
	"testing"
)

func lookOnce(w rawWorker, kind taskKind) rawTask {
	return w.poll(kind, object{"timeout_seconds": 0}).task()
}

func TestATaskGoesOnlyToItsNamespaceQueueTypeAndBuild(t *testing.T) {
	n := newCluster(t).startHost()
	right := n.rawWorker("right", "q")
	n.must(right.post("/namespaces", object{"name": "other"}))
	v1 := object{"build_id": "v1"}
	n.must(right.register(orderWorker, v1))
	n.must(right.startRun("order", "o"))

	foreign, elsewhere, unable, newer := right, n.rawWorker("elsewhere", "r"), n.rawWorker("unable", "q"), n.rawWorker("newer", "q")
	foreign.namespace = "other"
	n.must(foreign.register(orderWorker, v1))
	n.must(elsewhere.register(orderWorker, v1))
	n.must(unable.register(v1, object{"supported_workflow_types": []string{"refund"}, "supported_activity_types": []string{"refund"}}))
	n.must(newer.register(orderWorker, object{"build_id": "v2"}))
	onlyRightGets := func(kind taskKind) rawTask {
		for _, wrong := range []rawWorker{foreign, elsewhere, unable, newer} {
			n.equal("the task of "+wrong.id+" in "+wrong.namespace, lookOnce(wrong, kind), rawTask(nil))
		}
		return n.leased(right.poll(kind))
	}
	task := onlyRightGets(workflowTasks)
	n.refusedWith(foreign.decide(task, schedule("charge")), 404, "task_not_found")
	n.must(right.decide(task, schedule("charge"), schedule("ship", "queue", "r")))
	n.equal("the activity on another queue", n.leased(elsewhere.poll(activityTasks))["activity_type"], "ship")
	n.equal("the activity on the run's queue", onlyRightGets(activityTasks)["activity_type"], "charge")

	n.refusedWith(foreign.send(http.MethodGet, "/workflows/o"), 404, "instance_not_found")
	n.refusedWith(right.poll(activityTasks, object{"task_queue": "r"}), 409, "task_queue_mismatch")
	n.refusedWith(right.poll(activityTasks, object{"build_id": "v2"}), 409, "build_id_mismatch")
	n.refusedWith(n.rawWorker("nobody", "q").poll(activityTasks), 412, "worker_not_registered")
	foreign.namespace = "missing"
	n.refusedWith(foreign.heartbeat(), 404, "namespace_not_found")
}

func TestAQueryNeedsTheFingerprintOfItsRun(t *testing.T) {
	n := newCluster(t).startHost()
	fingerprint := func(value string) object { return object{"workflow_definition_fingerprints": object{"order": value}} }
	same, changed := n.rawWorker("same", "q"), n.rawWorker("changed", "q")
	n.must(same.register(orderWorker, fingerprint("a")))
	n.must(same.startRun("order", "o"))
	n.refusedWith(same.register(orderWorker, fingerprint("b")), 409, "workflow_definition_changed")
	n.must(changed.register(orderWorker, fingerprint("b")))
	n.must(changed.decide(n.leased(changed.poll(workflowTasks))))

	answer := inBackground(func() rawReply { return same.post("/workflows/o/query/state", nil) })
	n.equal("the query for other code", changed.poll(queryTasks, object{"timeout_seconds": 1}).task(), rawTask(nil))
	n.must(same.report(n.leased(same.poll(queryTasks)), "complete", object{"result": "fine"}))
	n.equal("result", n.must(<-answer)["result"], "fine")
}

func TestCallsAreCheckedAgainstTheContract(t *testing.T) {
	n := newCluster(t).startHost()
	w := n.rawWorker("w", "q")
	takesInt := func(name string) []object {
		return []object{{"name": name, "parameters": []object{{"name": "amount", "type": "int", "required": true}}}}
	}
	n.must(w.register(orderWorker, object{"workflow_command_contracts": object{"order": object{
		"signals": []string{"pay"}, "queries": []string{"due"}, "updates": []string{"set"}, "update_validators": []string{},
		"signal_contracts": takesInt("pay"), "query_contracts": takesInt("due"), "update_contracts": takesInt("set"),
	}}}))
	n.must(w.startRun("order", "o"))
	// A query would wait a second behind an open workflow task.
	n.must(w.decide(n.leased(w.poll(workflowTasks, noWait))))
	for _, c := range []struct{ kind, name, unknown string }{
		{"signal", "pay", "unknown_signal"}, {"query", "due", "rejected_unknown_query"}, {"update", "set", "unknown_update"},
	} {
		n.refusedWith(w.post("/workflows/o/"+c.kind+"/other", nil), 404, c.unknown)
		for _, input := range [][]any{{}, {"one"}, {1.5}, {1, 2}} {
			n.refusedWith(w.post("/workflows/o/"+c.kind+"/"+c.name, object{"input": input}), 422, "invalid_"+c.kind+"_arguments")
		}
	}
	n.must(w.post("/workflows/o/signal/pay", object{"input": []any{1}}))
	n.equal("history", n.eventTypes(n.Workflow("o")), "StartAccepted WorkflowStarted SignalReceived")
}

func TestAStartWithNoQueueNeedsAWorkerThatListedTheType(t *testing.T) {
	n := newCluster(t).startHost()
	w := n.rawWorker("w", "q")
	n.must(w.register(orderWorker))
	n.must(w.deregister())
	_, err := n.Start(n.ctx, "ordre", nil)
	n.refused(err, "unknown_workflow_type", "ordre", "order", "part")

	run := n.start("order", nil)
	wait := n.describe(run).WaitingOn[0]
	n.equal("the wait", []any{wait.Queue, wait.Unpolled}, []any{"q", true})
	n.must(w.register(orderWorker))
	n.equal("unpolled once a worker is back", n.describe(run).WaitingOn[0].Unpolled, false)
}

func TestAnUnsupportedRouteNamesItsFeature(t *testing.T) {
	n := newCluster(t).startHost()
	reply := n.rawWorker("w", "q").post("/workflows/o/archive", nil)
	n.refusedWith(reply, http.StatusNotImplemented, "unsupported")
	n.contains(reply.body["message"].(string), "archiving")
}

func TestNewRunsGoToThePromotedBuildAndNeverToADrainingOne(t *testing.T) {
	n := newCluster(t).startHost()
	older, newer := n.rawWorker("older", "q"), n.rawWorker("newer", "q")
	for _, w := range []rawWorker{older, newer} {
		n.must(w.register(object{"build_id": w.id, "supported_workflow_types": []string{"order"}}))
	}
	for _, c := range []struct {
		action, build string
		taker         rawWorker
	}{{"drain", "newer", older}, {"resume", "newer", newer}, {"promote", "older", older}, {"drain", "older", newer}} {
		n.must(older.post("/task-queues/q/build-ids/"+c.action, object{"build_id": c.build}))
		n.must(older.startRun("order", c.action+c.build))
		task := n.leased(c.taker.poll(workflowTasks, object{"timeout_seconds": 0}))
		n.equal("the run", task["workflow_id"], c.action+c.build)
	}
}
