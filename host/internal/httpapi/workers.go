package httpapi

import (
	"github.com/reprise-engine/reprise/host/internal/roster"
	"github.com/reprise-engine/reprise/host/internal/workerapi"
	"github.com/reprise-engine/reprise/sdk/api"
)

func describeWorker(c *call) (*api.WorkerDescription, error) {
	registration, err := workerapi.Registration(c, api.WorkerRef{ID: api.Name(c.Name)})
	if err != nil {
		return nil, err
	}
	w, err := c.Node.Workers.Find(c.Context(), registration)
	if err != nil {
		return nil, err
	}
	return new(workerapi.Describe(c, w)), nil
}

func listWorkers(c *call) (*api.WorkerList, error) {
	workers, err := c.Node.Workers.List(c.Context(), c.Namespace)
	passes := func(filter, value string) bool { return c.Query.Get(filter) == "" || c.Query.Get(filter) == value }
	list := &api.WorkerList{Namespace: c.Namespace, StaleAfter: roster.StaleAfter.Seconds()}
	for _, w := range workers {
		d := workerapi.Describe(c, w)
		if passes("task_queue", d.Queue) && passes("status", d.Status) && passes("build_id", d.BuildID) {
			list.Workers = append(list.Workers, d)
		}
	}
	return list, err
}
