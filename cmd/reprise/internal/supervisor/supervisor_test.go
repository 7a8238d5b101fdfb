//go:build unix

package supervisor

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// script is a worker in a new folder.
func script(t *testing.T, text string, output func(string)) Process {
	return Process{Command: []string{"/bin/sh", "-c", text}, Dir: t.TempDir(), Output: output}
}

// family is a worker with a child, both of which ignore their input and hold the pipe $ALIVE.
const family = `exec 3>"$ALIVE"; sleep 3600 & echo started; `

// awaitFamily makes $ALIVE. Its result returns once that has been opened, and all who had it have ended.
func awaitFamily(t *testing.T) (wait func()) {
	path := filepath.Join(t.TempDir(), "alive")
	must(t, syscall.Mkfifo(path, 0o600))
	t.Setenv("ALIVE", path)
	ended := make(chan error, 1)
	go func() {
		_, err := os.ReadFile(path)
		ended <- err
	}()
	return func() { must(t, <-ended) }
}

func TestAWorkerIsAskedToStopThroughItsInput(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	var lines []string
	p := script(t, `echo "$REPRISE_WORKER_SUPERVISED $A" >&2; read line; printf stopping`, func(line string) {
		lines = append(lines, line)
		stop()
	})
	p.Env = []string{"A=b"}
	must(t, p.Run(ctx))
	if want := []string{"1 b", "stopping"}; !slices.Equal(lines, want) {
		t.Errorf("it printed %q, want %q", lines, want)
	}
}

func TestAWorkerThatDoesNotStopIsKilledWithItsChildren(t *testing.T) {
	wait := awaitFamily(t)
	ctx, stop := context.WithCancel(t.Context())
	p := script(t, family+"wait", func(string) { stop() })
	p.KillAfter = time.Millisecond
	if err := p.Run(ctx); err == nil {
		t.Error("it counts as having stopped")
	}
	wait()
}

func TestTheChildrenOfAWorkerThatDiesAreKilled(t *testing.T) {
	wait := awaitFamily(t)
	if err := script(t, family+"exit 3", func(string) {}).Run(t.Context()); err == nil || err.Error() != "exit status 3" {
		t.Errorf("got %v", err)
	}
	wait()
}

func TestNothingOutlastsAKilledSupervisor(t *testing.T) {
	if os.Getenv("BE_THE_SUPERVISOR") != "" {
		dir, _, err := TempDir()
		must(t, err)
		must(t, os.WriteFile(filepath.Join(dir, "worker"), nil, 0o600))
		p := Process{Command: []string{"/bin/sh", "-c", family + "wait"}, Output: func(string) { fmt.Println(dir) }}
		t.Fatal(p.Run(t.Context()))
	}
	wait := awaitFamily(t)
	// Every descendant inherits this pipe, so it ends when the watchdogs have.
	descendants, inherited, err := os.Pipe()
	must(t, err)
	cmd := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	cmd.Env, cmd.ExtraFiles = append(os.Environ(), "BE_THE_SUPERVISOR=1", "GOTMPDIR="+t.TempDir()), []*os.File{inherited}
	out, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	must(t, inherited.Close())
	dir, _, err := bufio.NewReader(out).ReadLine()
	must(t, err)
	_, err = os.Stat(string(dir))
	must(t, err)

	must(t, cmd.Process.Kill())
	_ = cmd.Wait()
	wait()
	_, _ = io.Copy(io.Discard, descendants)
	if _, err := os.Stat(string(dir)); err == nil {
		t.Error("the folder is left")
	}
}

func TestRestarts(t *testing.T) {
	for name, c := range map[string]struct {
		// The worker counts its starts in $n, and prints a line to connect.
		script, wantErr string
		wantPauses      []string
	}{
		"one that dies": {
			script:     `echo connected; [ $n -le 5 ] && kill -9 $$; echo done; read line`,
			wantPauses: []string{"100ms", "200ms", "400ms", "800ms", "1.6s"},
		},
		"one that is slow to start": {
			script: `[ $n -le 2 ] && exit 1; echo done; read line`, wantPauses: []string{"100ms", "200ms"},
		},
		"one that never starts": {
			script: `exit 7`, wantErr: "4 times before it connected, last with: exit status 7", wantPauses: []string{"100ms", "200ms", "400ms"},
		},
		"one that is no worker": {script: `exit 0`, wantErr: "must call worker.Main"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			ctx, stop := context.WithCancel(t.Context())
			defer stop()
			var connections atomic.Int64
			var pauses []string
			err := Supervisor{
				Process: script(t, `echo >>starts; n=$(wc -l <starts); `+c.script, func(line string) {
					if connections.Add(1); line == "done" {
						stop()
					}
				}),
				Connections: connections.Load,
				Warn: func(warning string) {
					if _, pause, ok := strings.Cut(warning, "again in "); ok {
						pauses = append(pauses, strings.TrimSuffix(pause, "."))
					}
				},
			}.Run(ctx)
			if (err == nil) != (c.wantErr == "") || !strings.Contains(fmt.Sprint(err), c.wantErr) {
				t.Errorf("got %v, want %q", err, c.wantErr)
			}
			if !slices.Equal(pauses, c.wantPauses) {
				t.Errorf("it paused for %q, want %q", pauses, c.wantPauses)
			}
		})
	}
}
