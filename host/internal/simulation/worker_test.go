package simulation

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"strings"
	"time"

	"github.com/reprise-engine/reprise/wasm/history"
	"github.com/reprise-engine/reprise/wasm/payload"
)

type object = map[string]any

// worker is one process that speaks the worker protocol. It goes on after it has been replaced, until it is told.
type worker struct {
	*world
	id, token string
	gone      bool
}

// assignment is a task of any kind, as a poll gives it.
type assignment struct {
	Kind            string          `json:"task_kind"`
	ID              string          `json:"task_id"`
	QueryID         string          `json:"query_task_id"`
	ValidationID    string          `json:"update_validation_task_id"`
	AttemptID       string          `json:"activity_attempt_id"`
	Attempt         int             `json:"workflow_task_attempt"`
	QueryAttempt    int             `json:"query_task_attempt"`
	CheckAttempt    int             `json:"update_validation_attempt"`
	Activity        string          `json:"activity_type"`
	UpdateID        string          `json:"workflow_update_id"`
	Arguments       json.RawMessage `json:"arguments"`
	UpdateArguments json.RawMessage `json:"update_arguments"`
	History         []struct {
		Type    string                     `json:"event_type"`
		Payload map[string]json.RawMessage `json:"payload"`
	} `json:"history_events"`
}

type workerReply struct {
	status int
	Token  string      `json:"registration_token"`
	Poll   string      `json:"poll_status"`
	Task   *assignment `json:"task"`
}

// employ keeps a process running under the ID.
func (w *world) employ(id string) {
	for w.ctx.Err() == nil {
		k := &worker{world: w, id: id}
		k.token = k.post("/register", object{
			"runtime": "external", "supported_workflow_types": []string{"relay"}, "supported_activity_types": []string{"shout", "flaky", "scarce"},
			"capabilities":               []string{"query_tasks", "update_validation_tasks"},
			"workflow_command_contracts": object{"relay": history.Contract{Updates: []string{"add"}, Validators: []string{"add"}}},
		}).Token
		for _, kind := range []string{"workflow", "activity", "activity", "query"} {
			w.running.Go(func() { k.poll(kind) })
		}
		for !k.gone && w.sleep(300*time.Millisecond) && !w.strikes(workerReplaced) {
		}
	}
}

// post sends the same request until a host answers it.
func (k *worker) post(path string, fields ...object) (reply workerReply) {
	all := object{"worker_id": k.id, "lease_owner": k.id, "task_queue": "queue", "registration_token": k.token}
	for _, more := range fields {
		maps.Copy(all, more)
	}
	body, _ := json.Marshal(all) // It holds only plain values.
	for again := true; again; again = k.sleep(randomly(0, 300*time.Millisecond)) {
		request, _ := http.NewRequestWithContext(k.ctx, http.MethodPost, "http://127.0.0.1/api/worker"+path, bytes.NewReader(body))
		request.Header.Set("X-Durable-Workflow-Protocol-Version", "1.20")
		response, err := k.RoundTrip(request)
		if err != nil {
			continue
		}
		err = json.NewDecoder(response.Body).Decode(&reply)
		switch reply.status, _ = response.StatusCode, response.Body.Close(); {
		case err != nil || reply.status == http.StatusUnprocessableEntity || reply.status == http.StatusBadRequest:
			k.failf("%s %s got status %d (%v)", path, body, reply.status, err)
		case reply.status != http.StatusServiceUnavailable:
			return reply
		}
	}
	return workerReply{}
}

func (k *worker) poll(kind string) {
	for k.ctx.Err() == nil {
		request := object{"poll_request_id": fmt.Sprint(rand.Uint64()), "timeout_seconds": oneOf(2, 20), "lease_seconds": oneOf(0, 3)}
		if kind == "workflow" {
			request["task_kinds"] = []string{"workflow", "update_validation"}
		}
		reply := k.post("/"+kind+"-tasks/poll", request)
		if reply.status != http.StatusOK || reply.Poll == "stale_worker_registration" || (reply.Task != nil && k.strikes(workerDies)) {
			k.gone = true
			return
		}
		if reply.Task != nil {
			k.perform(reply.Task)
		} else if k.gone {
			// A query poll is not told that its worker is stale.
			return
		}
	}
}

func (k *worker) perform(task *assignment) {
	id := cmp.Or(task.ID, task.QueryID, task.ValidationID)
	if parts := strings.Split(id, "."); !k.granted[key{k.id, parts[0], parts[1] + "/" + parts[2]}] {
		k.failf("%s was given task %s, whose lease has not been committed", k.id, id)
	}
	report := func(kind, action string, fields object) {
		k.post("/"+kind+"-tasks/"+id+"/"+action, fields, object{
			"activity_attempt_id": task.AttemptID, "workflow_task_attempt": task.Attempt, "query_task_attempt": task.QueryAttempt, "update_validation_attempt": task.CheckAttempt,
		})
	}
	switch task.Kind {
	case "workflow":
		if commands := k.relay(task); commands != nil {
			report("workflow", "complete", object{"commands": commands})
		} else {
			report("workflow", "fail", object{"failure": object{"type": "WorkflowTaskWaitingForHistory"}})
		}
	case "query":
		report("query", "complete", object{"result": len(task.events("UpdateApplied"))})
	case "update_validation":
		if strings.Contains(k.unseal(task.UpdateArguments), "bad") {
			report("update-validation", "reject", object{"failure": object{"message": "that is bad"}})
		} else {
			report("update-validation", "approve", nil)
		}
	default:
		name := k.unseal(task.Arguments)
		if k.sleep(randomly(0, 400*time.Millisecond)); oneIn(3) {
			report("activity", "heartbeat", nil)
		}
		if broken := task.Activity == "flaky" && !k.mended[name]; broken || oneIn(6) {
			report("activity", "fail", object{"failure": object{"type": "broken", "non_retryable": broken}})
		} else {
			report("activity", "complete", object{"result": seal(strings.ToUpper(name))})
		}
	}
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
func (k *worker) relay(task *assignment) []object {
	input, count := k.unseal(task.Arguments), func(kind string) int { return len(task.events(kind)) }
	for _, kind := range []string{"ActivityScheduled", "ActivityCompleted", "TimerScheduled", "TimerFired", "ChildWorkflowScheduled", "ChildRunCompleted", "SignalReceived"} {
		if count(kind) > 1 {
			k.failf("a worker was shown %s %d times", kind, count(kind))
		}
	}
	first := input == strings.ToLower(input)
	switch {
	case task.UpdateID != "":
		return []object{{"type": "complete_update", "update_id": task.UpdateID, "result": count("UpdateApplied") + 1}}
	case first && count("ActivityScheduled") == 0:
		retry := object{"max_attempts": 1000, "backoff_seconds": []float64{0.1}}
		return []object{{"type": "schedule_activity", "activity_type": "shout", "arguments": seal([]string{input}), "retry_policy": retry, "start_to_close_timeout": 20}}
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

func seal(value any) payload.Envelope {
	text, _ := json.Marshal(value) // Callers give only text.
	envelope, _ := payload.Seal(history.JSONPayload(text))
	return envelope
}

// unseal reads a string, or a list that has one.
func (w *world) unseal(envelope json.RawMessage) (text string) {
	p, err := payload.Open(envelope)
	if err == nil {
		envelope, err = payload.JSON(p)
	}
	if err = cmp.Or(err, json.Unmarshal(bytes.Trim(envelope, "[]"), &text)); err != nil {
		w.failf("a worker cannot read %s: %v", envelope, err)
	}
	return text
}
