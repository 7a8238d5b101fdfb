package schedule

import (
	"hash/fnv"
	"slices"
	"strconv"
	"time"

	"github.com/reprise-engine/reprise/wasm/history"
)

// Overlap says what becomes of a time that comes while the schedule's last run is open.
type Overlap string

// The policies.
const (
	Skip           Overlap = "skip"
	BufferOne      Overlap = "buffer_one"
	BufferAll      Overlap = "buffer_all"
	CancelOther    Overlap = "cancel_other"
	TerminateOther Overlap = "terminate_other"
	AllowAll       Overlap = "allow_all"
)

// Overlaps lists them.
var Overlaps = []Overlap{Skip, BufferOne, BufferAll, CancelOther, TerminateOther, AllowAll}

const (
	// MaxBuffered bounds the firings that wait their turn.
	MaxBuffered = 1000
	// DefaultCatchUp is how late a time may still fire.
	DefaultCatchUp = 24 * time.Hour
	// IDSuffixBytes is the most that a run's workflow ID adds to its schedule's.
	IDSuffixBytes = 32
)

// Action is the start that a schedule makes.
type Action struct {
	Type               string          `json:"type"`
	Queue              string          `json:"queue,omitempty"`
	Arguments          history.Payload `json:"arguments"`
	RunTimeoutMS       int64           `json:"run_timeout_ms,omitempty"`
	ExecutionTimeoutMS int64           `json:"execution_timeout_ms,omitempty"`
}

// Schedule is its settings and how it stands. Times are in microseconds since the epoch.
type Schedule struct {
	ID      string         `json:"id"`
	Spec    Spec           `json:"spec"`
	Action  Action         `json:"action"`
	Labels  history.Labels `json:"labels"`
	Overlap Overlap        `json:"overlap"`
	// JitterMS is the most by which a firing is put off, and CatchUpMS how late it may be.
	JitterMS  int64 `json:"jitter_ms,omitempty"`
	CatchUpMS int64 `json:"catch_up_ms"`
	// MaxRuns is zero for no limit. It counts Taken, and so neither triggers nor backfills.
	MaxRuns int64  `json:"max_runs,omitempty"`
	Note    string `json:"note,omitempty"`

	// Request is a digest of the request that created it, if that had an ID.
	Request   string `json:"request,omitempty"`
	CreatedAt int64  `json:"created_at"`
	UpdatedAt int64  `json:"updated_at"`
	PausedAt  int64  `json:"paused_at,omitempty"`
	// NextAt is the first time that has not been dealt with, or zero.
	NextAt int64 `json:"next_at,omitempty"`
	// Starting has been decided on, and any host may make its start, which acts once.
	Starting *Firing  `json:"starting,omitempty"`
	Buffer   []Firing `json:"buffer,omitempty"`
	// Latest is the last that started, at LatestAt.
	Latest   string `json:"latest,omitempty"`
	LatestAt int64  `json:"latest_at,omitempty"`

	Taken     int64  `json:"taken,omitempty"`
	Fired     int64  `json:"fired,omitempty"`
	Failed    int64  `json:"failed,omitempty"`
	Skipped   int64  `json:"skipped,omitempty"`
	LastSkip  string `json:"last_skip,omitempty"`
	LastError string `json:"last_error,omitempty"`
	// Events counts those of its history. Unsaved are the last of them.
	Events  int64   `json:"events,omitempty"`
	Unsaved []Event `json:"-"`
}

// Firing is one time's run.
type Firing struct {
	At         int64   `json:"at"`
	WorkflowID string  `json:"workflow_id"`
	Overlap    Overlap `json:"overlap"`
	// ByClock is set unless a trigger or a backfill asked for it.
	ByClock bool `json:"by_clock,omitempty"`
	// WhilePaused is set if it was asked for during the present pause, which makes all others wait.
	WhilePaused bool `json:"while_paused,omitempty"`
}

// Event is an entry of a schedule's history.
type Event struct {
	Seq        int64          `json:"seq"`
	Type       string         `json:"type"`
	At         int64          `json:"at"`
	WorkflowID string         `json:"workflow_id,omitempty"`
	RunID      string         `json:"run_id,omitempty"`
	Details    map[string]any `json:"details,omitempty"`
}

// Record adds an event.
func (s *Schedule) Record(now int64, e Event) {
	s.Events++
	e.Seq, e.At = s.Events, now
	s.Unsaved = append(s.Unsaved, e)
}

func timeText(micros int64) string { return time.UnixMicro(micros).UTC().Format(time.RFC3339) }

// FiringAt names a time's run after it, so that the time cannot have two.
func (s *Schedule) FiringAt(at int64, overlap Overlap) Firing {
	return Firing{At: at, WorkflowID: s.ID + "-" + timeText(at), Overlap: overlap}
}

// IsExhausted reports whether the schedule has had its MaxRuns.
func (s *Schedule) IsExhausted() bool { return s.MaxRuns > 0 && s.Taken >= s.MaxRuns }

// NextFireAt is when the next time is to be taken, or zero. Every host draws the same jitter.
func (s *Schedule) NextFireAt() int64 {
	if s.NextAt == 0 || s.PausedAt != 0 || s.IsExhausted() {
		return 0
	}
	hash := fnv.New64a()
	hash.Write(strconv.AppendInt([]byte(s.ID), s.NextAt, 10))
	return s.NextAt + int64(hash.Sum64()%uint64(s.JitterMS+1))*1000
}

// NextFireTimes returns NextFireAt and those that follow it, n at most.
func (s *Schedule) NextFireTimes(n int) (times []int64) {
	calendar, err := s.Spec.Calendar()
	for later := *s; err == nil && len(times) < n && later.NextFireAt() != 0; later.Taken++ {
		times = append(times, later.NextFireAt())
		later.NextAt = calendar(later.NextAt)
	}
	return times
}

// HasFiring reports whether a firing for that workflow ID is waiting or starting.
func (s *Schedule) HasFiring(workflowID string) bool {
	return (s.Starting != nil && s.Starting.WorkflowID == workflowID) || slices.ContainsFunc(s.Buffer, func(f Firing) bool { return f.WorkflowID == workflowID })
}
