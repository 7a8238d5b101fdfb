// Package supervisor runs a project's worker, starts it again when it dies, and sees to it
// that nothing of it outlasts this process, however that ends.
package supervisor

import (
	"bufio"
	"context"
	"errors"
	"os"
	"os/exec"
	"time"
)

// maxLineBytes is where a longer line of the worker's is split.
const maxLineBytes = 64 << 10

// Process says how to run a worker.
type Process struct {
	// Command is the program and its arguments.
	Command []string
	Dir     string
	// Env is added to this process's environment.
	Env []string
	// Output gets each line that the worker or its children print, as they printed it.
	Output func(line string)
	// KillAfter is how long the worker gets to stop once it is asked to. Zero means no limit.
	KillAfter time.Duration
}

// Run runs the worker once, and kills the children that it leaves. When ctx ends,
// it asks the worker to stop by closing its standard input. The error is nil for exit status 0.
func (p Process) Run(ctx context.Context) error {
	cmd := exec.CommandContext(ctx, p.Command[0], p.Command[1:]...)
	cmd.Dir = p.Dir
	cmd.Env = append(append(cmd.Environ(), p.Env...), "REPRISE_WORKER_SUPERVISED=1")
	// With a pipe of exec's own, Wait would also wait for the worker's children.
	output, printed, err := os.Pipe()
	if err != nil {
		return err
	}
	defer func() { _ = output.Close() }()
	cmd.Stdout, cmd.Stderr = printed, printed
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return errors.Join(err, printed.Close())
	}
	cmd.Cancel, cmd.WaitDelay = stdin.Close, p.KillAfter
	killFamily, err := startTied(cmd)
	_ = printed.Close()
	if err != nil {
		return err
	}

	copied := make(chan struct{})
	go func() {
		defer close(copied)
		p.copyLines(output)
	}()
	err = cmd.Wait()
	killFamily()
	// A child that has left the family may hold the pipe for ever.
	_ = output.SetReadDeadline(time.Now().Add(time.Second))
	<-copied
	if cmd.ProcessState != nil && cmd.ProcessState.Success() {
		return nil
	}
	return err
}

func (p Process) copyLines(output *os.File) {
	lines := bufio.NewReaderSize(output, maxLineBytes)
	for {
		line, _, err := lines.ReadLine()
		if err != nil {
			return
		}
		p.Output(string(line))
	}
}
