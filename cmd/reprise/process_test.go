//go:build unix

package main

import (
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/reprise-engine/reprise/cmd/dev/harness"
)

// patience only turns a hang into a failure. No test depends on its value.
const patience = 4 * time.Minute

func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// shell is where a user types: a folder, variables and standard input.
type shell struct {
	t       testing.TB
	program string
	dir     string
	env     []string
	stdin   string
}

// newShell is in an empty folder, and has none of the developer's REPRISE_ variables.
func newShell(t testing.TB) shell {
	env := harness.Environ()
	// A command that is given no server must not find the developer's, so the default is one that cannot be parsed.
	return shell{t: t, program: binary, dir: t.TempDir(), env: append(env, "REPRISE_SERVER=none://", "TMPDIR="+scratch)}
}

func (sh shell) with(env ...string) shell {
	sh.env = slices.Concat(sh.env, env)
	return sh
}

func (sh shell) typing(stdin string) shell {
	sh.stdin = stdin
	return sh
}

// run runs a command to its end.
func (sh shell) run(args ...string) outcome {
	sh.t.Helper()
	return sh.start(args...).wait()
}

// start starts a command, which is killed when the test ends.
func (sh shell) start(args ...string) *process {
	sh.t.Helper()
	p, err := sh.launch(args...)
	if err != nil {
		sh.t.Fatal(err)
	}
	sh.t.Cleanup(p.destroy)
	return p
}

// process is a command in a process group of its own, with the plugins that it starts.
type process struct {
	*harness.Process
	t              testing.TB
	stdout, stderr *harness.Log
	// gone is closed when the command and all that it started have ended.
	gone chan struct{}
}

func (sh shell) launch(args ...string) (*process, error) {
	p := &process{t: sh.t, stdout: &harness.Log{}, gone: make(chan struct{})}
	// Every descendant inherits this pipe, so it ends only when the last of them does.
	watch, inherited, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(sh.program, args...)
	cmd.Dir, cmd.Env, cmd.ExtraFiles = sh.dir, sh.env, []*os.File{inherited}
	cmd.Stdin, cmd.Stdout = strings.NewReader(sh.stdin), p.stdout
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	p.Process, err = harness.Start(cmd)
	if err := errors.Join(err, inherited.Close()); err != nil {
		return nil, errors.Join(err, watch.Close())
	}
	p.stderr = &p.Stderr
	go func() {
		<-p.Exited
		_, _ = io.Copy(io.Discard, watch)
		_ = watch.Close()
		close(p.gone)
	}()
	return p, nil
}

func isClosed(c chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

// kill sends SIGKILL to the command alone.
func (p *process) kill() { _ = p.Cmd.Process.Kill() }

// signal reaches the plugins too, as Ctrl-C and service managers do.
func (p *process) signal(s syscall.Signal) { _ = syscall.Kill(-p.Cmd.Process.Pid, s) }

func (p *process) destroy() {
	if !isClosed(p.gone) {
		p.signal(syscall.SIGKILL)
		<-p.gone
	}
}

// awaitLog waits until standard error holds text.
func (p *process) awaitLog(text string) {
	p.t.Helper()
	p.await("the text "+text, func() bool { return strings.Contains(p.stderr.String(), text) })
}

// await is eventually for something that the command must be running to bring about.
func (p *process) await(what string, holds func() bool) {
	p.t.Helper()
	eventually(p.t, what, func() bool {
		p.t.Helper()
		if isClosed(p.Exited) && !holds() {
			p.t.Fatalf("%v ended before %s:\n%s", p.Cmd.Args[1:], what, p.stderr.String())
		}
		return holds()
	})
}

// wait waits for the command to end, and fails the test if it leaves a process behind.
func (p *process) wait() outcome {
	p.t.Helper()
	eventually(p.t, strings.Join(p.Cmd.Args, " ")+" to end", func() bool { return isClosed(p.Exited) })
	eventually(p.t, "its plugins to end", func() bool { return isClosed(p.gone) })
	return outcome{p.t, p.Cmd.Args[1:], p.Cmd.ProcessState.ExitCode(), p.stdout.String(), p.stderr.String()}
}

// outcome is how a command ended.
type outcome struct {
	t              testing.TB
	args           []string
	status         int
	stdout, stderr string
}

func (o outcome) fatalf(format string, args ...any) {
	o.t.Helper()
	o.t.Fatalf("%q: "+format+"\nstatus: %d\nstdout: %s\nstderr: %s", slices.Concat([]any{o.args}, args, []any{o.status, o.stdout, o.stderr})...)
}

// exits checks the status, and that standard error holds each text. A failure must print no result.
func (o outcome) exits(status int, texts ...string) outcome {
	o.t.Helper()
	if o.status != status {
		o.fatalf("want status %d", status)
	}
	if status != 0 && o.stdout != "" {
		o.fatalf("want nothing on standard output")
	}
	for _, text := range texts {
		if !strings.Contains(o.stderr, text) {
			o.fatalf("want %q on standard error", text)
		}
	}
	return o
}

// prints checks for success, with exactly one line or nothing on standard output.
func (o outcome) prints(line string) outcome {
	o.t.Helper()
	if line != "" {
		line += "\n"
	}
	if o.exits(0).stdout != line {
		o.fatalf("want %q on standard output", line)
	}
	return o
}

// shows checks for success, with each text somewhere on standard output.
func (o outcome) shows(texts ...string) outcome {
	o.t.Helper()
	for _, text := range texts {
		if !strings.Contains(o.exits(0).stdout, text) {
			o.fatalf("want %q on standard output", text)
		}
	}
	return o
}

// decode checks for success, with nothing but JSON on standard output.
func (o outcome) decode(v any) {
	o.t.Helper()
	if err := json.Unmarshal([]byte(o.exits(0).stdout), v); err != nil {
		o.fatalf("%v", err)
	}
}
