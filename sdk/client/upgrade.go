package client

import (
	"context"
	"net/http"
	"time"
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

// Upgraded is what came of an upgrade.
type Upgraded struct {
	RunID          string `json:"run_id"`
	Outcome        string `json:"outcome"`
	PreviousModule string `json:"previous_module"`
	WasBlocked     bool   `json:"was_blocked"`
	// BlockedAgain means that the run has moved, and a later input among those that waited has blocked it.
	BlockedAgain bool `json:"blocked_again"`
	// Mismatch is set if the module does not replay the run, which then stays as it was.
	Mismatch *Mismatch `json:"mismatch"`
}

// Mismatch says where and how a module fails to replay a run.
type Mismatch struct {
	// Kind is command, arguments or refused, or else how the code crashed, such as panic.
	Kind string `json:"kind"`
	// Step is the first that differs, and Event the one that the code was answering.
	Step  int64 `json:"step"`
	Event int64 `json:"event"`
	// History and Code say what each side has at that step.
	History string `json:"history"`
	Code    string `json:"code"`
	// Location is the file and line of the code, and Stack how it got there.
	Location string `json:"location"`
	Stack    string `json:"stack"`
	// Cause is the same for all runs that fail for the same reason.
	Cause string `json:"cause"`
	// Around has a line for each event nearby, which begins with its number.
	Around []string `json:"around"`
}

// Upgrade moves an open run to the module with that hash, which has been deployed
// or uploaded, if its history replays there. A blocked run resumes. No input that
// arrives meanwhile is lost or left unchecked.
func (w *Workflow) Upgrade(ctx context.Context, module string, o UpgradeOptions) (Upgraded, error) {
	b := newBody()
	b.field(fieldRequestID, newID())
	b.field("module", module)
	b.field("dry_run", o.DryRun)
	b.field("allow_changed_args", o.AllowChangedArgs)
	b.field("drop_settings", o.DropSettings || (o.Settings != nil && o.Settings.DropSettings))
	if s := o.Settings; s != nil {
		b.field("settings", map[string]any{"allow_http": s.AllowHTTP, "env": s.Env, "secrets": s.Secrets})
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

// Module is one that the server has.
type Module struct {
	Hash       string    `json:"module"`
	Bytes      int64     `json:"bytes"`
	StoredAt   time.Time `json:"stored_at"`
	Workflows  []string  `json:"workflows"`
	Activities []string  `json:"activities"`
	// DeployedFor lists the workflow types whose new runs use it.
	DeployedFor []string `json:"deployed_for"`
	// OpenRuns includes BlockedRuns. MoreOpenRuns means that the server stopped counting.
	OpenRuns     int64 `json:"open_runs"`
	BlockedRuns  int64 `json:"blocked_runs"`
	MoreOpenRuns bool  `json:"more_open_runs"`
}

// Modules lists the server's modules, the newest first.
func (c *Client) Modules(ctx context.Context) ([]Module, error) {
	var reply struct {
		Modules []Module `json:"modules"`
	}
	err := c.call(ctx, &request{method: http.MethodGet, path: "/modules"}, &reply)
	return reply.Modules, err
}
