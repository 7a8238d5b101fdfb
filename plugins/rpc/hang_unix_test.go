//go:build unix

package rpc_test

import (
	"errors"
	"fmt"
	"syscall"
	"testing"
	"time"

	"github.com/reprise-engine/reprise/plugins/store"
)

const shortPatience = 500 * time.Millisecond

func TestHungPluginIsKilledAndRestarted(t *testing.T) {
	read := func(t *testing.T, s store.Store, order string) error {
		_, err := s.Workflows(t.Context(), store.WorkflowQuery{ID: order})
		return err
	}
	for reason, hang := range map[string]func(*testing.T, store.Store) error{
		"it has not answered": func(t *testing.T, s store.Store) error {
			must(t, processOf(t, report(t, s).ID).Signal(syscall.SIGSTOP))
			return read(t, s, "deadlock") // the signal takes a moment to land
		},
		"no call of Workflows": func(t *testing.T, s store.Store) error { return read(t, s, "deadlock") },
		"no call of Commit": func(t *testing.T, s store.Store) error {
			_, err := s.Commit(t.Context(), []store.Change{{Namespace: "deadlock"}})
			return err
		},
		"no call of Ping": func(t *testing.T, s store.Store) error {
			must(t, read(t, s, "pings deadlock"))
			return s.Ping(t.Context())
		},
	} {
		t.Run(reason, func(t *testing.T) {
			t.Parallel()
			p, log := logged(self("probe", ""))
			p.Patience = shortPatience
			s := launch(t, p)
			first := report(t, s).ID
			if err := hang(t, s); !errors.Is(err, store.ErrUnavailable) {
				t.Errorf("the call in flight got %v, want ErrUnavailable", err)
			}
			log.await(t, reason)
			log.await(t, "was restarted")
			if report(t, s).ID == first || processOf(t, first).Signal(syscall.Signal(0)) == nil {
				t.Error("the hung process lives")
			}
		})
	}
}

func TestPauseOfHostAndPluginIsNoHang(t *testing.T) {
	t.Parallel()
	h := startHost(t)
	first := h.pluginID()
	// The plugin stops first and resumes last, so that a probe is waiting throughout.
	for _, step := range []struct {
		pid    int
		signal syscall.Signal
		then   time.Duration
	}{
		{processOf(t, first).Pid, syscall.SIGSTOP, hostPatience / 4},
		{h.Process.Pid, syscall.SIGSTOP, 2 * hostPatience},
		{h.Process.Pid, syscall.SIGCONT, hostPatience / 10},
		{-h.Process.Pid, syscall.SIGCONT, 0},
	} {
		must(t, syscall.Kill(step.pid, step.signal))
		time.Sleep(step.then)
	}
	_, err := fmt.Fprintln(h.in)
	must(t, err)
	if got := h.pluginID(); got != first {
		t.Errorf("process %s became %q", first, got)
	}
}
