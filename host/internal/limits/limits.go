// Package limits holds the bounds on everything that a request or a run can grow.
package limits

import (
	"fmt"
	"math"
	"strings"
	"unicode/utf8"

	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/plugins/store"
)

// Limits are a host's bounds. A field that is zero takes its default.
type Limits struct {
	// MemoryBytes is the host's one budget. By default it is half of what its container or machine has.
	MemoryBytes      int64
	PayloadBytes     int64
	PayloadDepth     int64
	RequestBytes     int64
	ModuleBytes      int64
	NameBytes        int64
	GuestMemoryBytes int64
	// FuelMillis is about how many milliseconds of computing one event may take.
	// It is counted in instructions, so a busy or paused machine does not use it up.
	FuelMillis    int64
	Commands      int64
	CommandBytes  int64
	OpenSteps     int64
	HistoryEvents int64
	HistoryBytes  int64
	PendingInputs int64
	// CacheBytes bounds the runs that are kept between their turns. By default only MemoryBytes does.
	CacheBytes int64
	// CompileCacheBytes bounds the compiled modules on disk.
	CompileCacheBytes int64
	LongPollMillis    int64
	WaitingPolls      int64
	// BusyRuns is how many runs may be in a turn before new requests wait, and are then refused.
	BusyRuns int64
	// QueryHistoryBytes bounds the history that a worker is sent, in one piece, for a query or a validation.
	QueryHistoryBytes int64
	// Activities caps the attempts in this host's sandbox. By default only memory and file descriptors do.
	// If FanOutActivities is set, the attempts of a run that has many open count towards that instead.
	Activities       int64
	FanOutActivities int64
	// SnapshotEvents is about the most events that waking a run replays. A run with much memory gets more.
	SnapshotEvents int64
}

const defaultFuelMillis = 5000

// Setting describes one limit to whoever configures it.
type Setting struct {
	// Name is the flag of reprise serve, without its dashes.
	Name    string
	Usage   string
	Default int64
	Value   *int64
}

// Settings lists the limits, with pointers into l.
func (l *Limits) Settings() []Setting {
	return []Setting{
		{"max-memory-bytes", "memory of the host; by default half of what its container or machine has", 0, &l.MemoryBytes},
		{"max-payload-bytes", "largest input, result or message", 4 << 20, &l.PayloadBytes},
		{"max-payload-depth", "deepest nesting in a payload", 128, &l.PayloadDepth},
		{"max-request-bytes", "largest request body", 16 << 20, &l.RequestBytes},
		{"max-module-bytes", "largest module", 64 << 20, &l.ModuleBytes},
		{"max-name-bytes", "longest ID or name", 255, &l.NameBytes},
		{"max-guest-memory-bytes", "memory of one workflow or activity", 256 << 20, &l.GuestMemoryBytes},
		{"max-fuel-ms", "computing for one event, counted in instructions", defaultFuelMillis, &l.FuelMillis},
		{"max-commands", "commands in answer to one event", 50_000, &l.Commands},
		{"max-command-bytes", "size of the commands in answer to one event", 64 << 20, &l.CommandBytes},
		{"max-open-steps", "open activities and children of one run", 50_000, &l.OpenSteps},
		{"max-history-events", "events in one run", 1_000_000, &l.HistoryEvents},
		{"max-history-bytes", "size of one run's history", 1 << 30, &l.HistoryBytes},
		{"max-pending-inputs", "unread signals, or pending messages, of one workflow", 100_000, &l.PendingInputs},
		{"max-cache-bytes", "memory for cached runs; by default whatever is free", 0, &l.CacheBytes},
		{"max-compile-cache-bytes", "disk space for compiled modules", 2 << 30, &l.CompileCacheBytes},
		{"max-busy-runs", "runs in a turn at once, beyond which new requests wait and are then refused", 256, &l.BusyRuns},
		{"max-long-poll-ms", "longest wait of one request", 60_000, &l.LongPollMillis},
		{"max-waiting-polls", "polls of workers that wait on one host", 100_000, &l.WaitingPolls},
		{"max-query-history-bytes", "history sent to a worker for a query or a validation", 64 << 20, &l.QueryHistoryBytes},
		{"max-activities", "attempts that run in the sandbox at once; by default as many as memory and file descriptors allow", 0, &l.Activities},
		{"max-fan-out-activities", "a separate cap for the attempts of runs that have over 32 activities open; by default each such run gets 256", 0, &l.FanOutActivities},
		{"snapshot-events", "events between the snapshots of a run", 1000, &l.SnapshotEvents},
	}
}

// Resolve fills in the defaults and checks the rest.
func (l Limits) Resolve() (Limits, error) {
	for _, setting := range l.Settings() {
		if *setting.Value < 0 {
			return l, fmt.Errorf("--%s is %d: it cannot be negative", setting.Name, *setting.Value)
		}
		if *setting.Value == 0 {
			*setting.Value = setting.Default
		}
	}
	if l.MemoryBytes == 0 {
		l.MemoryBytes = machineBytes() / 2
	}
	if l.NameBytes > store.MaxKeyBytes {
		return l, fmt.Errorf("--max-name-bytes is %d: stores keep keys of at most %d bytes", l.NameBytes, store.MaxKeyBytes)
	}
	return l, nil
}

// Over returns the refusal of a value that is over limit, a field of l. The
// value is formatted into what.
func (l *Limits) Over(limit *int64, reason problem.Reason, what string, value int64) *problem.Error {
	for _, setting := range l.Settings() {
		if setting.Value == limit {
			return problem.New(reason, "%s; the limit is %d (--%s)", strings.Replace(what, "%d", fmt.Sprint(value), 1), *limit, setting.Name)
		}
	}
	panic("limits: Over was given a limit that is not a field of its receiver")
}

// CheckName refuses an ID or name that is blank, too long or not UTF-8.
func (l *Limits) CheckName(field, name string) error {
	switch {
	case strings.TrimSpace(name) == "":
		return problem.Field(field, "is blank")
	case !utf8.ValidString(name):
		return problem.Field(field, "is not UTF-8")
	case int64(len(name)) > l.NameBytes:
		refusal := l.Over(&l.NameBytes, problem.Invalid, field+" is %d bytes long", int64(len(name)))
		refusal.Field = field
		return refusal
	}
	return nil
}

// CheckOptionalName is CheckName for a field that may be left empty.
func (l *Limits) CheckOptionalName(field, name string) error {
	if name == "" {
		return nil
	}
	return l.CheckName(field, name)
}

// Fuel converts FuelMillis, given the fuel that stands for its default.
func (l *Limits) Fuel(defaultFuel int64) int64 {
	perMilli := defaultFuel / defaultFuelMillis
	return min(l.FuelMillis, math.MaxInt64/perMilli) * perMilli
}

// SettingBehind returns what to add to the reason for a guest's fault of that
// kind, so that it names the setting. The sandbox does not know the settings.
func SettingBehind(faultKind string) string {
	return map[string]string{"fuel": " (--max-fuel-ms)", "memory": " (--max-guest-memory-bytes)"}[faultKind]
}
