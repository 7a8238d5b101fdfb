//go:build unix

package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/reprise-engine/reprise/cmd/dev/testtools"
	"github.com/reprise-engine/reprise/sdk/client"
	"github.com/reprise-engine/reprise/sdk/worker"
)

var soakFor = flag.Duration("soak", 0, "how long the mixed load lasts; without it, a few rounds, too few to judge memory by")

// gauge is something that must not grow.
type gauge struct {
	name string
	// slack is how far it may, beside a tenth.
	slack    float64
	isMemory bool
	read     func(*process) float64
	samples  []float64
}

func TestMixedLoadLeavesNothingBehind(t *testing.T) {
	testtools.Long(t, "the soak")
	if _, err := exec.LookPath("pgrep"); err != nil || runtime.GOOS != "linux" {
		t.Skip("it finds the processes with pgrep, and reads their memory and files from Linux's /proc")
	}
	const leastRounds, atOnce, pace = 24, 4, time.Second
	server, sh := newShell(t).serve(newData(t), "--log-level", "error", "--snapshot-events", "50")
	load := newMixedLoad(t, server, sh)
	gauges := []*gauge{
		{name: "goroutines", slack: 8, read: func(p *process) float64 { return p.metric("go_goroutines") }},
		{name: "open files", slack: 8, read: func(p *process) float64 { return p.withPlugins(openFiles) }},
		{name: "heap MiB", slack: 8, isMemory: true, read: func(p *process) float64 { return p.metric("go_memstats_next_gc_bytes") / (1 << 20) }},
		{name: "resident MiB", slack: 16, isMemory: true, read: func(p *process) float64 { return p.withPlugins(residentMiB) }},
	}
	round := 0
	for began := time.Now(); round < leastRounds || time.Since(began) < *soakFor; round++ {
		var callers errgroup.Group
		for i := range atOnce {
			callers.Go(func() error { return load.round(t.Context(), fmt.Sprint(round, "-", i)) })
		}
		if must(t, callers.Wait()); *soakFor > 0 {
			time.Sleep(time.Until(began.Add(time.Duration(round+1) * pace)))
		}
		for _, g := range gauges {
			g.samples = append(g.samples, g.read(server))
		}
	}
	t.Logf("%d rounds, %.0f commits", round*atOnce, server.metric("reprise_commits_total"))
	for _, g := range gauges {
		// The first quarter fills the caches.
		var quarters []float64
		for quarter := range slices.Chunk(g.samples, (round+3)/4) {
			quarters = append(quarters, slices.Sorted(slices.Values(quarter))[len(quarter)/2])
		}
		t.Logf("%s, the median of each quarter: %.0f", g.name, quarters)
		if quarters[3] > quarters[1]*1.1+g.slack && (*soakFor > 0 || !g.isMemory) {
			t.Errorf("%s grow", g.name)
		}
	}
}

func (p *process) metric(name string) float64 {
	_, _, text := p.answer("/metrics")
	found := regexp.MustCompile(`(?m)^\w*` + name + ` (\S+)$`).FindStringSubmatch(text)
	if found == nil {
		p.t.Fatalf("there is no metric %s", name)
	}
	value, err := strconv.ParseFloat(found[1], 64)
	must(p.t, err)
	return value
}

func (p *process) withPlugins(read func(pid string) (float64, error)) (total float64) {
	pids, err := exec.Command("pgrep", "-g", strconv.Itoa(p.Cmd.Process.Pid)).Output()
	must(p.t, err)
	for pid := range strings.FieldsSeq(string(pids)) {
		value, err := read(pid)
		must(p.t, err)
		total += value
	}
	return total
}

func openFiles(pid string) (float64, error) {
	files, err := os.ReadDir("/proc/" + pid + "/fd")
	return float64(len(files)), err
}

// residentMiB counts a page that guests share once.
func residentMiB(pid string) (kib float64, err error) {
	text, err := os.ReadFile("/proc/" + pid + "/smaps_rollup")
	if _, rest, _ := strings.Cut(string(text), "\nPss:"); err == nil {
		_, err = fmt.Sscan(rest, &kib)
	}
	return kib / 1024, err
}

