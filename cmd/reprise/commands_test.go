//go:build unix

package main

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode"
)

type object = map[string]any

func TestDeployPrintsWhatTheModuleHolds(t *testing.T) {
	t.Parallel()
	_, sh := newShell(t).serve(newData(t))
	sh.run("start", "echo").exits(1, "reprise deploy")
	wasm, err := os.ReadFile(guest)
	must(t, err)
	sh.run("deploy", guest).shows(fmt.Sprintf(`{"module":"%x"`, sha256.Sum256(wasm)), `"echo"`, `"refuse"`).exits(0, "compiles")
	sh.run("start", "ecko").exits(1, "echo")
	must(t, os.WriteFile(filepath.Join(sh.dir, "cut.wasm"), wasm[:1000], 0o600))
	sh.run("deploy", "cut.wasm").exits(1, "module")
}

func TestAWorkflowFromStartToResult(t *testing.T) {
	t.Parallel()
	sh, id := connected(t), t.Name()
	var started, again, described object
	sh.run("start", "await", "--id", id, "--memo", `{"for": "Ada"}`).decode(&started)
	run, _ := started["run_id"].(string)
	if started["workflow_id"] != id || run == "" {
		t.Fatalf("start printed %v", started)
	}
	sh.run("start", "await", "--id", id).exits(1, id)
	if sh.run("start", "await", "--id", id, "--use-existing").decode(&again); again["run_id"] != run {
		t.Errorf("--use-existing gave %v, want the run %s", again, run)
	}
	if sh.run("describe", id, "--json").decode(&described); described["status"] != "running" || described["run_id"] != run {
		t.Errorf("describe printed %v", described)
	}
	sh.run("list", "--status", "running", "--type", "await").shows("STATUS", id)

	waiter := sh.start("result", id)
	for range 2 {
		sh.run("signal", id, "go", "--input", `"done"`, "--request-id", "once").prints("")
	}
	waiter.wait().prints(`"done"`)
	sh.run("signal", id, "go").exits(1)
	sh.run("describe", id).shows("completed", `"done"`, `{"for":"Ada"}`, run)
	sh.run("history", id).shows("EVENT", "SignalReceived", `"done"`)
	var events []object
	if sh.run("history", id, "--json").decode(&events); events[len(events)-1]["event_type"] != "WorkflowCompleted" {
		t.Errorf("history printed %v", events)
	}

	sh.run("start", "await", "--id", id, "--use-existing").exits(1, "started before")
	sh.run("result", id, "--run", run).prints(`"done"`)

	id += "-other"
	sh.run("start", "await", "--id", id).exits(0)
	sh.run("terminate", id, "--run", run).exits(1)
	sh.run("terminate", id, "--reason", "not needed").prints("")
	sh.run("result", id).exits(1, "terminated: not needed")
	var runs []object
	sh.run("list", "--json", "--status", "terminated").decode(&runs)
	if len(runs) != 1 || runs[0]["workflow_id"] != id {
		t.Errorf("the terminated runs are %v", runs)
	}
	if sh.run("list", "--json", "--limit", "1").decode(&runs); len(runs) != 1 {
		t.Errorf("--limit 1 listed %d runs", len(runs))
	}
}

func TestRepeatedStartActsOnce(t *testing.T) {
	t.Parallel()
	sh := connected(t)
	first := sh.run("start", "echo", "--request-id", t.Name()).shows("run_id")
	sh.run("start", "echo", "--request-id", t.Name()).prints(strings.TrimSpace(first.stdout))
	sh.run("start", "echo", "--request-id", t.Name(), "--input", "1").exits(1, "other content")
}

func TestDescribeShowsWhatHoldsARunUp(t *testing.T) {
	t.Parallel()
	sh := connected(t)
	sh.run("start", "retry", "--id", "retrying", "--input", `"busy"`).exits(0)
	var d struct {
		Status    string
		Blocked   struct{ Reason, Stack string }
		WaitingOn []object `json:"waiting_on"`
	}
	eventually(t, "the first attempt to fail", func() bool {
		sh.run("describe", "retrying", "--json").decode(&d)
		return d.WaitingOn[0]["last_error"] == "busy"
	})
	if w := d.WaitingOn[0]; w["kind"] != "activity" || w["name"] != "refuse" || w["attempt"] == nil || w["next_retry_at"] == nil {
		t.Errorf("it is waiting on %v", w)
	}
	sh.run("describe", "retrying").shows("activity refuse", "retry at", "last error: busy")

	sh.run("start", "panic", "--id", "blocked", "--input", `"boom"`, "--wait").exits(1, "is blocked", "boom", "main.go:")
	sh.run("describe", "blocked").shows("Blocked", "boom", "main.go:")
	sh.run("describe", "blocked", "--json").decode(&d)
	if d.Status != "blocked" || !strings.Contains(d.Blocked.Reason, "boom") || !strings.Contains(d.Blocked.Stack, "main.go:") {
		t.Errorf("the blocked run is described as %+v", d)
	}
}

