//go:build unix

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/reprise-engine/reprise/sdk/client"
)

func TestActingOnManyRunsCountsThemFirst(t *testing.T) {
	t.Parallel()
	_, sh := newShell(t).serve(newData(t))
	sh.run("deploy", guest, "--env", "FIRST=set").exits(0)
	for i := range 6 {
		sh.run("start", "await", "--id", fmt.Sprint("w", i), "--attributes", fmt.Sprintf(`{"N": %d}`, i)).exits(0)
	}
	ids := func(args ...string) string {
		var runs []client.Run
		sh.run(append([]string{"list", "--json"}, args...)...).decode(&runs)
		var ids []string
		for _, run := range runs {
			ids = append(ids, run.WorkflowID)
		}
		return strings.Join(ids, " ")
	}
	has := func(want string, args ...string) {
		t.Helper()
		eventually(t, want, func() bool { return len(ids(args...)) == len(want) })
		if got := ids(args...); got != want {
			t.Fatalf("%q lists %q, want %q", args, got, want)
		}
	}
	sh.run("terminate", "--query", "N < 2").exits(1, "Found 2 running runs", "--yes")
	sh.run("terminate", "--query", "", "--yes").exits(2, "--query is blank")
	sh.run("terminate", "w0", "--all", "--yes").exits(2, "either")
	sh.run("terminate", "--query", "N <", "--yes").exits(1, "query")
	has("w5 w4 w3 w2 w1 w0", "--status", "running", "--since", "1h")
	has("", "--until", "1h")

	sh.run("terminate", "--query", "N < 2", "--yes").prints(`{"matched":2,"done":2,"skipped":0,"refused":0}`)
	sh.run("signal", "go", "--input", `"x"`, "--query", "N <= 3", "--yes").exits(0, "2 of 2 runs")
	has("w3 w2", "--status", "completed")
	sh.run("cancel", "--type", "await", "--limit", "1", "--yes").shows(`"done":1`)
	sh.run("history", "w5").shows("CancelRequested")
	has("w1 w0", "--status", "terminated")

	sh.run("start", "twice", "--id", "setup", "--wait").exits(1, "SECOND")
	sh.run("deploy", guest, "--env", "FIRST=set", "--env", "SECOND=set").exits(0)
	sh.run("redrive", "--all", "--yes").shows(`"matched":1,"done":1`)
	sh.run("result", "setup").exits(0)
}

func TestSchedulesFromTheCommandLine(t *testing.T) {
	t.Parallel()
	sh := connected(t)
	sh.run("schedule", "create", "yearly", "echo").exits(2, "--cron")
	sh.run("schedule", "create", "yearly", "echo", "--cron", "0 25 * * *").exits(1, "0 25 * * *")
	sh.run("schedule", "create", "yearly", "echo", "--cron", "0 6 1 1 *", "--timezone", "Asia/Tokyo", "--input", "9007199254740993", "--paused").exits(0)
	sh.run("schedule", "update", "yearly", "--overlap", "allow_all", "--run-timeout", "1h").exits(0)
	sh.run("schedule", "list").shows("yearly", "paused", "0 6 1 1 * Asia/Tokyo")
	sh.run("schedule", "backfill", "yearly", "--since", "2020-01-01T00:00:00Z", "--until", "2022-01-01T00:00:00Z").shows("yearly-2021-12-31T21:00:00Z")
	sh.run("result", "yearly-2020-12-31T21:00:00Z").prints("9007199254740993")
	var fired client.Firing
	sh.run("schedule", "trigger", "yearly").decode(&fired)
	sh.run("result", fired.WorkflowID).prints("9007199254740993")

	sh.run("schedule", "update", "yearly", "--every", "1s", "--max-runs", "2").exits(0)
	sh.run("schedule", "resume", "yearly").exits(0, "active")
	eventually(t, "two more runs", func() bool {
		var s client.Schedule
		sh.run("schedule", "describe", "yearly").decode(&s)
		return s.Status == "exhausted" && s.Fires == 5
	})
	sh.run("schedule", "delete", "yearly").exits(0)
	sh.run("schedule", "pause", "yearly").exits(1, `no schedule "yearly"`)
}

func TestLimitAndRetryFromTheCommandLine(t *testing.T) {
	t.Parallel()
	_, sh := newShell(t).serve(newData(t))
	sh.run("deploy", guest).exits(0)
	sh.run("limit", "set", "refuse", "0").exits(2, "N is")
	sh.run("limit", "set", "refuse", "7").exits(0)
	sh.run("limit", "list").shows("refuse", "7")
	sh.run("start", "retry", "--id", "r", "--input", `"no"`).exits(0)
	for _, attempt := range []int64{2, 3} {
		eventually(t, "the next attempt", func() bool {
			var d client.Description
			sh.run("describe", "r", "--json").decode(&d)
			return d.WaitingOn[0].Attempt == attempt && d.WaitingOn[0].NextRetryAt != nil
		})
		sh.run("retry", "r", "--step", "2").exits(1, "step 2")
		sh.run("retry", "r").exits(0, "Retrying 1 step")
	}
	sh.run("limit", "remove", "refuse").exits(0)
	sh.run("limit", "list").exits(0, "No activity has a limit")
}

func TestBackupTakenUnderLoadRestores(t *testing.T) {
	t.Parallel()
	data, restored := newData(t), newData(t)
	server, sh := newShell(t).serve(data)
	sh.run("deploy", guest).exits(0)
	c, err := client.New(client.Config{Server: server.address()})
	must(t, err)
	var acknowledged atomic.Int64
	var done atomic.Bool
	var load sync.WaitGroup
	load.Go(func() {
		for i := 0; !done.Load(); i++ {
			if _, err := c.Start(t.Context(), "parent", fmt.Sprint("child", i), client.ID(fmt.Sprint("parent", i))); err != nil {
				t.Error(err)
				return
			}
			acknowledged.Add(1)
		}
	})
	eventually(t, "load", func() bool { return acknowledged.Load() >= 20 })
	before, file := int(acknowledged.Load()), filepath.Join(restored, "reprise.db")
	backup := sh.run("store", "backup", file, "--data", data)
	done.Store(true)
	load.Wait()
	backup.exits(0, "secret key")
	sh.run("store", "backup", file, "--data", data).exits(1, "exists already")
	sh.run("store", "backup", "other.db", "--data", "nowhere").exits(1, "nowhere")
	server.destroy()
	must(t, os.RemoveAll(data))

	server, _ = newShell(t).serve(restored, "--lease", "1s")
	c, err = client.New(client.Config{Server: server.address()})
	must(t, err)
	finished := 0
	for run, err := range c.List(t.Context(), client.Filter{Type: "parent"}) {
		must(t, err)
		child := c.Workflow(strings.Replace(run.WorkflowID, "parent", "child", 1))
		eventually(t, child.ID, func() bool { return child.Signal(t.Context(), "go", "went") == nil })
		must(t, c.Workflow(run.WorkflowID).Result(t.Context(), nil))
		finished++
	}
	if finished < before {
		t.Errorf("the backup has %d runs, and %d had been acknowledged before it", finished, before)
	}
}

func TestVersionAndCompletion(t *testing.T) {
	t.Parallel()
	sh := newShell(t)
	sh.run("version").shows(`"version":"`, `"go":"go1.`)
	for _, shell := range []string{"bash", "zsh", "fish", "powershell"} {
		sh.run("completion", shell).shows("__complete")
	}
	sh.run("__complete", "schedule", "tr").shows("trigger")
	sh.run("__complete", "list", "--qu").shows("--query")
}
