package workflowtest_test

import (
	"context"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/reprise-engine/reprise/sdk/activity"
	"github.com/reprise-engine/reprise/sdk/activity/activitytest"
	"github.com/reprise-engine/reprise/sdk/workflow"
	"github.com/reprise-engine/reprise/sdk/workflowtest"
)

func TestDocsQuoteCodeThatRuns(t *testing.T) {
	read := func(path string) string {
		text, err := os.ReadFile(path)
		must(t, err)
		return string(text)
	}
	source := read("trial.go") + read("../../docs_test.go")
	blocks := regexp.MustCompile("(?ms)^```go\n(.*?)^```").FindAllStringSubmatch(read("../../../../docs/testing.md"), -1)
	if len(blocks) == 0 {
		t.Fatal("docs/testing.md has no Go code")
	}
	for _, block := range blocks {
		if !strings.Contains(source, block[1]) {
			t.Errorf("this example of docs/testing.md is in neither docs_test.go nor the guest's trial.go:\n%s", block[1])
		}
	}
}

func TestTrialEndsInACharge(t *testing.T) {
	env := workflowtest.New(t, ".")
	reminders := 0
	workflowtest.StandIn(env, "remind", func(_ *workflowtest.Attempt, user string) (bool, error) {
		reminders++
		return true, nil
	})
	workflowtest.StandIn(env, "charge", func(_ *workflowtest.Attempt, user string) (string, error) {
		return "charged " + user, nil
	})

	start := env.Now()
	var result string
	if err := env.Start("trial", "ada").Result(&result); err != nil {
		t.Fatal(err)
	}
	if took := env.Now().Sub(start); result != "charged ada" || reminders != 30 || took != 30*24*time.Hour {
		t.Errorf("got %q after %d reminders and %s", result, reminders, took)
	}
}

func TestChargeIsTriedAgain(t *testing.T) {
	env := workflowtest.New(t, ".")
	workflowtest.StandIn(env, "remind", func(*workflowtest.Attempt, string) (bool, error) { return true, nil })
	workflowtest.StandIn(env, "charge", func(a *workflowtest.Attempt, user string) (string, error) {
		switch a.Number {
		case 1:
			return "", &workflow.Error{Type: "busy", Message: "try later"}
		case 2:
			return "too late", a.Sleep(time.Hour) // The attempt times out after a minute.
		}
		return "charged", nil
	})

	var result string
	if err := env.Start("trial", "ada").Result(&result); err != nil || result != "charged" {
		t.Errorf("got %q, %v", result, err)
	}
}

func TestQuittingBeatsTheCharge(t *testing.T) {
	workflowtest.Explore(t, ".", 10, func(t *testing.T, env *workflowtest.Env) {
		workflowtest.StandIn(env, "remind", func(*workflowtest.Attempt, string) (bool, error) { return true, nil })
		run := env.Start("trial", "ada")
		// The signal comes at the same moment as the third reminder.
		env.After(3*24*time.Hour, func() {
			if err := run.Signal("quit", "too dear"); err != nil {
				t.Error(err)
			}
		})

		var result string
		if err := run.Result(&result); err != nil || result != "quit: too dear" {
			t.Errorf("got %q, %v", result, err)
		}
	})
}

func TestOldRunsStillReplay(t *testing.T) { workflowtest.Replay(t, ".", "testdata/exports") }

func TestReceiptNamesItsRegion(t *testing.T) {
	attempt := activitytest.New(t)
	attempt.Env["REGION"] = "eu"

	got, err := receipt(attempt.Context(), "ada")
	if err != nil || got != "ada paid in eu" {
		t.Errorf("got %q, %v", got, err)
	}
}

func receipt(ctx context.Context, user string) (string, error) {
	return user + " paid in " + activity.Env(ctx, "REGION"), activity.Heartbeat(ctx, nil)
}
