package main

import (
	"net/http"
	"slices"

	"github.com/reprise-engine/reprise/wasm/history"
	"github.com/reprise-engine/reprise/wasm/payload"
)

func get(path string) step            { return step{Method: http.MethodGet, Path: path} }
func post(path string, body any) step { return step{Method: http.MethodPost, Path: path, Body: body} }
func put(path string, body any) step  { return step{Method: http.MethodPut, Path: path, Body: body} }

func (s step) wanting(want object) step {
	s.Want = want
	return s
}

func (s step) until(holds object) step {
	s.Until = holds
	return s
}

func input(arguments ...any) object { return object{"input": append([]any{}, arguments...)} }

// start runs the guest's workflow, and what names a verb of testdata/guest.
func start(id, what string) step {
	return post("/workflows", object{"workflow_type": "saved", "workflow_id": id, "input": []string{what}})
}

func signalRun(id, name string, arguments ...any) step {
	return post("/workflows/"+id+"/signal/"+name, input(arguments...))
}

func send(id, text string) step {
	return post("/workflows/"+id+"/message-streams/in/messages", object{"message_id": text, "input": []string{text}})
}

func setSecret(name, value string) step { return put("/secrets/"+name, []byte(value)) }

func deleteSecret(name string) step { return step{Method: http.MethodDelete, Path: "/secrets/" + name} }

// waiting waits until the run is waiting on just these kinds of thing.
func waiting(id string, kinds ...string) step {
	var waits []object
	for _, kind := range kinds {
		waits = append(waits, object{"kind": kind})
	}
	return get("/workflows/" + id).until(object{"waiting_on": waits})
}

func reaches(id, status string) step { return get("/workflows/" + id).until(object{"status": status}) }

// ends waits for the run to end, or to be blocked, and wants the result.
func ends(id string, result any) step {
	return get("/workflows/" + id + "/result?wait_seconds=60").wanting(object{"status": "completed", "output": result})
}

func register(queue string) step {
	return post("/worker/register", object{
		"worker_id": queue, "task_queue": queue, "runtime": "external",
		"supported_workflow_types": []string{"on-" + queue}, "supported_activity_types": []string{"pack"},
	})
}

func poll(kind, queue string) step {
	return post("/worker/"+kind+"-tasks/poll", object{"worker_id": queue, "task_queue": queue}).until(object{"poll_status": "leased"})
}

func decide(queue string, command object) step {
	return post("/worker/workflow-tasks/{{task_id}}/complete",
		object{"lease_owner": queue, "workflow_task_attempt": "{{workflow_task_attempt}}", "commands": []object{command}})
}

// pack has a worker run the activity that waits in a queue.
func pack(queue string, then ...step) []step {
	return slices.Concat([]step{
		register(queue),
		poll("activity", queue).wanting(object{"task": object{"activity_type": "pack", "arguments": sealed([]string{"parcel"})}}),
		post("/worker/activity-tasks/{{task_id}}/complete",
			object{"lease_owner": queue, "activity_attempt_id": "{{activity_attempt_id}}", "result": sealed("packed")}),
	}, then)
}

// sealed returns a value as workers have it.
func sealed(value any) payload.Envelope {
	envelope, err := payload.Seal(history.JSONPayload(encode(value)))
	if err != nil {
		panic(err) // The values are literals in this package.
	}
	return envelope
}
