//go:build unix

package main

import (
	"regexp"
	"strings"
	"testing"
)

func TestCancelLetsTheCodeCleanUp(t *testing.T) {
	t.Parallel()
	sh, id := connected(t), t.Name()
	sh.run("start", "chat", "--id", id).exits(0)
	for range 2 {
		sh.run("cancel", id, "--reason", "not needed", "--request-id", "once").prints("")
	}
	sh.run("result", id).exits(1, "was cancelled")
	sh.run("follow", id, "out").shows("cleaned up")
	sh.run("history", id).shows("CancelRequested", "not needed")
	sh.run("cancel", id).exits(1)
}

func TestDescribeAndHistoryShowAChild(t *testing.T) {
	t.Parallel()
	sh := connected(t)
	sh.run("start", "parent", "--id", "elder", "--input", `"younger"`).exits(0)
	if o := sh.run("describe", "elder").shows("child await (step 1), with the ID younger"); strings.Contains(o.stdout, "more steps") {
		o.fatalf("every step is listed")
	}
	if o := sh.run("history", "elder"); !regexp.MustCompile(`ChildWorkflowScheduled +1 +await → younger `).MatchString(o.stdout) {
		o.fatalf("want the child's step, type and ID")
	}
	eventually(t, "the child to start", func() bool { return sh.run("describe", "younger").status == 0 })
	sh.run("describe", "younger").shows("Parent", "elder", "signal go\n")
	// This child does not look at its context.
	sh.run("cancel", "younger").exits(0)
	sh.run("describe", "younger").shows("running", "requested")
}

func TestRedriveGoesOnWithTheCurrentDeployment(t *testing.T) {
	t.Parallel()
	_, sh := newShell(t).serve(newData(t))
	sh.run("deploy", guest, "--env", "FIRST=old").exits(0)
	for _, id := range []string{"a", "b"} {
		sh.run("start", "twice", "--id", id, "--wait").exits(1, "SECOND is not set")
	}
	sh.run("deploy", guest, "--env", "FIRST=new", "--env", "SECOND=new").exits(0)
	sh.run("redrive", "a", "--dry-run").prints(`{"workflow_id":"a","step":2,"dry_run":true}`)
	sh.run("result", "a").exits(1, "SECOND is not set")
	first := sh.run("redrive", "a", "--request-id", "once").shows(`"run_id":"`, `"step":2`)
	sh.run("result", "a").prints(`["old","new"]`)
	sh.run("redrive", "a", "--request-id", "once").prints(strings.TrimSpace(first.stdout))
	sh.run("redrive", "a").exits(1, "failed")
	sh.run("redrive", "b", "--from-step", "1").shows(`"step":1`)
	sh.run("result", "b").prints(`["new","new"]`)
}

func TestStartPoliciesAndTimeOuts(t *testing.T) {
	t.Parallel()
	sh, id := connected(t), t.Name()
	sh.run("start", "echo", "--id", id, "--wait").prints("null")
	sh.run("start", "echo", "--id", id, "--if-id-taken", "reuse-failed").exits(1, id)
	sh.run("start", "echo", "--id", id, "--if-id-taken", "maybe").exits(1, "terminate-existing")
	for _, flag := range []string{"--run-timeout", "--execution-timeout"} {
		sh.run("start", "chat", "--id", id, "--if-id-taken", "reuse-closed", flag, "10ms", "--wait").exits(1)
		sh.run("history", id).shows("WorkflowTimedOut")
	}
}
