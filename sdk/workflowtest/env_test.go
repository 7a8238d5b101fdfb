package workflowtest_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/reprise-engine/reprise/sdk/client"
	"github.com/reprise-engine/reprise/sdk/workflow"
	"github.com/reprise-engine/reprise/sdk/workflowtest"
)

func same(_ *workflowtest.Attempt, in string) (string, error) { return in, nil }

func yes(*workflowtest.Attempt, string) (bool, error) { return true, nil }

func result(t testing.TB, run *workflowtest.Run) (out string) {
	t.Helper()
	must(t, run.Result(&out))
	return out
}

func BenchmarkThirtyDays(b *testing.B) {
	workflowtest.New(b, ".")
	for b.Loop() {
		env := workflowtest.New(b, ".")
		workflowtest.StandIn(env, "remind", yes)
		workflowtest.StandIn(env, "charge", same)
		result(b, env.Start("trial", "ada"))
	}
}

func TestActivityRunsInTheSandboxUnlessItHasAStandIn(t *testing.T) {
	t.Parallel()
	r := record(t, func(t testing.TB) {
		env := workflowtest.New(t, ".", workflowtest.Setting("REGION", "north"), workflowtest.Secret("key", "12345"))
		equal(t, result(t, env.Start("local", "real")), "real north 5")
		workflowtest.StandIn(env, "local", same)
		equal(t, result(t, env.Start("local", "stood in")), "stood in")
	})
	equal(t, r.failed, false)
	contains(t, &r.text, "+0s [local-1 local #1] level=INFO msg=describing")
}

func TestStandInMeetsThePolicyOfItsStep(t *testing.T) {
	t.Parallel()
	type attempt = *workflowtest.Attempt
	for name, c := range map[string]struct {
		total, took time.Duration
		standIn     func(attempt) error
		attempts    int
		failure     string
	}{
		"back-off": {
			standIn: func(attempt) error { return errors.New("busy") }, attempts: 3, took: 3 * time.Second, failure: ": busy",
		},
		"final error": {
			standIn:  func(attempt) error { return &workflow.Error{Type: "declined", Message: "no", NonRetryable: true} },
			attempts: 1, failure: "declined: no",
		},
		"slow": {standIn: func(a attempt) error { return a.Sleep(time.Minute) }, attempts: 1, took: time.Minute},
		"attempt time-out": {
			standIn: func(a attempt) error {
				for {
					_ = a.Sleep(25 * time.Minute)
				}
			},
			attempts: 3, took: 3*time.Hour + 3*time.Second, failure: `timeout: attempt 3 of activity "remote" did not finish within 1h0m0s`,
		},
		"total time-out": {
			total: time.Minute, standIn: func(a attempt) error { return a.Sleep(2 * time.Minute) },
			attempts: 1, took: time.Minute, failure: "total time-out",
		},
	} {
		t.Run(name, func(t *testing.T) {
			env := workflowtest.New(t, ".")
			start, attempts, keys := env.Now(), 0, map[string]bool{}
			workflowtest.StandIn(env, "remote", func(a attempt, _ string) (string, error) {
				attempts, keys[a.Key] = attempts+1, true
				equal(t, a.Number, attempts)
				return "", c.standIn(a)
			})
			err := env.Start("remote", c.total).Result(nil)
			if failed, ok := errors.AsType[*client.RunError](err); ok && c.failure != "" {
				contains(t, failed.Failure.Type+": "+failed.Failure.Message, c.failure)
			} else if err != nil || c.failure != "" {
				t.Errorf("got %v, want %q", err, c.failure)
			}
			equal(t, attempts, c.attempts)
			equal(t, len(keys), 1)
			equal(t, env.Now().Sub(start), c.took)
		})
	}
}

func TestCancellationWakesAStandIn(t *testing.T) {
	t.Parallel()
	env := workflowtest.New(t, ".")
	start := env.Now()
	workflowtest.StandIn(env, "remote", func(a *workflowtest.Attempt, _ string) (string, error) {
		err := a.Sleep(30 * time.Minute)
		equal(t, errors.Is(err, context.Canceled), true)
		return "", errors.Join(err, a.Sleep(time.Second))
	})
	run := env.Start("remote", nil)
	env.After(time.Minute, func() { must(t, run.Cancel()) })
	contains(t, run.Result(nil), "the workflow was cancelled")
	equal(t, env.Now().Sub(start), time.Minute+time.Second)
}

func TestAdvanceDoesWhatIsDueAndNoMore(t *testing.T) {
	t.Parallel()
	start := time.Date(2001, time.February, 3, 4, 5, 6, 0, time.UTC)
	env := workflowtest.New(t, ".", workflowtest.StartTime(start), workflowtest.MaxSteps(3))
	var seen []time.Duration
	workflowtest.StandIn(env, "remote", func(*workflowtest.Attempt, string) (string, error) {
		seen = append(seen, env.Now().Sub(start))
		return "", nil
	})
	run := env.Start("ticks", time.Hour)
	equal(t, len(seen), 0)
	env.Advance(0)
	equal(t, len(seen), 1)
	env.Advance(3 * time.Hour)
	env.Advance(time.Hour - time.Microsecond)
	equal(t, fmt.Sprint(seen), "[0s 1h0m0s 2h0m0s 3h0m0s]")
	equal(t, env.Now(), start.Add(4*time.Hour-time.Microsecond))
	equal(t, run.History()[0].Time.UTC(), start)
}

