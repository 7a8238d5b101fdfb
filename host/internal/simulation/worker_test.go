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

	"github.com/reprise-engine/reprise/sdk/api"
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
	Workflow        string          `json:"workflow_type"`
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
	// These are an exchange's.
	Tasks    []api.ExchangedTask  `json:"tasks"`
	Outcomes []api.OutcomeReceipt `json:"outcomes"`
}

// employ keeps a process running under the ID.
func (w *world) employ(id string) {
	for w.ctx.Err() == nil {
		k := &worker{world: w, id: id}
		k.token = k.post("/register", object{
			"runtime": "external", "supported_workflow_types": []string{"relay", "repair", "redrive", "patient", "mail"}, "supported_activity_types": []string{"shout", "flaky", "scarce"},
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
	for again := true; again; again = k.sleep(randomly(0, 300*time.Millisecond)) {
		body, _ := json.Marshal(all) // It holds only plain values.
		all["repeat"] = true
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
	k.checkGranted(id)
	report := func(kind, action string, fields object) {
		k.post("/"+kind+"-tasks/"+id+"/"+action, fields, object{
			"activity_attempt_id": task.AttemptID, "workflow_task_attempt": task.Attempt, "query_task_attempt": task.QueryAttempt, "update_validation_attempt": task.CheckAttempt,
		})
	}
	switch task.Kind {
	case "workflow":
		answer := k.decide(task)
		report("workflow", map[bool]string{true: "fail", false: "complete"}[answer["failure"] != nil], answer)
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

func (k *worker) checkGranted(taskID string) {
	if parts := strings.Split(taskID, "."); !k.granted[key{k.id, parts[0], parts[1] + "/" + parts[2]}] {
		k.failf("%s was given task %s, whose lease has not been committed", k.id, taskID)
	}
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
