package rpc

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"time"
)

// killAfter is how long a plugin has to exit once its input is closed.
const killAfter = exitGrace + 2*time.Second

// A child is a plugin's operating system process. It stands in for go-plugin's
// own runner, which gives a plugin the host's standard input: this one gives it
// a pipe, whose end tells it that the host is gone.
type child struct {
	cmd       *exec.Cmd
	kill      context.CancelFunc
	socketDir string
	stderr    *logWriter

	stdin  io.Closer
	stdout io.ReadCloser
	exited chan struct{}
}

func newChild(p Plugin) *child {
	ctx, kill := context.WithCancel(context.Background())
	c := &child{
		cmd:    exec.CommandContext(ctx, p.Path, p.Args...),
		kill:   kill,
		stderr: newLogWriter(p),
		exited: make(chan struct{}),
	}
	c.cmd.Stderr = c.stderr
	c.cmd.WaitDelay = time.Second // a process that it started may hold its output open
	return c
}

func (c *child) Start(context.Context) (err error) {
	if c.stdin, err = c.cmd.StdinPipe(); err != nil {
		return err
	}
	stdout, w := io.Pipe()
	c.stdout, c.cmd.Stdout = stdout, w
	if err := startWithSlack(c.cmd); err != nil {
		return err
	}
	go func() {
		defer close(c.exited)
		_ = c.cmd.Wait() // status reports how it ended
		c.stderr.flush()
		_ = w.Close()
	}()
	return nil
}

// stop asks the process to exit, kills it if it does not, and waits for it.
func (c *child) stop() {
	defer c.kill()
	if c.cmd.Process == nil {
		return
	}
	_ = c.stdin.Close()
	select {
	case <-c.exited:
	case <-time.After(killAfter):
		c.kill()
		_ = c.stdout.Close() // in case go-plugin has stopped reading it
		<-c.exited
	}
}

func (c *child) removeSocket() { _ = os.RemoveAll(c.socketDir) }

// status says how a process that was stopped ended.
func (c *child) status() string { return c.cmd.ProcessState.String() }

// explain adds to a failed start what the stopped process last said.
func (c *child) explain(err error) error {
	if c.cmd.Process == nil {
		return err
	}
	if mismatch := versionMismatch(err); mismatch != nil {
		return mismatch
	}
	why, _, _ := strings.Cut(err.Error(), "\n")
	if why = strings.TrimSpace(why); strings.HasSuffix(why, "message:") {
		why = "it ended with " + c.status()
	}
	if c.stderr.last != "" {
		why += ", after printing: " + c.stderr.last
	}
	return fmt.Errorf("it did not answer as a reprise plugin: %s", why)
}

// The rest of go-plugin's runner.Runner.

func (c *child) Wait(context.Context) error {
	<-c.exited
	return nil
}

func (c *child) Kill(context.Context) error {
	c.kill()
	return nil
}

func (c *child) ID() string {
	if c.cmd.Process == nil {
		return ""
	}
	return strconv.Itoa(c.cmd.Process.Pid)
}

func (c *child) Name() string                    { return c.cmd.Path }
func (c *child) Stdout() io.ReadCloser           { return c.stdout }
func (c *child) Stderr() io.ReadCloser           { return io.NopCloser(strings.NewReader("")) }
func (c *child) Diagnose(context.Context) string { return "" }

func (c *child) PluginToHost(network, addr string) (string, string, error) { return network, addr, nil }
func (c *child) HostToPlugin(network, addr string) (string, string, error) { return network, addr, nil }
