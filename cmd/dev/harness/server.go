package harness

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"sync"
	"time"
)

// Log collects what a process prints. It is safe for concurrent use.
type Log struct {
	mu   sync.Mutex
	text []byte
}

func (l *Log) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.text = append(l.text, p...)
	return len(p), nil
}

func (l *Log) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return string(l.text)
}

// Process is a command that has been started.
type Process struct {
	Cmd    *exec.Cmd
	Stderr Log
	// Exited is closed when the command has ended.
	Exited chan struct{}
	err    error
}

// Start starts cmd, and collects its standard error.
func Start(cmd *exec.Cmd) (*Process, error) {
	p := &Process{Cmd: cmd, Exited: make(chan struct{})}
	cmd.Stderr = &p.Stderr
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	go func() {
		p.err = cmd.Wait()
		close(p.Exited)
	}()
	return p, nil
}

// listening matches the log in both of its formats.
var listening = regexp.MustCompile(`listening(?: addr=|","addr":")(127\.0\.0\.1:\d+)["\s]`)

// AwaitAddress returns the address of a server once it listens.
func (p *Process) AwaitAddress(ctx context.Context) (string, error) {
	for {
		if match := listening.FindStringSubmatch(p.Stderr.String()); match != nil {
			return match[1], nil
		}
		select {
		case <-time.After(2 * time.Millisecond):
		case <-p.Exited:
			return "", fmt.Errorf("%s ended before it listened:\n%s", p.Cmd, &p.Stderr)
		case <-ctx.Done():
			return "", fmt.Errorf("wait for %s to listen: %w\n%s", p.Cmd, ctx.Err(), &p.Stderr)
		}
	}
}

// Stop interrupts the process and waits for it, so that its plugins have closed their files. It is safe to repeat.
func (p *Process) Stop() error {
	if p.Cmd.Process.Signal(os.Interrupt) != nil {
		_ = p.Cmd.Process.Kill() // It has ended already, or this is Windows, which has no such signal.
	}
	<-p.Exited
	if p.err != nil && runtime.GOOS != "windows" {
		return fmt.Errorf("%s: %w\n%s", p.Cmd, p.err, &p.Stderr)
	}
	return nil
}

// Server is a `reprise serve` on a free port of the loopback address.
type Server struct {
	*Process
	Address string
}

// Serve starts a server on a data folder, and on the store unless that is empty. ctx bounds only the start.
func Serve(ctx context.Context, binary, data, store string, flags ...string) (*Server, error) {
	args := append([]string{"serve", "--listen", "127.0.0.1:0", "--data", data}, flags...)
	p, err := Start(WithStore(Command(context.WithoutCancel(ctx), binary, args...), store))
	if err != nil {
		return nil, err
	}
	address, err := p.AwaitAddress(ctx)
	if err != nil {
		_ = p.Stop() // The first error says more.
		return nil, err
	}
	return &Server{p, address}, nil
}

// With calls use while a new server runs, on which each guest, a folder or a module, is deployed.
func With(ctx context.Context, use func(address string) error, guests ...string) (err error) {
	binary, err := Binary()
	if err != nil {
		return err
	}
	data, err := os.MkdirTemp("", "reprise-harness-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(data) }()
	s, err := Serve(ctx, binary, ShareCompileCache(data), "", "--grace", "1ms")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.Stop()) }()
	for _, guest := range guests {
		if _, err := Output(Command(ctx, binary, "deploy", guest, "--server", s.Address)); err != nil {
			return err
		}
	}
	return use(s.Address)
}
