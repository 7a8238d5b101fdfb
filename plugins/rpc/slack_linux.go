package rpc

import (
	"os/exec"
	"runtime"
	"time"

	"golang.org/x/sys/unix"
)

// timerSlack is how late Linux may end a plugin's sleeps. Whenever a Go program wakes, its runtime
// starts to poll it every 20 µs, which costs a plugin that wakes for each commit an eighth of its processor time.
const timerSlack = time.Millisecond

// startWithSlack has cmd inherit the slack, since the polling thread is there before a plugin's own code runs.
func startWithSlack(cmd *exec.Cmd) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if usual, err := unix.PrctlRetInt(unix.PR_GET_TIMERSLACK, 0, 0, 0, 0); err == nil {
		// A failure costs only time.
		_ = unix.Prctl(unix.PR_SET_TIMERSLACK, uintptr(timerSlack), 0, 0, 0)
		defer func() { _ = unix.Prctl(unix.PR_SET_TIMERSLACK, uintptr(usual), 0, 0, 0) }()
	}
	return cmd.Start()
}
