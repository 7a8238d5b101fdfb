package api

import (
	"encoding/json"
	"time"
)

// Health says whether a host can serve. A check of the process alone has only a Status.
type Health struct {
	Status string    `json:"status" enum:"live,serving,unavailable"`
	Time   time.Time `json:"timestamp,omitzero"`
	// Checks has "ok" or an error, for the store and for the broker.
	Checks  map[string]string `json:"checks,omitzero"`
	Reason  string            `json:"reason,omitzero"`
	Message string            `json:"message,omitzero"`
}

// Stats has one host's counts.
type Stats struct {
	Commits           int64 `json:"commits"`
	Conflicts         int64 `json:"conflicts"`
	ReplayedEvents    int64 `json:"replayed_events"`
	CachedRuns        int64 `json:"cached_runs"`
	CachedBytes       int64 `json:"cached_bytes"`
	WaitingPolls      int64 `json:"waiting_polls"`
	RestoredSnapshots int64 `json:"restored_snapshots"`
	ExpiredRuns       int64 `json:"expired_runs"`
}

// ClusterInfo has the server's version, and the contracts that Durable Workflow's clients check.
type ClusterInfo struct {
	Version          string          `json:"version"`
	Implementation   string          `json:"implementation"`
	DefaultNamespace string          `json:"default_namespace"`
	ControlPlane     json.RawMessage `json:"control_plane" api:"object"`
	WorkerProtocol   json.RawMessage `json:"worker_protocol" api:"object"`
	Auth             json.RawMessage `json:"auth_composition_contract" api:"object"`
}

// Token is what the server knows of one.
type Token struct {
	Name string `json:"name"`
	// Role is read, worker, operate or admin.
	Role string `json:"role"`
	// Namespaces is empty for all of them.
	Namespaces []string  `json:"namespaces"`
	CreatedAt  time.Time `json:"created_at,omitzero" api:"null"`
}

// TokenRequest makes a token.
type TokenRequest struct {
	Name       string   `json:"name" api:"required"`
	Role       string   `json:"role" api:"required" enum:"read,worker,operate,admin"`
	Namespaces []string `json:"namespaces"`
}

// NewToken is a token with its text, which cannot be had again.
type NewToken struct {
	Token
	Text string `json:"token"`
}

// Caller is the token of a request. It has no Name on a server without tokens.
type Caller struct {
	Token
	Name string `json:"name" api:"null"`
}

// TokenList is sorted by name.
type TokenList struct {
	Tokens []Token `json:"tokens"`
}
