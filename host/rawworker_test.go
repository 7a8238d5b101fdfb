package host_test

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"sync"

	"github.com/reprise-engine/reprise/wasm/history"
	"github.com/reprise-engine/reprise/wasm/payload"
)

// object is a JSON object in a request or a reply.
type object = map[string]any

// taskKind is a kind of task, as its routes spell it.
type taskKind string

const (
	workflowTasks   taskKind = "workflow"
	activityTasks   taskKind = "activity"
	queryTasks      taskKind = "query"
	validationTasks taskKind = "update-validation"
	// exchangedTasks are activities that come through the exchange.
	exchangedTasks taskKind = "exchange"
)

// rawWorker speaks the worker protocol over plain HTTP. Its methods never end
// the test, so any goroutine may call them. A changed copy is another worker.
type rawWorker struct {
	ctx                       context.Context
	url, namespace, id, queue string
}

var rawClient = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 64}}

// rawWorker returns a worker of this host that has yet to register.
func (n *node) rawWorker(id, queue string) rawWorker {
	return rawWorker{ctx: n.ctx, url: n.url, namespace: "default", id: id, queue: queue}
}

// on is the same worker, talking to another host.
func (w rawWorker) on(n *node) rawWorker {
	w.url = n.url
	return w
}

// rawReply has status zero, and err set, if no reply came.
type rawReply struct {
	status int
	header http.Header
	body   object
	err    error
}

func (r rawReply) String() string {
	shown := maps.Clone(r.body)
	delete(shown, "server_capabilities")
	delete(shown, "control_plane")
	return fmt.Sprintf("%d %.1500s (error: %v)", r.status, fmt.Sprint(shown), r.err)
}

// failure is nil for a status of 2xx.
func (r rawReply) failure() error {
	if r.err != nil || r.status/100 != 2 {
		return fmt.Errorf("the reply is %s", r)
	}
	return nil
}

// must returns the body of a reply that has to be a success.
func (c *cluster) must(r rawReply) object {
	c.t.Helper()
	c.check(r.failure())
	return r.body
}

func (c *cluster) refusedWith(r rawReply, status int, reason string) {
	c.t.Helper()
	if r.status != status || r.body["reason"] != reason {
		c.t.Fatalf("got %s, want %d %s", r, status, reason)
	}
}

// send makes a request below /api, whose body is the fields merged. Later ones win.
func (w rawWorker) send(method, path string, fields ...object) (r rawReply) {
	body := object{}
	for _, more := range fields {
		maps.Copy(body, more)
	}
	data, err := json.Marshal(body)
	if err != nil {
		return rawReply{err: err}
	}
	request, err := http.NewRequestWithContext(w.ctx, method, w.url+"/api"+path, bytes.NewReader(data))
	if err != nil {
		return rawReply{err: err}
	}
	request.Header.Set("X-Namespace", w.namespace)
	request.Header.Set("X-Durable-Workflow-Protocol-Version", "1.20")
	request.Header.Set("X-Durable-Workflow-Control-Plane-Version", "2")
	response, err := rawClient.Do(request)
	if err != nil {
		return rawReply{err: err}
	}
	data, err = io.ReadAll(response.Body)
	r.status, r.header = response.StatusCode, response.Header
	r.err = errors.Join(err, response.Body.Close(), json.Unmarshal(data, &r.body))
	return r
}

func (w rawWorker) post(path string, usual object, fields ...object) rawReply {
	return w.send(http.MethodPost, path, append([]object{usual}, fields...)...)
}

func (w rawWorker) register(fields ...object) rawReply {
	return w.post("/worker/register", object{"worker_id": w.id, "task_queue": w.queue, "runtime": "external"}, fields...)
}

func (w rawWorker) heartbeat() rawReply {
	return w.post("/worker/heartbeat", object{"worker_id": w.id})
}

func (w rawWorker) deregister() rawReply {
	return w.send(http.MethodDelete, "/worker/registrations/"+url.PathEscape(w.id))
}

// poll waits for the server's usual time, unless the fields have timeout_seconds.
func (w rawWorker) poll(kind taskKind, fields ...object) rawReply {
	if kind == exchangedTasks {
		return w.exchange(fields...)
	}
	return w.post("/worker/"+string(kind)+"-tasks/poll", object{"worker_id": w.id, "task_queue": w.queue}, fields...)
}

// sentIDs has the request IDs of exchanges, since a repeat has to say that it is one.
var sentIDs sync.Map

