package tuning

import (
	"syscall"
	"time"
)

// RelaxTimers lets the kernel wake this process up to a millisecond late.
// Go's monitor thread otherwise wakes every 20 µs under load, which costs a tenth of its speed.
func RelaxTimers() {
	// A build with cgo cannot reach that thread, and only goes without the gain.
	_, _, _ = syscall.AllThreadsSyscall(syscall.SYS_PRCTL, syscall.PR_SET_TIMERSLACK, uintptr(time.Millisecond), 0)
}
