package api

// MostRunsCounted is where a Load stops counting a namespace's running runs, and its blocked ones.
const MostRunsCounted = 10_000

// Load is what a namespace has for hosts to do.
type Load struct {
	// Sandbox has the attempts that no host has had room for, and Inputs the timers and deliveries.
	Sandbox Backlog `json:"sandbox"`
	Inputs  Backlog `json:"inputs"`
	// OpenRuns includes BlockedRuns. Counts of thousands may be some seconds old.
	OpenRuns    int64 `json:"open_runs"`
	BlockedRuns int64 `json:"blocked_runs"`
	// Memory is that of the host which answers. It is nil unless the token is for all namespaces.
	Memory *Memory `json:"memory,omitzero"`
}

// Backlog is a number of tasks that are due and wait.
type Backlog struct {
	Count int64 `json:"count"`
	// AgeSeconds is how long the oldest has been due.
	AgeSeconds float64 `json:"age_seconds"`
}

// Memory is how a host's budget stands.
type Memory struct {
	LimitBytes int64 `json:"limit_bytes"`
	// Bytes has what is used for "attempts", "runs", "requests", "modules" and the "pool" of unused instances.
	Bytes map[string]int64 `json:"bytes"`
	// WaitingAttempts counts those that have a slot and wait for memory.
	WaitingAttempts int64 `json:"waiting_attempts"`
}
