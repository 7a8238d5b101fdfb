package host_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/reprise-engine/reprise/sdk/client"
)

// workerRun is a run of the type "order", with a raw worker that decides for it.
type workerRun struct {
	*node
	w   rawWorker
	run *client.Workflow
}

var orderWorker = object{
	"supported_workflow_types": []string{"order", "part"}, "supported_activity_types": []string{"charge", "ship"},
	"capabilities": []string{"query_tasks"},
}

// onWorker runs a test with the run kept in memory, and with it loaded anew for each turn.
func onWorker(t *testing.T, test func(workerRun)) {
	for name, options := range map[string][]option{"cached": nil, "evicted": {evictAlways}} {
		t.Run(name, func(t *testing.T) {
			n := newCluster(t).startHost(options...)
			r := workerRun{n, n.rawWorker("w", "q"), n.Workflow("o")}
			n.must(r.w.register(orderWorker))
			n.must(r.w.startRun("order", "o", object{"input": []any{7}}))
			test(r)
		})
	}
}

func (r workerRun) next(fields ...object) rawTask {
	r.t.Helper()
	return r.leased(r.w.poll(workflowTasks, fields...))
}

// answer takes the next workflow task, and completes it with the commands.
func (r workerRun) answer(commands ...object) rawTask {
	r.t.Helper()
	task := r.next()
	r.must(r.w.decide(task, commands...))
	return task
}

func (r workerRun) hasNoTask(kind taskKind) {
	r.t.Helper()
	r.equal("the poll's status", r.must(r.w.poll(kind, object{"timeout_seconds": 0}))["poll_status"], "empty")
}

// skip moves the clock on in steps, between which the worker says that it is alive.
func (r workerRun) skip(d time.Duration) {
	for ; d > 0; d -= 30 * time.Second {
		r.clock.skip(min(d, 30*time.Second))
		r.must(r.w.heartbeat())
	}
}

func shownEvents(task object) (events []object) {
	for _, event := range task["history_events"].([]any) {
		events = append(events, event.(object))
	}
	return events
}

// shown lists the events of a task after the start, each with its step if it has one.
func shown(task object) string {
	var words []string
	for _, event := range shownEvents(task) {
		word := event["event_type"].(string)
		if step := event["payload"].(object)["sequence"]; step != nil {
			word += fmt.Sprint(":", step)
		}
		words = append(words, word)
	}
	return strings.Join(words[slices.Index(words, "WorkflowStarted")+1:], " ")
}

func lastShown(task object) object {
	events := shownEvents(task)
	return events[len(events)-1]["payload"].(object)
}

func schedule(activity string, fields ...any) object {
	command := object{"type": "schedule_activity", "activity_type": activity}
	for i := 0; i < len(fields); i += 2 {
		command[fields[i].(string)] = fields[i+1]
	}
	return command
}

func failed(kind, message string) object {
	return object{"failure": object{"type": kind, "message": message}}
}

func TestAnInputDuringATaskIsShownAfterItsCommands(t *testing.T) {
	onWorker(t, func(r workerRun) {
		task := r.next()
		r.equal("arguments", unsealed(task["arguments"]), "[7]")
		r.signal(r.run, "first", 1)
		r.signal(r.run, "second", 2)
		r.must(r.w.decide(task, schedule("charge"), object{"type": "start_timer", "delay_seconds": 600}))
		r.equal("history", r.eventTypes(r.run), "StartAccepted WorkflowStarted SignalReceived SignalReceived ActivityScheduled TimerScheduled")

		task = r.next(object{"history_page_size": 1})
		events := task["history_events"].([]any)
		for page := object(task); page["next_history_page_token"] != nil; {
			page = r.must(r.w.report(task, "history", object{"next_history_page_token": page["next_history_page_token"]}))
			events = append(events, page["history_events"].([]any)...)
		}
		r.equal("the pages", shown(object{"history_events": events}), "ActivityScheduled:1 TimerScheduled:2 SignalReceived SignalReceived")
		for i, event := range events {
			r.equal("sequence", event.(object)["sequence"], float64(i+1))
		}
		r.refusedWith(r.w.report(task, "history", object{"next_history_page_token": "x"}), 422, "validation_failed")
	})
}

func TestAPendingStepThatIsSentAgainIsScheduledOnce(t *testing.T) {
	onWorker(t, func(r workerRun) {
		r.answer(schedule("charge", "arguments", sealed(`[1]`)))
		r.signal(r.run, "nudge", nil)
		r.answer(schedule("charge", "arguments", sealed(`[1]`)))
		r.must(r.w.report(r.leased(r.w.poll(activityTasks)), "complete", object{"result": sealed(`9007199254740993`)}))
		r.hasNoTask(activityTasks)

		task := r.answer(schedule("charge", "arguments", sealed(`[1]`)))
		r.equal("shown", shown(task), "ActivityScheduled:1 SignalReceived ActivityStarted:1 ActivityCompleted:1")
		r.equal("result", unsealed(lastShown(task)["result"]), "9007199254740993")
		r.equal("the same call, made after the first has ended", unsealed(r.leased(r.w.poll(activityTasks))["arguments"]), "[1]")
	})
}

