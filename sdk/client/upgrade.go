package client

import (
	"context"
	"net/http"

	"github.com/reprise-engine/reprise/sdk/api"
	"github.com/reprise-engine/reprise/sdk/internal/endpoint"
)

// UpgradeOptions adjust an upgrade. The zero value works.
type UpgradeOptions struct {
	// DryRun does the checks and changes nothing.
	DryRun bool
	// AllowChangedArgs passes a command that differs from history only in its arguments or result.
	AllowChangedArgs bool
	// Settings says what the run's activities may reach from now on. If it is nil they
	// get what the module is deployed with, or failing that keep what they have.
	Settings *DeployOptions
	// DropSettings, here or in Settings, has the run keep none of its own. Without it, an upgrade
	// that would take any away is refused with the reason "settings_would_be_dropped".
	DropSettings bool
}

// The outcomes of an upgrade.
const (
	OutcomeUpgraded     = "upgraded"
	OutcomeWouldUpgrade = "would_upgrade"
	// OutcomeNotNeeded means that the run is on the module already.
	OutcomeNotNeeded = "not_needed"
	OutcomeMismatch  = "mismatch"
)

// Upgrade moves an open run to the module with that hash, which has been deployed
// or uploaded, if its history replays there. A blocked run resumes. No input that
// arrives meanwhile is lost or left unchecked.
func (w *Workflow) Upgrade(ctx context.Context, module string, o UpgradeOptions) (Upgraded, error) {
	b := newBody()
	b.field(fieldRequestID, endpoint.NewID())
	b.field("module", module)
	b.field("dry_run", o.DryRun)
	b.field("allow_changed_args", o.AllowChangedArgs)
	b.field("drop_settings", o.DropSettings || (o.Settings != nil && o.Settings.DropSettings))
	if s := o.Settings; s != nil {
		b.field("settings", api.Settings{AllowHTTP: s.AllowHTTP, Env: s.Env, Secrets: s.Secrets})
	}
	var u Upgraded
	err := w.post(ctx, "/upgrade", b, &u)
	return u, err
}

// Upload gives the server a module to upgrade runs to. New runs do not use it until it is deployed.
func (c *Client) Upload(ctx context.Context, wasm []byte) (Deployment, error) {
	var d Deployment
	err := c.call(ctx, &request{method: http.MethodPost, path: "/modules?deploy=false", body: wasm, binary: true}, &d)
	return d, err
}

// Modules lists the server's modules, the newest first.
func (c *Client) Modules(ctx context.Context) ([]Module, error) {
	reply, err := get[api.ModuleList](ctx, c, "/modules")
	return reply.Modules, err
}
