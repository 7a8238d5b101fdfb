package simulation

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/reprise-engine/reprise/sdk/client"
)

// decide is the code of the workflows on workers. None takes a kind of step twice in a run.
func (k *worker) decide(task *assignment) object {
	input, count := k.unseal(task.Arguments), func(kind string) int { return len(task.events(kind)) }
	for _, kind := range []string{"ActivityCompleted", "TimerScheduled", "TimerFired", "ChildWorkflowScheduled", "ChildRunCompleted", "SignalReceived", "SideEffectRecorded"} {
		if count(kind) > 1 {
			k.failf("a worker was shown %s %d times", kind, count(kind))
		}
	}
	commands := func(list ...object) object { return object{"commands": list} }
	done := object{"type": "complete_workflow", "result": seal(input)}
	switch is := func(workflow string) bool { return task.Workflow == workflow }; {
	case is("relay"):
		if list := k.relay(task, input, count); list != nil {
			return commands(list...)
		}
	case is("repair") && !k.mended[input]:
		return object{"failure": object{"type": "NonDeterministicReplayError"}}
	case is("repair"), is("redrive") && count("ActivityCompleted") == 1, is("patient") && count("ChildRunFailed") == 1 && count("ChildRetryScheduled") <= 1:
		return commands(done)
	case is("redrive") && count("ActivityFailed") == 1:
		return commands(object{"type": "fail_workflow", "message": "it is broken", "failed_step_sequence": 1})
	case is("redrive") && count("ActivityScheduled") == 0:
		return commands(activity("flaky", input))
	case is("patient") && count("SideEffectRecorded") == 0:
		return commands(object{"type": "record_side_effect", "result": 1}, object{"type": "record_version_marker", "change_id": "new", "version": 1},
			object{"type": "open_condition_wait", "timeout_seconds": 1})
	case is("patient") && count("ConditionWaitTimedOut") == 1 && count("ChildWorkflowScheduled") == 0:
		return commands(object{"type": "start_child_workflow", "workflow_type": "script", "arguments": seal([]string{"fail"}), "retry_policy": object{"max_attempts": 2}})
	case is("mail") && count("ConditionWaitOpened") == 0 && count("SignalReceived") == 0:
		return object{
			"commands":             []object{{"type": "open_condition_wait", "timeout_seconds": 1e8}},
			"message_stream_waits": []object{{"stream_name": "in", "after_position": 0}},
		}
	case is("mail") && count("SignalReceived") == 1:
		return object{"commands": []object{done}, "message_stream_cursors": []object{{"stream_name": "in", "through_position": 1}}}
	}
	return object{"failure": object{"type": "WorkflowTaskWaitingForHistory"}}
}

func activity(name, input string) object {
	retry := object{"max_attempts": 1000, "backoff_seconds": []float64{0.1}}
	return object{"type": "schedule_activity", "activity_type": name, "arguments": seal([]string{input}), "retry_policy": retry, "start_to_close_timeout": 20}
}

func (a *assignment) events(kind string) (payloads []map[string]json.RawMessage) {
	for _, e := range a.History {
		if e.Type == kind {
			payloads = append(payloads, e.Payload)
		}
	}
	return payloads
}

// relay is a workflow on a worker. Its first run has an activity and a timer, and its second a child and a signal.
func (k *worker) relay(task *assignment, input string, count func(string) int) []object {
	first := input == strings.ToLower(input)
	switch {
	case task.UpdateID != "":
		return []object{{"type": "complete_update", "update_id": task.UpdateID, "result": count("UpdateApplied") + 1}}
	case first && count("ActivityScheduled") == 0:
		return []object{activity("shout", input)}
	case first && count("ActivityCompleted") == 1 && count("TimerScheduled") == 0:
		return []object{{"type": "start_timer", "delay_seconds": 1}}
	case first && count("TimerFired") == 1:
		return []object{{"type": "continue_as_new", "arguments": seal([]string{k.unseal(task.events("ActivityCompleted")[0]["result"])})}}
	case !first && count("ChildWorkflowScheduled") == 0:
		return []object{{"type": "start_child_workflow", "workflow_type": "script", "arguments": seal([]string{"work " + input})}}
	case count("ChildRunCompleted") == 1 && count("SignalReceived") == 1:
		return []object{{"type": "complete_workflow", "result": seal(fmt.Sprint(k.unseal(task.events("ChildRunCompleted")[0]["result"]), "+", count("UpdateApplied")))}}
	case count("ChildRunCompleted") == 1 && count("SignalWaitOpened") == 0:
		return []object{{"type": "open_signal_wait", "signal_name": "go"}}
	}
	return nil
}

func (u *user) startOnWorkers(workflowType, input string) *client.Workflow {
	// A run takes its contract from a worker that is there.
	u.until(func() bool { return u.store.Count("default").Workers > 0 })
	_, err := u.Start(u.ctx, workflowType, input, client.ID(u.id), client.Queue("queue"))
	u.acknowledged(err, u.id, input)
	return u.Workflow(u.id)
}

func runOnWorkers(u *user) {
	workflowType, word := oneOf("repair", "redrive", "patient", "mail"), u.token()
	w := u.startOnWorkers(workflowType, word)
	switch workflowType {
	case "repair":
		u.stops(w, client.StatusBlocked)
		u.mended[word] = true
		needed, err := w.Repair(u.ctx)
		u.require(err == nil && needed, "the repair has given %v and %v", needed, err)
	case "redrive":
		u.stops(w, client.StatusFailed)
		u.mended[word] = true
		_, err := w.Redrive(u.ctx)
		u.check(err)
	case "mail":
		u.think()
		u.send(w, word, client.Key(word))
	}
	u.endsWith(w, word)
}

func runRelay(u *user) {
	w := u.startOnWorkers("relay", "baton")
	u.until(func() bool {
		description, err := w.Describe(u.ctx)
		u.check(err)
		return description.RunCount == 2
	})
	added := 0
	for range between(1, 4) {
		word, got := oneOf("good", "good", "bad")+u.token(), 0
		var err error
		// Workers that come and go can leave an inquiry unanswered, which its caller is told.
		u.until(func() bool {
			err = w.Update(u.ctx, "add", word, &got, client.RequestID(word))
			return err == nil || reasonOf(err) == "update_validator_rejected"
		})
		if u.equal("that "+word+" is rejected", err != nil, strings.HasPrefix(word, "bad")); err == nil {
			added++
			u.equal("the update's result", got, added)
		}
		u.until(func() bool { return w.Query(u.ctx, "count", nil, &got) == nil })
		u.equal("the query's result", got, added)
	}
	u.signal(w, "go", "finish")
	u.endsWith(w, fmt.Sprint("BATON+", added))
}
