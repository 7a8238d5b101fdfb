package httpapi

import (
	"net/http"

	"github.com/reprise-engine/reprise/host/internal/access"
	"github.com/reprise-engine/reprise/host/internal/catalog"
	"github.com/reprise-engine/reprise/host/internal/engine"
	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/plugins/store"
)

func upgrade(c *call) (reply, error) {
	var body struct {
		commandBody
		Module           string            `json:"module"`
		Settings         *catalog.Settings `json:"settings"`
		AllowChangedArgs bool              `json:"allow_changed_args"`
		DryRun           bool              `json:"dry_run"`
		DropSettings     bool              `json:"drop_settings"`
	}
	if _, err := c.readCommand(&body); err != nil {
		return reply{}, err
	}
	if body.Module == "" {
		return reply{}, problem.Field("module", "is required: it is the hash of a module that the server has")
	}
	// Settings decide which secrets and hosts the code can reach.
	if err := c.require(access.Admin); err != nil && body.Settings != nil {
		return reply{}, err
	}
	u, err := c.engine.Upgrade(c.Context(), c.Target, engine.Upgrade{
		Module: body.Module, Settings: body.Settings, DropSettings: body.DropSettings,
		AllowChangedArgs: body.AllowChangedArgs, DryRun: body.DryRun,
	})
	view := object{
		"workflow_id": c.WorkflowID, "run_id": u.Run.RunID, "module": body.Module, "previous_module": u.Run.Module,
		"was_blocked": u.Run.Status == machine.Blocked, "blocked_again": u.BlockedAgain, "outcome": "upgraded",
	}
	switch {
	case u.Needless:
		view["outcome"] = "not_needed"
	case u.Finding != nil:
		view["outcome"], view["mismatch"] = "mismatch", u.Finding
	case body.DryRun:
		view["outcome"] = "would_upgrade"
	}
	return reply{http.StatusOK, view}, err
}

// maxCountedRuns bounds the rows that are read to count one module's open runs.
const maxCountedRuns = 10_000

func listModules(c *call) (reply, error) {
	modules, err := c.engine.Catalog.Modules(c.Context(), c.Namespace)
	if err != nil {
		return reply{}, err
	}
	views := make([]object, len(modules))
	for i, m := range modules {
		views[i] = object{
			"module": m.Hash, "bytes": m.Bytes, "stored_at": timestamp(m.StoredAt),
			"workflows": orEmpty(m.Workflows), "activities": orEmpty(m.Activities), "deployed_for": orEmpty(m.DeployedFor),
		}
		if err := c.countOpenRuns(views[i], m.Hash); err != nil {
			return reply{}, err
		}
	}
	return ok(object{"modules": views})
}

func (c *call) countOpenRuns(view object, module string) error {
	query := store.RunQuery{Namespace: c.Namespace, Module: module, Statuses: []string{string(machine.Running), string(machine.Blocked)}, Limit: store.DefaultLimit}
	open, blocked, more := 0, 0, true
	for more && open < maxCountedRuns {
		runs, moreRuns, err := c.engine.Store.ListRuns(c.Context(), query)
		if err != nil {
			return err
		}
		for i := range runs {
			if open, query.BeforeID = open+1, runs[i].RunID; runs[i].Status == machine.Blocked {
				blocked++
			}
		}
		more = moreRuns
	}
	view["open_runs"], view["blocked_runs"], view["more_open_runs"] = open, blocked, more
	return nil
}
