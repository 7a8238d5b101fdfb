//go:build unix

package rpc_test

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/reprise-engine/reprise/plugins/broker"
	"github.com/reprise-engine/reprise/plugins/rpc"
)

// A host is a process in a group of its own, with a plugin.
type host struct {
	*exec.Cmd
	in   io.Writer
	out  *bufio.Scanner
	temp string
	// witness ends when host and plugin, which both inherit its other end, have.
	// That holds for an orphan that no one reaps, too.
	witness *os.File
}

func startHost(t *testing.T) *host {
	t.Helper()
	temp, err := os.MkdirTemp("", "") // t.TempDir is too long for a socket
	must(t, err)
	witness, held, err := os.Pipe()
	must(t, err)
	h := &host{Cmd: exec.Command(self("", "").Path, "host"), temp: temp, witness: witness}
	h.Env, h.ExtraFiles = append(os.Environ(), "TMPDIR="+temp), []*os.File{held}
	h.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	h.in, err = h.StdinPipe()
	must(t, err)
	out, err := h.StdoutPipe()
	must(t, err)
	h.out = bufio.NewScanner(out)
	must(t, h.Start())
	must(t, held.Close())
	t.Cleanup(func() {
		_ = syscall.Kill(-h.Process.Pid, syscall.SIGKILL)
		_ = h.Wait()
		must(t, errors.Join(witness.Close(), os.RemoveAll(temp)))
	})
	return h
}

func (h *host) pluginID() string {
	h.out.Scan()
	return h.out.Text()
}

func (h *host) awaitEnd(t *testing.T) {
	t.Helper()
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		_, _ = io.Copy(io.Discard, h.witness)
	}()
	eventually(t, "the plugin to exit", func() bool {
		select {
		case <-ended:
			return true
		default:
			return false
		}
	})
	if left, err := os.ReadDir(h.temp); err != nil || len(left) > 0 {
		t.Errorf("left behind: %v, error %v", left, err)
	}
}

func TestPluginExitsWhenItsHostIsKilled(t *testing.T) {
	h := startHost(t)
	must(t, processOf(t, h.pluginID()).Signal(syscall.Signal(0)))
	must(t, h.Process.Kill())
	h.awaitEnd(t)
}

func TestKillingHostAndPluginLeavesNoSocket(t *testing.T) {
	h := startHost(t)
	must(t, processOf(t, h.pluginID()).Signal(syscall.Signal(0)))
	must(t, syscall.Kill(-h.Process.Pid, syscall.SIGKILL))
	h.awaitEnd(t)
}

func TestPluginCleansUpIfItsHostNeverConnects(t *testing.T) {
	dir, err := os.MkdirTemp("", "")
	must(t, err)
	defer func() { must(t, os.RemoveAll(dir)) }()
	cmd := exec.Command(self("", "").Path, "probe")
	cmd.Env = []string{"REPRISE_PLUGIN=d1b7c0a4e95f4c36", "PLUGIN_UNIX_SOCKET_DIR=" + dir}
	in, err := cmd.StdinPipe()
	must(t, err)
	must(t, cmd.Start())
	eventually(t, "the socket", func() bool {
		entries, _ := os.ReadDir(dir)
		return len(entries) == 1 && entries[0].Type() == os.ModeSocket
	})
	must(t, in.Close())
	must(t, cmd.Wait())
	if _, err := os.Stat(dir); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("the socket's folder is still there, or: %v", err)
	}
}

func TestPluginIgnoresSignalsToItsGroup(t *testing.T) {
	h := startHost(t)
	first := h.pluginID()
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
		must(t, syscall.Kill(-h.Process.Pid, signal))
		for range 20 { // a signal takes a moment to land
			_, err := fmt.Fprintln(h.in)
			must(t, err)
			if got := h.pluginID(); got != first {
				t.Fatalf("after %v, process %s became %q", signal, first, got)
			}
		}
	}
}

func TestCloseEndsTheProcess(t *testing.T) {
	s := launch(t, self("probe", ""))
	p := processOf(t, report(t, s).ID)
	must(t, s.Close())
	if err := p.Signal(syscall.Signal(0)); !errors.Is(err, os.ErrProcessDone) {
		t.Errorf("signalling the plugin gave %v", err)
	}
}

func TestLongTempDirIsNoObstacle(t *testing.T) {
	dir := filepath.Join(t.TempDir(), strings.Repeat("d", 100))
	must(t, os.Mkdir(dir, 0o700))
	t.Setenv("TMPDIR", dir)
	must(t, launch(t, self("probe", "")).Ping(t.Context()))
}

func TestListenFailsWithItsPluginAndCanResume(t *testing.T) {
	p, log := self("memory", ""), &journal{}
	p.Logger = slog.New(slog.NewTextHandler(log, &slog.HandlerOptions{Level: slog.LevelDebug}))
	b, err := rpc.LaunchBroker(t.Context(), p)
	must(t, err)
	defer func() { _ = b.Close() }()
	first := processOf(t, regexp.MustCompile(`pid=(\d+)`).FindStringSubmatch(log.String())[1])

	if err := b.Listen(t.Context(), func(broker.Notice) { must(t, first.Kill()) }); !errors.Is(err, broker.ErrUnavailable) {
		t.Errorf("got %v, want ErrUnavailable", err)
	}
	log.await(t, "was restarted")
	heard := false
	err = b.Listen(t.Context(), func(broker.Notice) {
		heard = true
		must(t, b.Close())
	})
	if !heard {
		t.Errorf("the new process was not heard: %v", err)
	}
}
