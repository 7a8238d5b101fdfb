//go:build !unix

package testdb

import (
	"errors"
	"os"
	"os/exec"
	"strconv"
)

// startTied only starts cmd: here a server outlives a parent that is killed.
func startTied(cmd *exec.Cmd, _ *account) (release func(), err error) {
	return func() {}, cmd.Start()
}

func killFamily(p *os.Process) {
	_ = exec.Command("taskkill", "/F", "/T", "/PID", strconv.Itoa(p.Pid)).Run()
	_ = p.Kill()
}

func giveToNobody(...string) (*account, error) { return nil, errors.ErrUnsupported }