func TestInputForms(t *testing.T) {
	t.Parallel()
	sh := connected(t)
	echo := func(sh shell, args ...string) outcome {
		t.Helper()
		return sh.run(append([]string{"start", "echo", "--wait"}, args...)...)
	}
	const exact = `{"z":9223372036854775807,"a":[18446744073709551615,1.0,1e400],"s":"<\u0000é` + "\xff" + `>"}`
	echo(sh).prints("null")
	echo(sh, "--input", exact).prints(exact)
	echo(sh, "--input", "[1, 2]").prints("[1,2]")
	echo(sh, "--input", "-1").prints("-1")
	echo(sh, "--args", "[[1]]").prints("[1]")
	echo(sh, "--args", "[[1], 2]").exits(1, "one argument")
	echo(sh, "--args", "[]").prints("null")
	echo(sh.typing(exact), "--input", "-").prints(exact)
	echo(sh.typing("["+exact+"]"), "--args", "-").prints(exact)
	must(t, os.WriteFile(filepath.Join(sh.dir, "in.json"), []byte("\xff\xfe[\x00\r\x00\n\x00\"\x00\xe9\x00\"\x00]\x00"), 0o600))
	echo(sh, "--input", "@in.json").prints(`["é"]`)
	echo(sh, "--args", "@in.json").prints(`"é"`)

	echo(sh, "--input", "{\n  \"a\": oops}").exits(2, "line 2, column 8")
	echo(sh, "--input", "Ada").exits(2, "double quotes")
	echo(sh, "--input", "").exits(2, "empty")
	echo(sh, "--input", "@missing.json").exits(2, "missing.json")
	echo(sh, "--args", "null").exits(2, "array")
	echo(sh, "--args", "[]", "--input", "1").exits(2, "not both")
}

func TestAnyIDCanBeAddressed(t *testing.T) {
	t.Parallel()
	sh := connected(t)
	for i, id := range []string{".", "..", "/", "a/../b", "a b?c#d%2F", "名前"} {
		sh.run("start", "echo", "--id", id, "--input", fmt.Sprint(i)).exits(0)
		sh.run("result", id).prints(fmt.Sprint(i))
	}
	sh.run("start", "echo", "--id", "").exits(1, "blank")
	sh.run("describe", "").exits(1, "blank")
	sh.run("describe", "nobody").exits(1, "nobody")
	sh.run("history", "nobody", "--json").exits(1, "nobody")
	sh.run("list", "--namespace", "other").exits(1, "other")
}

func TestUsersTextNeverReachesTheTerminalRaw(t *testing.T) {
	t.Parallel()
	sh := connected(t)
	const hostile = "marked\x1b[2J\a\r\x7f\u009b\u202eend"
	input, err := json.Marshal(hostile)
	must(t, err)
	sh.say("hostile-chat", hostile)
	sh.say("hostile-chat", "bye")
	for _, args := range [][]string{
		{"messages", "hostile-chat"}, {"messages", "hostile-chat", "--json"},
		{"logs", "hostile-chat"}, {"logs", "hostile-chat", "--json"},
		{"follow", "hostile-chat", "out"}, {"query", "hostile-chat", "last", "--input", "1"},
		{"start", "fail", "--id", hostile, "--input", string(input), "--wait"},
		{"start", "panic", "--input", string(input), "--wait"},
		{"start", "echo", "--input", string(input), "--wait"},
		{"describe", hostile}, {"describe", hostile, "--json"},
		{"history", hostile}, {"history", hostile, "--json"},
		{"list"}, {"list", "--json"},
		{"run", guest, "fail", "--data", newData(t), "--input", string(input)},
	} {
		o := sh.run(args...)
		raw := func(r rune) bool { return r == '\u202e' || (unicode.IsControl(r) && r != '\n' && r != '\t') }
		if all := o.stdout + o.stderr; !strings.Contains(all, "marked") || strings.ContainsFunc(all, raw) {
			t.Errorf("%q printed %q", args, all)
		}
	}
}

func TestSecretsOnAServer(t *testing.T) {
	t.Parallel()
	sh := connected(t)
	read := []string{"start", "settings", "--input", `"key"`, "--wait"}
	sh.typing("one\r\n").run("secret", "set", "key").prints("")
	sh.run(read...).prints(`"a=b,c one"`)
	sh.typing("two\n").run("secret", "set", "key", "--raw").prints("")
	sh.run(read...).prints(`"a=b,c two\n"`)
	sh.run("secret", "set", "key").exits(2, "empty")
	if o := sh.run("secret", "set", "key", "hunter2").exits(2, "standard input"); strings.Contains(o.stderr, "hunter2") {
		o.fatalf("the message shows the value")
	}
	sh.run("secret", "list").prints(`["key"]`)
	sh.run("secret", "delete", "key").prints("")
	sh.run("secret", "delete", "key").exits(1, "no secret")
}

func TestWrongUsageExitsWith2(t *testing.T) {
	t.Parallel()
	sh := connected(t)
	for line, want := range map[string]string{
		"":                                     "name a command",
		"stort":                                `did you mean "start"`,
		"stort --id a":                         `did you mean "start"`,
		"secret show --json":                   `no command "show"`,
		"list --limit -1":                      "a whole number, 0 or more",
		"redrive a --from-step 0":              "1 or more",
		"update a b --wait-for ever":           "accepted or completed",
		"send a b":                             "--input or --reference",
		"send a b --input 1 --expires-at soon": "a time such as",
		"send a b --input - --metadata -":      "only one of --input and --metadata",
		"signal a b --start-input 1":           "needs --or-start",
		"start a --run-timeout -1s":            "negative",
		"start a --use-existing --if-id-taken fail": "not both",
		"secret":                          "name a command",
		"secret show":                     `no command "show"`,
		"run":                             "MODULE is missing",
		"signal a":                        "NAME is missing",
		"result a b":                      `"b" is one argument too many`,
		"result a --run=":                 "blank",
		"list --colour":                   "--colour",
		"list --server ftp://a":           "HOST:PORT",
		"build .":                         "-o",
		"deploy . --env K":                "K=V",
		"secret list --data d --server s": "--server does not go with --data",
		"secret list --store sqlite:a":    "need --data",
	} {
		sh.run(strings.Fields(line)...).exits(2, want, "--help")
	}
	sh.run("--help").shows("deploy", "terminate")
	if o := sh.run("plugin", "--help").shows("check"); slices.Contains(strings.Fields(o.stdout), "serve") {
		o.fatalf("the help shows the hidden command")
	}
}
