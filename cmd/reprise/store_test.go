//go:build unix

package main

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/reprise-engine/reprise/cmd/dev/testdb"
	"github.com/reprise-engine/reprise/cmd/reprise/internal/storecopy"
)

// leaveRunsOpen fills the data folder's store with runs that finishRuns can end.
func leaveRunsOpen(sh shell, data string) {
	server, sh := sh.serve(data)
	sh.typing("sesame").run("secret", "set", "key").exits(0)
	sh.typing("not yet").run("secret", "set", "gate").exits(0)
	sh.run("deploy", guest, "--secret", "key", "--secret", "gate", "--env", "FIRST=1").exits(0)
	for _, name := range []string{"nap", "insist", "chat"} {
		sh.run("start", name, "--id", name).exits(0)
	}
	sh.run("start", "parent", "--id", "parent", "--input", `"child"`).exits(0)
	sh.run("send", "chat", "in", "--input", `"before"`).exits(0)
	// This sends a message to an ID that has no run yet.
	sh.run("start", "rally", "--id", "rally", "--input", `{"Peer":"unborn","First":1,"Balls":2}`).exits(0)
	sh.run("signal", "rally", "allow", "--input", "2").exits(0)
	sh.run("start", "twice", "--id", "twice", "--wait").exits(1, "SECOND")
	sh.run("deploy", guest, "--secret", "key", "--secret", "gate", "--env", "FIRST=changed", "--env", "SECOND=2").exits(0)
	sh.run("redrive", "twice").exits(0)
	server.await("a retry, the child and the message", func() bool {
		return strings.Contains(sh.run("describe", "insist").stdout, "the gate is shut") && sh.run("describe", "child").status == 0 &&
			strings.Contains(sh.run("messages", "unborn").stdout, "ball")
	})
	server.signal(syscall.SIGTERM)
	server.wait().exits(0)
}

func finishRuns(sh shell, data, store string) {
	server, sh := sh.serve(data, "--store", store)
	defer server.destroy()
	sh.typing("open").run("secret", "set", "gate").exits(0)
	sh.run("signal", "nap", "go", "--input", `"rested"`).exits(0)
	sh.run("signal", "child", "go", "--input", `"grown"`).exits(0)
	sh.run("start", "rally", "--id", "unborn", "--input", `{"Peer":"rally","First":2,"Balls":2}`).exits(0)
	sh.run("send", "chat", "in", "--input", `"bye"`).exits(0)
	for id, want := range map[string]string{
		"nap": `"rested"`, "insist": `"sesame"`, "parent": `"grown"`, "chat": `["before"]`, "rally": "1", "unborn": "1", "twice": `["1","2"]`,
	} {
		sh.run("result", id).prints(want)
	}
	sh.run("logs", "twice").exits(0) // a replay, across both runs' events
}

func TestOpenRunsFinishOnACopy(t *testing.T) {
	t.Parallel()
	data := newData(t)
	leaveRunsOpen(newShell(t), data)
	source := "sqlite:" + filepath.Join(data, "reprise.db")

	for _, kind := range []testdb.Kind{testdb.Postgres, testdb.MySQL} {
		t.Run(string(kind), func(t *testing.T) {
			sh := newShell(t)
			sh.write("url", testdb.NewDatabase(t, kind))
			var there, back storecopy.Summary
			sh.run("store", "copy", source, "@url").exits(0, "Copying", "Verifying", "secret key").decode(&there)
			sh.run("store", "copy", "@url", "sqlite:back.db").decode(&back)
			if there != back || !there.Verified || there.Resumed || there.Runs != 8 || there.Tasks < 2 {
				t.Errorf("there: %+v\nback: %+v", there, back)
			}
			sh.run("store", "copy", source, "@url").exits(1, "not empty")
			finishRuns(sh, data, "@url")
			finishRuns(sh, data, "sqlite:back.db")
		})
	}
	t.Run("interrupted", func(t *testing.T) {
		sh := newShell(t).install("store-stalling")
		first := sh.start("store", "copy", source, "stalling:b.db", "--plugin-dir", "plugins")
		first.awaitLog("] stalling")
		first.destroy()
		var summary storecopy.Summary
		if sh.run("store", "copy", source, "sqlite:b.db").decode(&summary); !summary.Resumed {
			t.Errorf("got %+v", summary)
		}
		finishRuns(sh, data, "sqlite:b.db")
	})
}

func TestCopyTakesEveryNamespace(t *testing.T) {
	t.Parallel()
	data := newData(t)
	server, sh := newShell(t).serve(data)
	server.post("/namespaces", `{"name":"second"}`)
	sh.run("start", "order", "--id", "o", "--queue", "docks", "--namespace", "second").exits(0)
	server.signal(syscall.SIGTERM)
	server.wait().exits(0)

	sh.run("store", "copy", "sqlite:"+filepath.Join(data, "reprise.db"), "sqlite:b.db").exits(0)
	_, sh = sh.serve(data, "--store", "sqlite:b.db")
	sh.run("describe", "o", "--namespace", "second").shows("a workflow task on queue docks")
	sh.run("workers", "--namespace", "second").shows("docks  1 ")
}

func TestCopyRefusesBadEnds(t *testing.T) {
	t.Parallel()
	sh := newShell(t)
	sh.run("store", "copy", "sqlite:missing/a.db", "sqlite:b.db").exits(1, "no store at missing/a.db")
	sh.run("store", "copy", "sqlite:a.db", "sqlite:a.db").exits(2, "same store")
	sh.run("store", "copy", "a.db", "sqlite:b.db").exits(2, "sqlite")
	if made, _ := os.ReadDir(sh.dir); len(made) > 0 {
		t.Errorf("a copy that was refused made %s", made[0].Name())
	}
	sh.typing("v").run("secret", "set", "k", "--data", "d").exits(0)
	sh.run("store", "copy", "sqlite:d/reprise.db", "sqlite://"+filepath.Join(sh.dir, "d", "reprise.db")).exits(2, "same store")
}