// exchange has room for three tasks, unless the fields say otherwise.
func (w rawWorker) exchange(fields ...object) rawReply {
	body := object{"worker_id": w.id, "task_queue": w.queue, "room": 3, "poll_request_id": freshName("exchange")}
	for _, more := range fields {
		maps.Copy(body, more)
	}
	_, body["repeat"] = sentIDs.LoadOrStore(fmt.Sprint(w.namespace, w.id, body["poll_request_id"]), true)
	return w.post("/worker/activity-tasks/exchange", body)
}

// tasks are those of an exchange.
func (r rawReply) tasks() (tasks []rawTask) {
	list, _ := r.body["tasks"].([]any)
	for _, task := range list {
		tasks = append(tasks, task.(object))
	}
	return tasks
}

// outcomes is the field of an exchange that ends each task with the members.
func outcomes(members object, tasks ...rawTask) object {
	var list []object
	for _, task := range tasks {
		outcome := object{"task_id": task["task_id"], "activity_attempt_id": task["activity_attempt_id"]}
		maps.Copy(outcome, members)
		list = append(list, outcome)
	}
	return object{"outcomes": list}
}

// receipts gives the reason for each outcome of an exchange, or else its status.
func (r rawReply) receipts() (words []string) {
	list, _ := r.body["outcomes"].([]any)
	for _, receipt := range list {
		words = append(words, fmt.Sprint(cmp.Or(receipt.(object)["reason"], receipt.(object)["status"])))
	}
	return words
}

// rawTask is a task as a poll gave it.
type rawTask object

// task is nil unless the poll got exactly one.
func (r rawReply) task() rawTask {
	if tasks := r.tasks(); len(tasks) == 1 {
		return tasks[0]
	}
	task, _ := r.body["task"].(object)
	return task
}

// leased returns the task of a poll that has to have one.
func (c *cluster) leased(r rawReply) rawTask {
	c.t.Helper()
	if r.task() == nil || r.body["poll_status"] != "leased" {
		c.t.Fatalf("got %s, want a task", r)
	}
	return r.task()
}

// identity returns the task's kind and ID, and the name of the field that has its attempt.
func (t rawTask) identity() (kind taskKind, id, attemptField string) {
	id, _ = cmp.Or(t["task_id"], t["query_task_id"], t["update_validation_task_id"]).(string)
	switch {
	case t["activity_attempt_id"] != nil:
		return activityTasks, id, "activity_attempt_id"
	case t["query_task_id"] != nil:
		return queryTasks, id, "query_task_attempt"
	case t["update_validation_task_id"] != nil:
		return validationTasks, id, "update_validation_attempt"
	}
	return workflowTasks, id, "workflow_task_attempt"
}

func (t rawTask) attempt() int {
	_, _, field := t.identity()
	number, _ := cmp.Or(t["attempt_number"], t[field]).(float64)
	return int(number)
}

// report sends an action, such as complete, under the task's attempt and this worker's name.
func (w rawWorker) report(task rawTask, action string, fields ...object) rawReply {
	kind, id, attemptField := task.identity()
	path := fmt.Sprintf("/worker/%s-tasks/%s/%s", kind, url.PathEscape(id), action)
	return w.post(path, object{"lease_owner": w.id, attemptField: task[attemptField]}, fields...)
}

// decide completes a workflow task.
func (w rawWorker) decide(task rawTask, commands ...object) rawReply {
	if len(commands) == 0 {
		return w.report(task, "fail", object{"failure": object{"type": "WorkflowTaskWaitingForHistory", "message": "waiting"}})
	}
	return w.report(task, "complete", object{"commands": commands})
}

// startRun starts a workflow on the worker's queue.
func (w rawWorker) startRun(workflowType, id string, fields ...object) rawReply {
	return w.post("/workflows", object{"workflow_type": workflowType, "workflow_id": id, "task_queue": w.queue}, fields...)
}

// inBackground makes a request while the test goes on.
func inBackground(request func() rawReply) <-chan rawReply {
	reply := make(chan rawReply, 1)
	go func() { reply <- request() }()
	return reply
}

// sealed puts JSON text in an Avro envelope.
func sealed(text string) payload.Envelope {
	envelope, err := payload.Seal(history.JSONPayload([]byte(text)))
	if err != nil {
		panic(err)
	}
	return envelope
}

// unsealed returns the JSON text of an envelope in a reply, or else what is wrong with it.
func unsealed(envelope any) string {
	field, _ := json.Marshal(envelope) // It was decoded from JSON.
	p, err := payload.Open(field)
	if err != nil {
		return err.Error()
	}
	text, err := payload.JSON(p)
	if err != nil {
		return err.Error()
	}
	return string(text)
}
