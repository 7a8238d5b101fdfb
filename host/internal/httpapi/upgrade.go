package httpapi

import (
	"github.com/reprise-engine/reprise/host/internal/access"
	"github.com/reprise-engine/reprise/host/internal/catalog"
	"github.com/reprise-engine/reprise/host/internal/engine"
	"github.com/reprise-engine/reprise/host/internal/httpcall"
	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/plugins/store"
	"github.com/reprise-engine/reprise/sdk/api"
)

func upgrade(c *call, body *api.UpgradeRequest) (*api.UpgradeReply, error) {
	if body.Module == "" {
		return nil, problem.Field("module", "is required: it is the hash of a module that the server has")
	}
	// Settings decide which secrets and hosts the code can reach.
	if err := require(c, access.Admin); err != nil && body.Settings != nil {
		return nil, err
	}
	u, err := c.Engine.Upgrade(c.Context(), c.Target, engine.Upgrade{
		Module: body.Module, Settings: (*catalog.Settings)(body.Settings), DropSettings: body.DropSettings,
		AllowChangedArgs: body.AllowChangedArgs, DryRun: body.DryRun,
	})
	reply := &api.UpgradeReply{WorkflowID: c.WorkflowID, Module: body.Module, Upgraded: api.Upgraded{
		RunID: u.Run.RunID, Outcome: "upgraded", PreviousModule: u.Run.Module,
		WasBlocked: u.Run.Status == machine.Blocked, BlockedAgain: u.BlockedAgain,
	}}
	switch {
	case u.Needless:
		reply.Outcome = "not_needed"
	case u.Finding != nil:
		reply.Outcome, reply.Mismatch = "mismatch", (*api.Mismatch)(u.Finding)
	case body.DryRun:
		reply.Outcome = "would_upgrade"
	}
	return reply, err
}

// maxCountedRuns bounds the rows that are read to count one module's open runs.
const maxCountedRuns = 10_000

func listModules(c *call) (*api.ModuleList, error) {
	modules, err := c.Engine.Catalog.Modules(c.Context(), c.Namespace)
	if err != nil {
		return nil, err
	}
	list := &api.ModuleList{Modules: make([]api.Module, len(modules))}
	for i, m := range modules {
		list.Modules[i] = api.Module{
			Hash: m.Hash, Bytes: int64(m.Bytes), StoredAt: httpcall.Time(m.StoredAt),
			Workflows: m.Workflows, Activities: m.Activities, NativeActivities: m.NativeActivities, DeployedFor: m.DeployedFor,
		}
		if err := countOpenRuns(c, &list.Modules[i]); err != nil {
			return nil, err
		}
	}
	return list, nil
}

func countOpenRuns(c *call, m *api.Module) error {
	query := store.RunQuery{Namespace: c.Namespace, Module: m.Hash, Statuses: rows.OpenStatuses}
	for page, err := range store.Pages(c.Context(), c.Engine.Store.Runs, query) {
		m.MoreOpenRuns = m.OpenRuns >= maxCountedRuns
		if err != nil || m.MoreOpenRuns {
			return err
		}
		for _, run := range page {
			m.OpenRuns++
			if run.Status == string(machine.Blocked) {
				m.BlockedRuns++
			}
		}
	}
	return nil
}
