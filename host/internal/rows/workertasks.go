package rows

import (
	"encoding/json"

	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/wasm/abi"
	"github.com/reprise-engine/reprise/wasm/history"
)

// WorkerLease is a worker's lease on a task. Such a task is in the hosts' queue, due
// when the lease is next to be reviewed, so a worker's queue has only what waits.
type WorkerLease struct {
	Worker      string `json:"worker"`
	Incarnation int64  `json:"incarnation"`
	PollKey     string `json:"poll"`
	Attempt     int64  `json:"attempt"`
	// Seen is the last event that a workflow task shows.
	Seen int64 `json:"seen,omitempty"`
	// AskedMS is the length of the lease, if the worker chose it.
	AskedMS int64 `json:"asked_ms,omitempty"`
	Since   int64 `json:"since"`
	Until   int64 `json:"until"`
	// BeatAt is the time of an activity's last heartbeat, or Since.
	BeatAt int64 `json:"beat_at"`
	// End is set once the lease is over. It is kept to tell a late worker why.
	End LeaseEnd `json:"end,omitempty"`
}

// LeaseEnd says why a worker's lease is over.
type LeaseEnd string

// A lease runs out, loses its worker, or is on a remote call that is over.
const (
	LeaseExpired  LeaseEnd = "expired"
	LeaseOrphaned LeaseEnd = "orphaned"
	LeaseParked   LeaseEnd = "shelved"
)

// IsWithWorker reports whether a worker has a lease that nobody has ended yet.
func (t *Task) IsWithWorker() bool { return t.WorkerLease != nil && t.WorkerLease.End == "" }

// RemoteCall is a query or a validation for a worker. It lives in a task's row and
// never touches its workflow, so the caller and the worker may be on any hosts.
type RemoteCall struct {
	Name      string          `json:"name"`
	Arguments history.Payload `json:"arguments"`
	// Seen is the last event that the worker is shown.
	Seen     int64       `json:"seen"`
	Deadline int64       `json:"deadline"`
	Answer   *CallAnswer `json:"verdict,omitempty"`
}

// CallAnswer is a worker's answer to a remote call. Failure is nil if it went well.
type CallAnswer struct {
	Result  history.Payload `json:"result,omitzero"`
	Failure *abi.Error      `json:"failure,omitempty"`
	Reason  problem.Reason  `json:"reason,omitempty"`
	// Errors maps arguments to what is wrong with them.
	Errors json.RawMessage `json:"errors,omitempty"`
}

// Refusal is the caller's error for an answer that has a Failure.
func (a *CallAnswer) Refusal() *problem.Error {
	refusal := problem.New(a.Reason, "%s", a.Failure.Message)
	refusal.Failure = a.Failure
	if a.Errors != nil {
		return refusal.With("validation_errors", a.Errors)
	}
	return refusal
}