// mixedLoad uses a bit of everything, and leaves no run open but its register.
type mixedLoad struct {
	*client.Client
	service *gate
}

func newMixedLoad(t *testing.T, server *process, sh shell) mixedLoad {
	c, err := client.New(client.Config{Server: server.address()})
	must(t, err)
	load := mixedLoad{c, newGate(t)}
	sh.run("deploy", guest, "--allow-http", load.service.host(), "--env", "FIRST=set").exits(0)
	_, err = c.UpdateNamespace(t.Context(), "default", client.NamespaceSettings{Retention: new(time.Minute)})
	must(t, err)
	sh.run("schedule", "create", "ticks", "echo", "--every", "1s").exits(0)
	sh.run("start", "register", "--id", "register").exits(0)

	w, stopped := worker.New(worker.Config{Server: server.address(), Queue: "errands"}), make(chan error)
	worker.Activity(w, "shout", func(_ context.Context, text string) (string, error) { return strings.ToUpper(text), nil })
	go func() { stopped <- w.Run(t.Context()) }()
	t.Cleanup(func() { must(t, <-stopped) })
	return load
}

func (l mixedLoad) round(ctx context.Context, id string) error {
	execute := func(workflowType string, input any) error {
		_, err := l.Execute(ctx, workflowType, input, nil)
		return err
	}
	_, refused := l.Start(ctx, "unknown", nil)
	return errors.Join(
		runChore(ctx, l.Client, "chore-"+id), execute("fetch", []string{l.service.URL + "/open"}), execute("errand", id), execute("speak", nil),
		l.Workflow("register").Update(ctx, "swap", 1, nil), l.chat(ctx, "chat-"+id), l.goWrong(ctx, id), expect[*client.Error](refused))
}

func expect[E error](err error) error {
	if _, ok := errors.AsType[E](err); !ok {
		return fmt.Errorf("got %w, want a %T", err, *new(E))
	}
	return nil
}

func (l mixedLoad) chat(ctx context.Context, id string) error {
	w, err := l.Start(ctx, "chat", nil, client.ID(id))
	if err != nil {
		return err
	}
	for range 12 {
		if _, err := w.Send(ctx, "in", strings.Repeat("word ", 200)); err != nil {
			return err
		}
	}
	// This reader leaves while the stream is open.
	for _, err = range w.Follow(ctx, "out", 0) {
		break
	}
	_, rehearsal := w.DryRunUpdate(ctx, "add", "x")
	_, logs := w.Logs(ctx)
	err = errors.Join(err, rehearsal, logs, w.Query(ctx, "last", 1, nil), w.Export(ctx, io.Discard, client.ExportOptions{NoModule: true}))
	return errors.Join(err, w.Cancel(ctx, ""), expect[*client.RunError](w.Result(ctx, nil)))
}

// goWrong has runs that are blocked, fail, wait for a retry or are abandoned by their caller.
func (l mixedLoad) goWrong(ctx context.Context, id string) error {
	blocked, panicked := l.Execute(ctx, "panic", "boom", nil)
	failed, gaveUp := l.Execute(ctx, "twice", nil, nil)
	retrying, retryErr := l.Start(ctx, "retry", "no")
	parent, parentErr := l.Start(ctx, "parent", "child-"+id)
	if err := errors.Join(expect[*client.RunError](panicked), expect[*client.RunError](gaveUp), retryErr, parentErr); err != nil {
		return err
	}
	_, err := failed.Redrive(ctx)
	impatient, leave := context.WithTimeout(ctx, 20*time.Millisecond)
	defer leave()
	_ = parent.Result(impatient, nil) // It has none yet.
	child := l.Workflow("child-" + id)
	for child.Signal(ctx, "go", "done") != nil && ctx.Err() == nil {
		time.Sleep(10 * time.Millisecond)
	}
	return errors.Join(err, parent.Result(ctx, nil), blocked.Terminate(ctx, ""), retrying.Terminate(ctx, ""))
}
