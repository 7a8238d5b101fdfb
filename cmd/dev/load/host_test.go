package load_test

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/reprise-engine/reprise/cmd/dev/harness"
	"github.com/reprise-engine/reprise/cmd/dev/load"
	"github.com/reprise-engine/reprise/sdk/client"
)

var (
	times  = flag.Int("times", 0, "run each load at this many times its full count, and not in small form")
	binary = flag.String("reprise", "", "test this binary, and not the checkout's")
)

// size chooses between a figure of the small form and that of the full one.
func size(small, full int) int {
	if *times == 0 {
		return small
	}
	return full
}

// count is size for the figure that -times multiplies.
func count(small, full int) int { return size(small, full**times) }

// mostPluginMiB bounds the store's plugin, which is outside the budget.
const mostPluginMiB = 256

// host is a server whose peak memory is checked when the test ends.
type host struct {
	*harness.Server
	t *testing.T
	// ctx ends a test that hangs.
	ctx context.Context
}

func newHost(t *testing.T, flags ...string) *host { return newHostOf(t, size(384, 1024), flags...) }

func newHostOf(t *testing.T, budgetMiB int, flags ...string) *host {
	if testing.Short() || runtime.GOOS != "linux" {
		t.Skip("a long test, which reads Linux's /proc")
	}
	ctx, cancel := context.WithTimeout(t.Context(), time.Duration(size(3, 15))*time.Minute)
	t.Cleanup(cancel)
	h := &host{t: t, ctx: ctx}
	program, err := harness.Binary()
	h.must(err)
	flags = append(flags, "--grace=1ms", fmt.Sprint("--max-memory-bytes=", budgetMiB<<20))
	h.Server, err = harness.Serve(ctx, cmp.Or(*binary, program), harness.ShareCompileCache(t.TempDir()), "", flags...)
	h.must(err)
	t.Cleanup(func() {
		h.checkPeaks(budgetMiB * 5 / 4)
		if err := h.Stop(); err != nil {
			t.Error(err)
		}
	})
	return h
}

func (h *host) must(err error) {
	h.t.Helper()
	if err != nil {
		h.t.Fatal(err)
	}
}

func (h *host) checkPeaks(mostMiB int) {
	pid := strconv.Itoa(h.Cmd.Process.Pid)
	hostMiB, pluginMiB := h.figure(pid, "status", "VmHWM:")>>10, 0
	threads, _ := filepath.Glob("/proc/" + pid + "/task/*/children") // The pattern is valid.
	for _, thread := range threads {
		children, _ := os.ReadFile(thread) // A thread may have just ended.
		for child := range strings.FieldsSeq(string(children)) {
			pluginMiB = max(pluginMiB, h.figure(child, "status", "VmHWM:")>>10)
		}
	}
	h.t.Logf("peak resident memory: the host %d MiB, its store's plugin %d MiB", hostMiB, pluginMiB)
	if hostMiB > mostMiB || pluginMiB > mostPluginMiB || pluginMiB == 0 {
		h.t.Errorf("the host may have %d MiB, and the plugin %d", mostMiB, mostPluginMiB)
	}
}

// figure reads the number after a label in one of a process's files.
func (h *host) figure(pid, file, label string) (n int) {
	text, err := os.ReadFile(filepath.Join("/proc", pid, file))
	_, rest, _ := strings.Cut(string(text), label)
	if _, scanErr := fmt.Sscan(rest, &n); scanErr != nil {
		h.t.Errorf("read the %s of process %s: %v", label, pid, cmp.Or(err, scanErr))
	}
	return n
}

func (h *host) namespace(name string, stubs ...*load.Stub) *client.Client {
	h.t.Helper()
	wasm, err := load.Guest()
	h.must(err)
	c, err := load.Namespace(h.ctx, h.Address, name, wasm, stubs...)
	h.must(err)
	return c
}

func (h *host) stub(delay time.Duration) *load.Stub {
	stub := load.NewStub(delay)
	h.t.Cleanup(func() {
		stub.Release()
		stub.Close()
	})
	return stub
}

func (h *host) start(c *client.Client, count int, workflowType string, input load.Input) []*client.Workflow {
	h.t.Helper()
	runs, err := load.Start(h.ctx, c, count, workflowType, input)
	h.must(err)
	return runs
}

// runs counts from the list, which does not wait for any run's turn.
func (h *host) runs(c *client.Client, filter client.Filter) (n int) {
	h.t.Helper()
	for _, err := range c.List(h.ctx, filter) {
		h.must(err)
		n++
	}
	return n
}

func (h *host) await(what string, isSo func() bool) {
	h.t.Helper()
	for ; !isSo(); time.Sleep(100 * time.Millisecond) {
		if h.ctx.Err() != nil {
			h.t.Fatal("gave up waiting for", what)
		}
	}
}