func TestARetryDoesNotWakeTheWorkflow(t *testing.T) {
	onWorker(t, func(r workerRun) {
		r.answer(schedule("charge", "retry_policy", object{"max_attempts": 5, "backoff_seconds": []int{20}, "non_retryable_error_types": []string{"Declined"}}))
		first := r.leased(r.w.poll(activityTasks))
		r.must(r.w.report(first, "fail", failed("Busy", "try later")))
		r.hasNoTask(activityTasks)
		r.hasNoTask(workflowTasks)
		r.skip(20 * time.Second)

		second := r.leased(r.w.poll(activityTasks))
		r.equal("the retry", []any{second.attempt(), second["activity_execution_id"]}, []any{2, first["activity_execution_id"]})
		r.refusedWith(r.w.report(first, "complete"), 409, "stale_attempt")
		r.must(r.w.report(second, "fail", failed("Declined", "no money")))
		last := lastShown(r.next())
		r.equal("the failure", []any{last["exception_type"], last["message"]}, []any{"Declined", "no money"})
	})
}

func TestEachTimeOutOfAnActivityOnAWorker(t *testing.T) {
	onWorker(t, func(r workerRun) {
		task := r.next()
		for _, kind := range []string{"start_to_close", "heartbeat", "schedule_to_close", "schedule_to_start"} {
			r.must(r.w.decide(task, schedule("charge", kind+"_timeout", 25)))
			var attempt rawTask
			if kind != "schedule_to_start" {
				attempt = r.leased(r.w.poll(activityTasks))
			}
			r.skip(25 * time.Second)
			task = r.next()
			r.equal("timeout_kind", lastShown(task)["timeout_kind"], kind)
			if attempt != nil {
				r.equal("a late result after "+kind, r.w.report(attempt, "complete").status, http.StatusConflict)
			}
			r.hasNoTask(activityTasks)
		}
	})
}

func TestAConditionWaitKeepsItsDeadlineAcrossSignals(t *testing.T) {
	onWorker(t, func(r workerRun) {
		wait := object{"type": "open_condition_wait", "condition_key": "paid", "condition_wait_occurrence_id": "a", "timeout_seconds": 600}
		r.answer(wait)
		r.equal("waits on", r.describe(r.run).WaitingOn[0].Name, "paid")
		r.skip(9 * time.Minute)
		r.signal(r.run, "unrelated", nil)
		r.answer(wait)
		r.hasNoTask(workflowTasks)
		r.skip(time.Minute)
		r.equal("shown", shown(r.next()), "ConditionWaitOpened:1 TimerScheduled:1 SignalReceived ConditionWaitSatisfied:1 TimerCancelled:1 "+
			"ConditionWaitOpened:2 TimerScheduled:2 TimerFired:2 ConditionWaitTimedOut:2")
	})
}

func TestAChildOnAWorkerIsRetriedAndEndsWithItsParent(t *testing.T) {
	onWorker(t, func(r workerRun) {
		r.answer(object{"type": "start_child_workflow", "workflow_type": "part", "arguments": sealed(`["x"]`), "retry_policy": object{"max_attempts": 2}})
		r.answer(object{"type": "fail_workflow", "message": "not yet"})
		second := r.answer(object{"type": "complete_workflow", "result": sealed(`"made"`)})
		r.equal("the second try", []any{second["workflow_type"], unsealed(second["arguments"])}, []any{"part", `["x"]`})

		task := r.answer(object{"type": "start_child_workflow", "workflow_type": "part", "parent_close_policy": "terminate"})
		r.equal("the child's result", unsealed(lastShown(task)["result"]), `"made"`)
		child := r.Workflow(r.answer()["workflow_id"].(string))
		r.must(r.w.post("/workflows/o/cancel", nil))
		r.equal("the child's end", r.failureOf(child).Status, client.StatusTerminated)
	})
}

