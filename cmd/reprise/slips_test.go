//go:build unix

package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestUsualSlipsAreToldWhatToDo(t *testing.T) {
	t.Parallel()
	sh := connected(t)
	sh.run("start", "echo", "--id", "slip", "--wait").exits(0)
	sh.run("export", "slip", "--no-module", "-o", "slip.json").exits(0)
	for _, c := range []struct {
		line   string
		status int
		want   string
	}{
		{"status slip", 2, `did you mean "describe"`},
		{"backup saved.db", 2, `did you mean "store"`},
		{"start echo 1", 2, "An input goes after --input"},
		{"signal slip go yes", 2, "An input goes after --input"},
		{"start echo --id slip", 1, "--if-id-taken"},
		{"verify --store saved.db", 2, "sqlite:PATH"},
		{"replay slip.json new.wasm", 2, "the module comes first"},
	} {
		t.Run(c.line, func(t *testing.T) {
			sh := sh
			sh.t = t
			sh.run(strings.Fields(c.line)...).exits(c.status, c.want)
		})
	}
}

func TestSecretWithoutAServerPointsToTheDataFolder(t *testing.T) {
	t.Parallel()
	server, sh := newShell(t).serve(newData(t))
	server.kill()
	server.wait()
	sh.typing("v").run("secret", "set", "key").exits(1, "cannot reach", "--data .reprise")
}

func TestDeploySaysWhatItDrops(t *testing.T) {
	t.Parallel()
	_, sh := newShell(t).serve(newData(t))
	if o := sh.run("deploy", guest, "--env", "A=private", "--env", "B=1", "--allow-http", "127.0.0.1").exits(0); strings.Contains(o.stderr, "no longer") {
		o.fatalf("there was no earlier deploy")
	}
	sh.run("deploy", guest, "--env", "B=2", "--drop-settings").
		exits(0, "no longer have --allow-http 127.0.0.1, --env A.")
	sh.run("deploy", guest).exits(0, "Kept --env B ")
	if o := sh.run("deploy", guest, "--secret", "key=hunter2").exits(2, "only a name"); strings.Contains(o.stderr, "hunter2") {
		o.fatalf("the value is repeated")
	}
}

func TestStuckRunsPointToTheNextCommand(t *testing.T) {
	t.Parallel()
	sh := connected(t)
	sh.run("start", "panic", "--id", "not-failed", "--wait").exits(1)
	sh.run("redrive", "not-failed").exits(1, "reprise describe")
	sh.run("start", "deadlock", "--id", "deadlocked").exits(0)
	sh.run("describe", "deadlocked").shows("reprise stack deadlocked")
}

func TestRunSaysThatNoWorkerCanCome(t *testing.T) {
	t.Parallel()
	p := newShell(t).start("run", guest, "errand", "--data", newData(t))
	p.await("the warning", func() bool { return strings.Contains(p.stderr.String(), `no worker of "shout"`) })
}

func TestRequestWithoutAHostIsNotBlamedOnTheDeploy(t *testing.T) {
	t.Parallel()
	newShell(t).run("run", guest, "fetch", "--data", newData(t), "--input", `["/pay"]`).exits(1, "must begin with http:// or https://", "not_allowed")
}

func TestBackupNamesTheStoreThatItSaved(t *testing.T) {
	t.Parallel()
	sh, data := newShell(t), newData(t)
	sh.run("secret", "list", "--data", data).exits(0)
	sh.with("REPRISE_DATA="+data).run("store", "backup", "saved.db").exits(0, filepath.Join(data, "reprise.db"))
}

func TestJUnitReportGetsItsFolder(t *testing.T) {
	t.Parallel()
	sh := connected(t)
	sh.run("start", "echo", "--id", "reported", "--wait").exits(0)
	sh.run("export", "reported", "-o", "run.json").exits(0)
	sh.run("replay", "run.json", "--junit", "reports/replay.xml").exits(0)
	_, err := os.Stat(filepath.Join(sh.dir, "reports", "replay.xml"))
	must(t, err)
}
