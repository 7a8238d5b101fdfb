package testdb

import (
	"os"
	"os/exec"
	"path/filepath"
)

const logName = "log"

// account is a user of the operating system.
type account struct{ uid, gid int }

// process is a program that is ended if this one dies first.
type process struct {
	cmd    *exec.Cmd
	exited chan struct{}
	err    error // set before exited is closed
}

func startProcess(dir string, owner *account, program string, args []string) (*process, error) {
	log, err := os.OpenFile(filepath.Join(dir, logName), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	defer func() { _ = log.Close() }()
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, log, log
	release, err := startTied(cmd, owner)
	if err != nil {
		return nil, err
	}
	p := &process{cmd: cmd, exited: make(chan struct{})}
	go func() {
		p.err = cmd.Wait()
		release()
		close(p.exited)
	}()
	return p, nil
}

func (p *process) kill() {
	killFamily(p.cmd.Process)
	<-p.exited
}
