// Package planted names the bugs that the simulation can switch on, to show that its checks find them.
// In any build without the tag "planted", On is a constant and the compiler drops each bug's code.
package planted

// Bug is one of All.
type Bug string

// The bugs that the host's code has a switch for. The simulation plants others in its store.
const (
	ReplyBeforeCommit    Bug = "a reply before the commit"
	ActivityBeforeCommit Bug = "an activity before the commit"
	EffectAhead          Bug = "an effect of an attempt that runs ahead"
	LogBeforeCommit      Bug = "a log line before the commit"
	SendRepeatedInReplay Bug = "a send repeated in replay"
	StaleQuery           Bug = "a query answered from a stale cache"
	ValidatorChangesRun  Bug = "a validator changes the run"
	EarlyTimer           Bug = "a timer fires early"
	OldCodeKept          Bug = "old code kept after another host's upgrade"
)