func TestARefusedAnswerChangesNothing(t *testing.T) {
	onWorker(t, func(r workerRun) {
		task := r.next()
		for want, commands := range map[string][]object{
			"upsert_memo":     {schedule("charge"), {"type": "upsert_memo"}},
			"closes the run":  {{"type": "complete_workflow"}, schedule("charge")},
			"activity_type":   {schedule(" ")},
			"delay_seconds":   {{"type": "start_timer"}},
			"is not open":     {{"type": "complete_update", "update_id": "u"}},
			"worker sessions": {schedule("charge", "worker_session", object{"id": 1})},
			"arguments":       {schedule("charge", "arguments", object{"codec": "avro", "blob": "AAAA"})},
		} {
			reply := r.w.decide(task, commands...)
			r.equal(want, reply.status, http.StatusUnprocessableEntity)
			r.contains(reply.body["message"].(string), want)
		}
		other := r.w
		other.id = "other"
		r.refusedWith(other.decide(task, schedule("charge")), 409, "lease_owner_mismatch")
		r.refusedWith(r.w.report(task, "heartbeat", object{"workflow_task_attempt": 2}), 409, "workflow_task_attempt_mismatch")
		r.equal("history", r.eventTypes(r.run), "StartAccepted WorkflowStarted")

		r.must(r.w.decide(task, schedule("charge")))
		r.refusedWith(r.w.decide(task, schedule("charge")), 409, "task_not_leased")
		r.signal(r.run, "nudge", nil)
		task = r.next()
		r.must(r.w.post("/workflows/o/terminate", nil))
		r.refusedWith(r.w.decide(task, schedule("ship")), 409, "run_closed")
	})
}

func TestAWorkerThatCannotReplayBlocksTheRunUntilRepair(t *testing.T) {
	onWorker(t, func(r workerRun) {
		r.must(r.w.report(r.next(), "fail", failed("OSError", "disk full")))
		wait := r.describe(r.run).WaitingOn[0]
		r.equal("the wait", []any{wait.Kind, wait.LastError}, []any{"workflow_task", "disk full"})
		second := r.next()
		r.equal("attempt", second.attempt(), 2)

		r.must(r.w.report(second, "fail", failed("NonDeterministicReplayError", "step 1 differs")))
		r.contains(r.describe(r.run).Blocked.Reason, "step 1 differs")
		r.signal(r.run, "meanwhile", nil)
		r.hasNoTask(workflowTasks)
		for _, want := range []bool{true, false} {
			needed, err := r.run.Repair(r.ctx)
			r.check(err)
			r.equal("repair was needed", needed, want)
		}
		r.contains(shown(r.answer(object{"type": "complete_workflow", "result": sealed(`"mended"`)})), "SignalReceived")
		r.equal("result", resultOf[string](r.node, r.run), "mended")
	})
}

func TestContinueAsNewOnAWorkerHandsOnWhatWasNotRead(t *testing.T) {
	onWorker(t, func(r workerRun) {
		for _, id := range []string{"m1", "m2"} {
			r.must(r.w.post("/workflows/o/message-streams/in/messages", object{"message_id": id, "input": []any{id}}))
		}
		task := r.next()
		r.signal(r.run, "late", 1)
		commands := object{"commands": []object{{"type": "continue_as_new", "arguments": sealed(`[8]`)}}}
		through := func(position int) object {
			return object{"message_stream_cursors": []object{{"stream_name": "in", "through_position": position}}}
		}
		r.refusedWith(r.w.report(task, "complete", commands, through(3)), 422, "validation_failed")
		r.must(r.w.report(task, "complete", commands, through(1)))

		next := r.next()
		r.equal("arguments", unsealed(next["arguments"]), "[8]")
		var signals string
		for _, event := range shownEvents(next)[1:] {
			signals += fmt.Sprint(event["payload"].(object)["signal_name"], unsealed(event["payload"].(object)["arguments"]))
		}
		r.contains(signals, "late[1]", `"through_position":1`, `"message_id":"m2"`)
		r.equal("the message that was read comes again", strings.Contains(signals, "m1"), false)
	})
}

func TestARedriveOnAWorkerKeepsTheStepsThatSucceeded(t *testing.T) {
	onWorker(t, func(r workerRun) {
		r.answer(schedule("charge"))
		r.must(r.w.report(r.leased(r.w.poll(activityTasks)), "complete", object{"result": sealed(`"paid"`)}))
		r.answer(schedule("ship"))
		r.must(r.w.report(r.leased(r.w.poll(activityTasks)), "fail", failed("NoVan", "no van")))
		r.answer(object{"type": "fail_workflow", "message": "no van", "failed_step_sequence": 2})
		r.equal("resumes at", r.must(r.w.post("/workflows/o/redrive", nil))["resume_step_sequence"], 2.0)

		var types string
		for _, event := range shownEvents(r.answer(schedule("ship"))) {
			types += event["event_type"].(string) + " "
		}
		r.equal("outcomes shown", []int{strings.Count(types, "ActivityCompleted"), strings.Count(types, "ActivityFailed")}, []int{1, 0})
		r.equal("the activity", r.leased(r.w.poll(activityTasks))["activity_type"], "ship")
		r.hasNoTask(activityTasks)
	})
}
