package workerapi

import (
	"cmp"
	"encoding/json"
	"net/http"
	"slices"

	"github.com/reprise-engine/reprise/host/internal/httpcall"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/host/internal/roster"
	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/host/internal/workers"
	"github.com/reprise-engine/reprise/sdk/api"
	"github.com/reprise-engine/reprise/wasm/history"
)

// maxListed bounds each list of a registration, since a poll reads a queue for each type.
const maxListed = 2000

// maxNativePairs does the same for native activities, which have a queue for each workflow type.
const maxNativePairs = 20_000

var runtimes = []string{"php", "python", "rust", "typescript", "go", "java", "external"}

// registration registers a worker, in place of any that has its ID.
type registration struct {
	api.RegisterRequest
	// Contracts list the handlers of each workflow type.
	Contracts api.Table[api.Loose[history.Contract]] `json:"workflow_command_contracts"`
}

func register(c *call, body *registration) (*api.RegisterReply, error) {
	w, err := workerOf(c, body)
	if err == nil {
		err = c.Node.Workers.Register(c.Context(), c.Namespace, w)
	}
	if err != nil {
		return nil, err
	}
	c.Status = http.StatusCreated
	return &api.RegisterReply{WorkerDescription: Describe(c, w), Terms: termsOf(w), Registered: true}, nil
}

func termsOf(w *roster.Worker) api.Terms {
	return api.Terms{Token: w.Token(), IntervalSeconds: roster.HeartbeatEvery.Seconds()}
}

func workerOf(c *call, body *registration) (*roster.Worker, error) {
	l := c.Engine.Limits
	w := &roster.Worker{
		ID: cmp.Or(string(body.ID), rows.NewID().String()), Queue: string(body.Queue), Runtime: body.Runtime,
		SDKVersion: string(body.SDKVersion), Build: string(body.Build), Fingerprints: body.Fingerprints,
		Contracts:        map[string]*history.Contract{},
		MaxWorkflowTasks: body.MaxWorkflowTasks, MaxActivityTasks: body.MaxActivityTasks,
	}
	faults := []error{
		l.CheckName("worker_id", w.ID), l.CheckName("task_queue", w.Queue),
		l.CheckOptionalName("sdk_version", w.SDKVersion), l.CheckOptionalName("build_id", w.Build),
	}
	if !slices.Contains(runtimes, w.Runtime) {
		faults = append(faults, problem.Field("runtime", "is %.100q: it must be one of %v", w.Runtime, runtimes))
	}
	distinct := func(field string, names []api.Name) (list []string) {
		if len(names) > maxListed {
			faults = append(faults, problem.Field(field, "has %d names; the limit is %d", len(names), maxListed))
			return nil
		}
		for _, n := range names {
			faults = append(faults, l.CheckName(field, string(n)))
			if !slices.Contains(list, string(n)) {
				list = append(list, string(n))
			}
		}
		return list
	}
	w.Workflows, w.Activities =
		distinct("supported_workflow_types", body.Workflows), distinct("supported_activity_types", body.Activities)
	w.Capabilities = distinct("capabilities", body.Capabilities)
	w.NativeTo = distinct("native_workflow_types", body.NativeTo)
	if pairs := len(w.NativeTo) * len(w.Activities); pairs > maxNativePairs {
		faults = append(faults, problem.Field("native_workflow_types",
			"and the activities make %d pairs; the limit is %d, so split the project", pairs, maxNativePairs))
	}
	for _, workflowType := range w.Workflows {
		faults = append(faults, l.CheckOptionalName("workflow_definition_fingerprints", w.Fingerprints[workflowType]))
		if contract := body.Contracts[workflowType]; contract.Given {
			slices.Sort(contract.Value.Validators)
			contract.Value.Validators = slices.Compact(contract.Value.Validators)
			w.Contracts[workflowType] = &contract.Value
		}
	}
	stored, err := json.Marshal(object{"": w})
	return w, cmp.Or(append(faults, err, l.CheckValue("the registration", stored))...)
}

// Registration checks the name of a worker.
func Registration(c *call, worker api.WorkerRef) (workers.Registration, error) {
	r := workers.Registration{Namespace: c.Namespace, WorkerID: string(worker.ID), Token: worker.Token}
	return r, c.Engine.Limits.CheckName("worker_id", r.WorkerID)
}

func workerHeartbeat(c *call, body *api.WorkerRef) (*api.WorkerHeartbeatReply, error) {
	r, err := Registration(c, *body)
	if err != nil {
		return nil, err
	}
	w, err := c.Node.Workers.Heartbeat(c.Context(), r)
	if err != nil {
		return nil, err
	}
	return &api.WorkerHeartbeatReply{
		Terms: termsOf(w), ID: w.ID, Acknowledged: true, StaleAfter: roster.StaleAfter.Seconds(),
	}, nil
}

// Deregister removes the worker that the path names, and frees its tasks.
func Deregister(c *call) (*api.DeregisterReply, error) {
	r, err := Registration(c, api.WorkerRef{ID: api.Name(c.Name), Token: c.Query.Get("registration_token")})
	if err != nil {
		return nil, err
	}
	recovered, err := c.Node.Workers.Deregister(c.Context(), r)
	return &api.DeregisterReply{ID: c.Name, Outcome: "deregistered", Recovered: recovered}, err
}

// Describe shows a worker as it stands now.
func Describe(c *call, w *roster.Worker) api.WorkerDescription {
	d := api.WorkerDescription{
		Worker: api.Worker{
			ID: w.ID, Namespace: c.Namespace, Queue: w.Queue, Runtime: w.Runtime, SDKVersion: w.SDKVersion,
			BuildID: w.Build, Status: "active", Workflows: w.Workflows, Activities: w.Activities,
			RegisteredAt: httpcall.Time(w.RegisteredAt), LastHeartbeatAt: httpcall.Time(w.SeenAt),
		},
		Capabilities: w.Capabilities, MaxWorkflowTasks: w.MaxWorkflowTasks, MaxActivityTasks: w.MaxActivityTasks,
		UpdatedAt: httpcall.Time(w.SeenAt),
	}
	if !w.LiveAt(c.Now()) {
		d.Status, d.IsStale = "stale", true
	}
	return d
}