func TestUpdatesAndQueriesOutlastContinueAsNew(t *testing.T) {
	t.Parallel()
	env := workflowtest.New(t, ".")
	start, run, total := env.Now(), env.Start("counter", 1), 0
	must(t, run.Update("add", 2, &total))
	equal(t, total, 3)
	equal(t, env.Now().Sub(start), time.Hour)
	contains(t, run.Update("add", -1, nil), "-1 is negative")

	must(t, run.Signal("renew", true))
	equal(t, len(run.History()), 1)
	env.After(time.Minute, func() { must(t, run.Update("add", 4, nil)) })
	env.Advance(2 * time.Minute)
	must(t, run.Query("total", nil, &total))
	equal(t, total, 7)
	equal(t, env.Now().Sub(start), 2*time.Hour+time.Minute)
}

func TestChildrenAndMessagesAreDelivered(t *testing.T) {
	t.Parallel()
	env := workflowtest.New(t, ".")
	run := env.Start("parent", 2)
	contains(t, result(t, run), " 0@", " 1@")
	sent := run.Messages()
	equal(t, len(sent), 2)
	equal(t, result(t, env.Workflow(sent[1].Target)), "1@"+sent[1].ID)

	echo := env.Start("echo", nil, client.ID("mine"))
	must(t, echo.Send("in", 7, client.Key("k")))
	equal(t, result(t, env.Workflow("mine")), "7@k")
}

func TestWhatCannotGoOnFailsTheTest(t *testing.T) {
	t.Parallel()
	type env = *workflowtest.Env
	for name, c := range map[string]struct {
		test  func(env)
		wants []string
	}{
		"no stand-in": {func(e env) { _ = e.Start("remote", nil).Result(nil) }, []string{`remote activity "remote", which has no stand-in`}},
		"no worker":   {func(e env) { _ = e.Start("other", nil, client.Queue("q")).Result(nil) }, []string{"would run on a worker"}},
		"no type":     {func(e env) { e.Start("other", nil) }, []string{`no workflow type "other"`, "trial"}},
		"no run":      {func(e env) { _ = e.Workflow("nobody").Result(nil) }, []string{"will never end", "nobody"}},
		"blocked": {
			func(e env) { e.Start("panics", nil); e.Advance(time.Hour) },
			[]string{`"panics-1" is blocked`, "out of teapots", "main.panics"},
		},
		"stuck": {func(e env) { _ = e.Start("echo", nil).Result(nil) }, []string{"will never end", `waits for message "in"`, "main.go:"}},
		"endless": {
			func(e env) { workflowtest.StandIn(e, "remote", same); _ = e.Start("ticks", time.Hour).Result(nil) },
			[]string{"has not ended after 20 steps", "waits for"},
		},
		"endless at one moment": {
			func(e env) { workflowtest.StandIn(e, "remote", same); e.Start("ticks", 0); e.Advance(0) },
			[]string{"20 steps have taken no time"},
		},
		"stand-in of another type": {
			func(e env) {
				workflowtest.StandIn(e, "remote", func(*workflowtest.Attempt, int) (int, error) { return 0, nil })
				_ = e.Start("remote", nil).Result(nil)
			},
			[]string{`["in"] of activity "remote" does not fit its stand-in`},
		},
		"stand-in panics": {
			func(e env) {
				workflowtest.StandIn(e, "remote", func(*workflowtest.Attempt, string) (int, error) { panic("oops") })
				_ = e.Start("remote", nil).Result(nil)
			},
			[]string{"panicked: oops", "env_test.go"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := record(t, func(t testing.TB) { c.test(workflowtest.New(t, ".", workflowtest.MaxSteps(20))) })
			equal(t, r.failed, true)
			contains(t, &r.text, c.wants...)
		})
	}
}

func TestReplayFailsOnAnExportThatDoesNotPass(t *testing.T) {
	t.Parallel()
	env, dir := workflowtest.New(t, "."), t.TempDir()
	workflowtest.StandIn(env, "remind", yes)
	run, file := env.Start("trial", "ada"), filepath.Join(dir, "new", "trial.json")
	env.Advance(48 * time.Hour)
	run.Export(file)
	export, err := os.ReadFile(file)
	must(t, err)
	must(t, os.WriteFile(filepath.Join(dir, "cut.json"), export[:len(export)/2], 0o600))

	r := record(t, func(t testing.TB) { workflowtest.Replay(t, ".", dir) })
	equal(t, r.failed, true)
	contains(t, &r.text, "cut.json", "1 passed")
}
