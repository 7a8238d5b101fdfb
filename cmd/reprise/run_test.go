//go:build unix

package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
)

func TestRunResumesAfterAKill(t *testing.T) {
	t.Parallel()
	sh, g := newShell(t), newGate(t)
	args := []string{"run", guest, "fetch", "--id", "a", "--data", newData(t), "--lease", "1s", "--allow-http", g.host(), "--input", g.input()}
	p := sh.start(args...)
	p.await("the second activity", g.holding)
	p.kill()
	p.wait()

	g.release()
	if o := sh.run(args...).prints(gateResult).exits(0, "Resuming"); strings.Contains(o.stderr, "ignored") {
		o.fatalf("the input is the same")
	}
	if open, held := g.open.Load(), g.held.Load(); open != 1 || held < 2 {
		t.Errorf("the recorded activity ran %d times and the one that was cut off %d, want 1 and at least 2", open, held)
	}
}

func TestInterruptedRunSaysHowToResume(t *testing.T) {
	t.Parallel()
	sh, g := newShell(t), newGate(t)
	// With this lease, resuming works only if the attempt was handed back.
	args := []string{"run", guest, "fetch", "--lease", "1h", "--allow-http", g.host(), "--input", g.input()}
	p := sh.start(append(args, "--data", newData(t))...)
	p.await("the second activity", g.holding)
	p.signal(syscall.SIGINT)
	hint := regexp.MustCompile(`--id \S+ --data \S+`).FindString(p.wait().exits(1, "to resume").stderr)

	g.release()
	sh.run(append(args, strings.Fields(hint)...)...).prints(gateResult).exits(0, "Resuming")
}

func TestRunOfAClosedIDRepeatsItsOutcome(t *testing.T) {
	t.Parallel()
	sh := newShell(t).with("REPRISE_DATA=" + newData(t))
	sh.run("run", guest, "echo", "--id", "a", "--input", "1").prints("1")
	sh.run("run", guest, "echo", "--id", "a", "--input", "2").prints("1").exits(0, "already closed", "input differs and is ignored")
	sh.run("run", guest, "--id", "a").prints("1")
	sh.run("run", guest, "fail", "--id", "a").exits(1, "a run of echo, not of fail")
	sh.run("run", guest, "fail", "--id", "b", "--input", `"first"`).exits(1, "failed: first")
	sh.run("run", guest, "fail", "--id", "b", "--input", `"second"`).exits(1, "failed: first")
}

func TestRunExplainsWhatItCannotRun(t *testing.T) {
	t.Parallel()
	sh := newShell(t).with("REPRISE_DATA=" + newData(t))
	must(t, os.WriteFile(filepath.Join(sh.dir, "main.go"), []byte("package main"), 0o600))
	sh.run("run", "missing").exits(1, "does not exist", "reprise init")
	sh.run("run", "main.go").exits(1, "not a WebAssembly", "reprise build")
	sh.run("run", guest).exits(2, "several workflows", "await", "echo")
	sh.run("run", guest, "ecko").exits(1, `no workflow type "ecko"`, "echo")
	sh.run("run", guest, "echo", "--id", " ").exits(1, "blank")
	sh.run("run", guest, "panic", "--input", `"boom"`).exits(1, "is blocked", "boom", "main.go:")
	sh.run("run", guest, "echo", "--input", `"0123456789"`, "--max-payload-bytes", "8").exits(1, "--max-payload-bytes")
	sh.run("run", guest, "echo", "--max-module-bytes", "1000").exits(1, "--max-module-bytes")
}

func TestSecretsInADataFolderNeedNoServer(t *testing.T) {
	t.Parallel()
	sh, data := newShell(t), newData(t)
	sh.run("secret", "list", "--data", data).prints("[]")
	sh.run("run", guest, "settings", "--data", data, "--secret", "key").exits(1, "reprise secret set", "--data "+data)
	sh.typing("hunter2\n").run("secret", "set", "key", "--data", data).prints("")
	sh.run("secret", "list", "--data", data).prints(`["key"]`)
	sh.run("run", guest, "settings", "--data", data, "--input", `"key"`, "--secret", "key", "--env", "GREETING=hi").prints(`"hi hunter2"`)
	sh.run("secret", "delete", "key", "--data", data).prints("")
	sh.run("secret", "list", "--data", data).prints("[]")
}

func TestRunRefusesAServedFolder(t *testing.T) {
	t.Parallel()
	data := newData(t)
	first, sh := newShell(t).serve(data)
	second, _ := sh.serve(data)
	run := []string{"run", guest, "echo", "--data", data, "--input", "1"}
	for _, server := range []*process{second, first} {
		sh.run(run...).exits(1, "a server is using", "another --data", "reprise deploy")
		sh.run("start", "echo").exits(1, "reprise deploy")
		server.kill()
		server.wait()
	}
	sh.run(run...).prints("1")
}
