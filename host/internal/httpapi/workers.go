package httpapi

import (
	"cmp"
	"net/http"
	"slices"

	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/host/internal/roster"
	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/host/internal/workers"
	"github.com/reprise-engine/reprise/wasm/history"
)

// maxListed bounds each list of a registration, since a poll reads a queue for each type.
const maxListed = 2000

var runtimes = []string{"php", "python", "rust", "typescript", "go", "java", "external"}

type registerBody struct {
	ID               name                           `json:"worker_id"`
	Queue            name                           `json:"task_queue"`
	Runtime          string                         `json:"runtime"`
	SDKVersion       name                           `json:"sdk_version"`
	Build            name                           `json:"build_id"`
	Workflows        []name                         `json:"supported_workflow_types"`
	Activities       []name                         `json:"supported_activity_types"`
	Capabilities     []name                         `json:"capabilities"`
	Fingerprints     table[string]                  `json:"workflow_definition_fingerprints"`
	Contracts        table[loose[history.Contract]] `json:"workflow_command_contracts"`
	MaxWorkflowTasks int64                          `json:"max_concurrent_workflow_tasks"`
	MaxActivityTasks int64                          `json:"max_concurrent_activity_tasks"`
}

func register(c *call) (reply, error) {
	var body registerBody
	if err := c.readJSON(&body); err != nil {
		return reply{}, err
	}
	w, err := c.workerOf(&body)
	if err == nil {
		err = c.node.Workers.Register(c.Context(), c.Namespace, w)
	}
	if err != nil {
		return reply{}, err
	}
	view := c.workerView(w)
	view["registered"], view["registration_token"], view["heartbeat_interval_seconds"] = true, w.Token(), roster.HeartbeatEvery.Seconds()
	return reply{http.StatusCreated, view}, nil
}

func (c *call) workerOf(body *registerBody) (*roster.Worker, error) {
	l := c.engine.Limits
	w := &roster.Worker{
		ID: cmp.Or(string(body.ID), rows.NewID().String()), Queue: string(body.Queue), Runtime: body.Runtime,
		SDKVersion: string(body.SDKVersion), Build: string(body.Build), Fingerprints: body.Fingerprints, Contracts: map[string]*history.Contract{},
		MaxWorkflowTasks: body.MaxWorkflowTasks, MaxActivityTasks: body.MaxActivityTasks,
	}
	faults := []error{
		l.CheckName("worker_id", w.ID), l.CheckName("task_queue", w.Queue),
		l.CheckOptionalName("sdk_version", w.SDKVersion), l.CheckOptionalName("build_id", w.Build),
	}
	if !slices.Contains(runtimes, w.Runtime) {
		faults = append(faults, problem.Field("runtime", "is %.100q: it must be one of %v", w.Runtime, runtimes))
	}
	distinct := func(field string, names []name) (list []string) {
		if len(names) > maxListed {
			faults = append(faults, problem.Field(field, "has %d names; the limit is %d", len(names), maxListed))
			return nil
		}
		for _, n := range names {
			if faults = append(faults, l.CheckName(field, string(n))); !slices.Contains(list, string(n)) {
				list = append(list, string(n))
			}
		}
		return list
	}
	w.Workflows, w.Activities = distinct("supported_workflow_types", body.Workflows), distinct("supported_activity_types", body.Activities)
	w.Capabilities = distinct("capabilities", body.Capabilities)
	for _, workflowType := range w.Workflows {
		faults = append(faults, l.CheckOptionalName("workflow_definition_fingerprints", w.Fingerprints[workflowType]))
		if contract := body.Contracts[workflowType]; contract.given {
			slices.Sort(contract.value.Validators)
			contract.value.Validators = slices.Compact(contract.value.Validators)
			w.Contracts[workflowType] = &contract.value
		}
	}
	return w, cmp.Or(append(faults, l.CheckValue("the registration", encoded(object{"": w})))...)
}

type workerBody struct {
	ID    name   `json:"worker_id"`
	Token string `json:"registration_token"`
}

func (c *call) registration(body workerBody) (workers.Registration, error) {
	return workers.Registration{Namespace: c.Namespace, WorkerID: string(body.ID), Token: body.Token}, c.engine.Limits.CheckName("worker_id", string(body.ID))
}

func workerHeartbeat(c *call) (reply, error) {
	var body workerBody
	if err := c.readJSON(&body); err != nil {
		return reply{}, err
	}
	registration, err := c.registration(body)
	if err != nil {
		return reply{}, err
	}
	w, err := c.node.Workers.Heartbeat(c.Context(), registration)
	if err != nil {
		return reply{}, err
	}
	return ok(object{
		"worker_id": w.ID, "acknowledged": true, "registration_token": w.Token(),
		"heartbeat_interval_seconds": roster.HeartbeatEvery.Seconds(), "stale_after_seconds": roster.StaleAfter.Seconds(),
	})
}

func deregister(c *call) (reply, error) {
	registration, err := c.registration(workerBody{name(c.name), c.query.Get("registration_token")})
	if err != nil {
		return reply{}, err
	}
	recovered, err := c.node.Workers.Deregister(c.Context(), registration)
	return reply{http.StatusOK, object{"worker_id": c.name, "outcome": "deregistered", "recovered_workflow_task_count": recovered}}, err
}

func (c *call) workerView(w *roster.Worker) object {
	status := "active"
	if !w.LiveAt(c.now()) {
		status = "stale"
	}
	return object{
		"worker_id": w.ID, "namespace": c.Namespace, "task_queue": w.Queue, "runtime": w.Runtime, "sdk_version": optional(w.SDKVersion),
		"build_id": optional(w.Build), "status": status, "is_stale": status == "stale", "capabilities": orEmpty(w.Capabilities),
		"supported_workflow_types": orEmpty(w.Workflows), "supported_activity_types": orEmpty(w.Activities),
		"max_concurrent_workflow_tasks": w.MaxWorkflowTasks, "max_concurrent_activity_tasks": w.MaxActivityTasks,
		"registered_at": timestamp(w.RegisteredAt), "last_heartbeat_at": timestamp(w.SeenAt), "updated_at": timestamp(w.SeenAt),
	}
}

func orEmpty(list []string) []string { return append([]string{}, list...) }

func describeWorker(c *call) (reply, error) {
	registration, err := c.registration(workerBody{ID: name(c.name)})
	if err != nil {
		return reply{}, err
	}
	w, err := c.node.Workers.Find(c.Context(), registration)
	if err != nil {
		return reply{}, err
	}
	return ok(c.workerView(w))
}

func listWorkers(c *call) (reply, error) {
	workers, err := c.node.Workers.List(c.Context(), c.Namespace)
	views := []object{}
	for _, w := range workers {
		view := c.workerView(w)
		if c.passesFilters(view, "task_queue", "status", "build_id") {
			views = append(views, view)
		}
	}
	return reply{http.StatusOK, object{"namespace": c.Namespace, "workers": views, "stale_after_seconds": roster.StaleAfter.Seconds()}}, err
}
