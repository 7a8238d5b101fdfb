//go:build unix

package supervisor

import (
	"fmt"
	"io"
	"os/exec"
	"syscall"
)

// A watchdog is a shell that reads a pipe from this process, which closes however this process ends.
type watchdog struct {
	cmd *exec.Cmd
	// leash is held so that the collector does not close it.
	leash io.WriteCloser
}

// startWatchdog runs script in a new process group, which Ctrl-C does not reach.
func startWatchdog(script string, args ...string) (*watchdog, error) {
	cmd := exec.Command("/bin/sh", append([]string{"-c", "trap '' HUP INT TERM; " + script, "reprise-watchdog"}, args...)...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	leash, err := cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	return &watchdog{cmd, leash}, err
}

// dismiss kills the watchdog and the rest of its group.
func (w *watchdog) dismiss() {
	_ = syscall.Kill(-w.cmd.Process.Pid, syscall.SIGKILL)
	_ = w.cmd.Wait()
}

// startTied starts cmd in a watchdog's process group. The group is killed by kill, or when this process dies.
// The watchdog comes first, so that cmd is never unwatched and the group's ID is never another's.
func startTied(cmd *exec.Cmd) (kill func(), err error) {
	dog, err := startWatchdog(`read -r line; kill -s KILL 0`)
	if err != nil {
		return nil, fmt.Errorf("start the worker's watchdog: %w", err)
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: dog.cmd.Process.Pid}
	if err := cmd.Start(); err != nil {
		dog.dismiss()
		return nil, err
	}
	return dog.dismiss, nil
}

func removeIfKilled(dir string) (release func()) {
	// A compiler that was running may write once more before it finds its files gone.
	dog, err := startWatchdog(`read -r line; rm -rf -- "$1"; sleep 1; rm -rf -- "$1"`, dir)
	if err != nil {
		return func() {} // A system with no shell can still build.
	}
	return dog.dismiss
}
