//go:build unix

package main

import (
	"testing"
	"time"

	"github.com/reprise-engine/reprise/sdk/client"
)

func TestTerminateByQuerySparesWhatItLeavesOut(t *testing.T) {
	t.Parallel()
	_, sh := newShell(t).serve(newData(t))
	sh.run("deploy", guest).exits(0)
	for _, id := range []string{"keep-me", "inv=42"} {
		sh.run("start", "await", "--id", id).exits(0)
	}
	sh.run("terminate", "--query", `WorkflowID != "keep-me"`, "--yes").shows(`"matched":1,"done":1`)
	sh.run("terminate", "--query", `WorkflowIDs != "keep-me"`, "--yes").exits(1, `nearest name is "WorkflowId"`)
	sh.run("list", "--status", "running").shows("keep-me")
	sh.run("list", "--status", "terminated", "--query", "inv=42").shows("inv=42")
}

func TestScheduleShowsItsTimesAndKeepsItsNote(t *testing.T) {
	t.Parallel()
	_, sh := newShell(t).serve(newData(t))
	var s client.Schedule
	sh.run("schedule", "create", "s", "echo", "--cron", "0 0 */2 * 1", "--note", "odd Mondays").decode(&s)
	if len(s.NextFireTimes) != 5 {
		t.Fatalf("its next times are %v", s.NextFireTimes)
	}
	for _, at := range s.NextFireTimes {
		if at.Weekday() != time.Monday || at.Day()%2 == 0 {
			t.Errorf("it fires on %s", at.Format(time.RFC1123))
		}
	}
	sh.run("schedule", "pause", "s").exits(0)
	sh.run("schedule", "describe", "s").shows("odd Mondays")
}
