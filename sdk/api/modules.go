package api

import (
	"time"
)

// Deployment is a module that the server has accepted.
type Deployment struct {
	// Module is the SHA-256 of the module's bytes.
	Module     string   `json:"module"`
	Workflows  []string `json:"workflows" api:"null"`
	Activities []string `json:"activities"`
	// NativeActivities need the project's worker. They are not among Activities.
	NativeActivities []string `json:"native_activities,omitempty"`
	// Kept names the settings that a deploy which gave none has taken over from the last.
	Kept []string `json:"kept,omitempty" api:"always"`
	// Dropped names what the workflow types were deployed with before and no longer are, as in "secret api-key".
	Dropped []string `json:"dropped,omitempty" api:"always"`
}

// Module is one that the server has.
type Module struct {
	Hash       string    `json:"module"`
	Bytes      int64     `json:"bytes"`
	StoredAt   time.Time `json:"stored_at" api:"null"`
	Workflows  []string  `json:"workflows"`
	Activities []string  `json:"activities"`
	// NativeActivities need the project's worker. They are not among Activities.
	NativeActivities []string `json:"native_activities,omitempty"`
	// DeployedFor lists the workflow types whose new runs use it.
	DeployedFor []string `json:"deployed_for"`
	// OpenRuns includes BlockedRuns. MoreOpenRuns means that the server stopped counting.
	OpenRuns     int64 `json:"open_runs"`
	BlockedRuns  int64 `json:"blocked_runs"`
	MoreOpenRuns bool  `json:"more_open_runs"`
}

// ModuleList has the newest first.
type ModuleList struct {
	Modules []Module `json:"modules"`
}

// Settings say what a module's activities may reach.
type Settings struct {
	AllowHTTP []string          `json:"allow_http,omitzero"`
	Env       map[string]string `json:"env,omitzero"`
	Secrets   []string          `json:"secrets,omitzero"`
}

// UpgradeRequest moves an open run to another module.
type UpgradeRequest struct {
	Command
	Module           string    `json:"module" api:"required"`
	Settings         *Settings `json:"settings"`
	AllowChangedArgs bool      `json:"allow_changed_args"`
	DryRun           bool      `json:"dry_run"`
	DropSettings     bool      `json:"drop_settings"`
}

// Upgraded is what came of an upgrade.
type Upgraded struct {
	RunID          string `json:"run_id"`
	Outcome        string `json:"outcome"`
	PreviousModule string `json:"previous_module"`
	WasBlocked     bool   `json:"was_blocked"`
	// BlockedAgain means that the run has moved, and a later input among those that waited has blocked it.
	BlockedAgain bool `json:"blocked_again"`
	// Mismatch is set if the module does not replay the run, which then stays as it was.
	Mismatch *Mismatch `json:"mismatch" api:"optional"`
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
	Around []string `json:"around" api:"null"`
}

// UpgradeReply is what came of an upgrade, with what it was asked.
type UpgradeReply struct {
	Upgraded
	WorkflowID string `json:"workflow_id"`
	Module     string `json:"module"`
}
