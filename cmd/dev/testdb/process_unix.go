//go:build unix

package testdb

import (
	"errors"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
)

// watchdog cleans up when its input ends without a line, which is when its parent has died.
// PostgreSQL's other processes leave by themselves once the first has gone.
const watchdog = `read -r line || { kill -s KILL -- "-$1"; sleep 1; rm -rf -- "$2"; }`

// startTied starts cmd so that it and its folder go when this process does, however that
// happens. Call release once cmd has exited.
func startTied(cmd *exec.Cmd, owner *account) (release func(), err error) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if owner != nil {
		cmd.SysProcAttr.Credential = &syscall.Credential{Uid: uint32(owner.uid), Gid: uint32(owner.gid)}
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	dog := exec.Command("/bin/sh", "-c", watchdog, "watchdog", strconv.Itoa(cmd.Process.Pid), cmd.Dir)
	dog.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // Out of the reach of Ctrl-C.
	leash, err := dog.StdinPipe()
	if err == nil {
		err = dog.Start()
	}
	if err != nil {
		killFamily(cmd.Process)
		_ = cmd.Wait()
		return nil, err
	}
	return func() {
		_, _ = leash.Write([]byte("\n"))
		_ = dog.Wait()
	}, nil
}

// killFamily also goes by parentage, because PostgreSQL's children leave its process group.
func killFamily(p *os.Process) {
	// Stopped, it starts no more children, and reaps none whose ID could be used again.
	if p.Signal(syscall.SIGSTOP) != nil {
		return
	}
	for _, child := range children(p.Pid) {
		_ = syscall.Kill(child, syscall.SIGKILL)
	}
	_ = syscall.Kill(-p.Pid, syscall.SIGKILL)
}

func children(parent int) []int {
	var ids []string
	if runtime.GOOS == "linux" {
		files, _ := filepath.Glob("/proc/[0-9]*/status")
		for _, file := range files {
			status, _ := os.ReadFile(file)
			if strings.Contains(string(status), "\nPPid:\t"+strconv.Itoa(parent)+"\n") {
				ids = append(ids, filepath.Base(filepath.Dir(file)))
			}
		}
	} else {
		out, _ := exec.Command("pgrep", "-P", strconv.Itoa(parent)).Output()
		ids = strings.Fields(string(out))
	}
	var pids []int
	for _, id := range ids {
		if pid, err := strconv.Atoi(id); err == nil {
			pids = append(pids, pid)
		}
	}
	return pids
}

func giveToNobody(paths ...string) (*account, error) {
	nobody, err := user.Lookup("nobody")
	if err != nil {
		return nil, err
	}
	uid, uidErr := strconv.Atoi(nobody.Uid)
	gid, gidErr := strconv.Atoi(nobody.Gid)
	if err := errors.Join(uidErr, gidErr); err != nil {
		return nil, err
	}
	for _, path := range paths {
		if err := os.Chown(path, uid, gid); err != nil {
			return nil, err
		}
	}
	return &account{uid, gid}, nil
}
