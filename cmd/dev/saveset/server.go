package main

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
)

// binary is a reprise executable.
type binary string

func (b binary) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, string(b), args...)
	// A variable could point it at a real store.
	cmd.Env = slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "REPRISE_") })
	return cmd
}

// withStore keeps a URL, which may hold a password, out of the arguments. An empty one leaves the default.
func withStore(cmd *exec.Cmd, store string) *exec.Cmd {
	if store != "" {
		cmd.Env = append(cmd.Env, "REPRISE_STORE="+store)
	}
	return cmd
}

func output(cmd *exec.Cmd) ([]byte, error) {
	var said bytes.Buffer
	cmd.Stderr = &said
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w\n%s%s", cmd, err, out, &said)
	}
	return out, nil
}

// server is a running `reprise serve`.
type server struct {
	address string
	cmd     *exec.Cmd
	// log gives all that it wrote, once it has ended.
	log chan string
}

// serve starts a server on a data folder, and on the store if that is not empty.
func (b binary) serve(ctx context.Context, data, store string, flags ...string) (*server, error) {
	s := &server{log: make(chan string, 1)}
	s.cmd = withStore(b.command(ctx, append([]string{"serve", "--listen", "127.0.0.1:0", "--data", data}, flags...)...), store)
	pipe, err := s.cmd.StderrPipe()
	if err != nil {
		return nil, err
	}
	if err := s.cmd.Start(); err != nil {
		return nil, err
	}
	var said string
	for lines := bufio.NewReader(pipe); ; {
		line, err := lines.ReadString('\n')
		if said += line; err != nil {
			return nil, errors.Join(errors.New("the server ended before it listened:\n"+said), s.cmd.Wait())
		}
		if _, address, found := strings.Cut(line, "listening addr="); found {
			s.address = strings.Fields(address)[0]
			go func() {
				rest, _ := io.ReadAll(lines) // The log only explains other errors.
				s.log <- said + string(rest)
			}()
			return s, nil
		}
	}
}

// stop shuts the server down in order, so that its plugins have let go of their files, and returns its log.
func (s *server) stop() (log string, err error) {
	if s.cmd.Process.Signal(os.Interrupt) != nil {
		_ = s.cmd.Process.Kill() // Wait reports it.
	}
	log = <-s.log
	return log, s.cmd.Wait()
}
