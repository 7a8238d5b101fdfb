//go:build unix

package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/reprise-engine/reprise/cmd/dev/testtools"
)

// devSession is `reprise dev`, and a shell that calls it.
type devSession struct {
	shell
	process *process
}

func (sh shell) dev(args ...string) devSession {
	sh.t.Helper()
	p := sh.start(append([]string{"dev", "--listen", "127.0.0.1:0"}, args...)...)
	page := regexp.MustCompile(`page are at (http://\S+)\n`)
	p.await("the page's address", func() bool { return page.MatchString(p.stderr.String()) })
	return devSession{sh.with("REPRISE_SERVER=" + page.FindStringSubmatch(p.stderr.String())[1]), p}
}

// after waits for dev to print text in answer to act, and returns all that it has printed since.
func (d devSession) after(act func(), text string) string {
	d.t.Helper()
	before := len(d.process.stderr.String())
	act()
	d.process.await(text, func() bool { return strings.Contains(d.process.stderr.String()[before:], text) })
	return d.process.stderr.String()[before:]
}

func (d devSession) editUntil(name, content, text string) {
	d.t.Helper()
	d.after(func() { d.edit(name, content) }, text)
}

func (d devSession) does(order, result string) {
	d.t.Helper()
	d.run("start", "do", "--input", `"`+order+`"`, "--wait").prints(`"` + result + `"`)
}

func (d devSession) stop() {
	d.t.Helper()
	d.process.signal(syscall.SIGINT)
	d.process.wait().prints("")
}

func TestDevFollowsSaves(t *testing.T) {
	testtools.Long(t, "builds of workers")
	t.Parallel()
	sh := inNativeProject(t)
	sh.edit("words/words.go", "package words\nbroken")
	d := sh.dev("app")
	d.process.awaitLog("words.go:2:1")
	d.editUntil("words/words.go", answering("one"), "Deployed do, wait")
	d.does("answer", "one")
	d.process.awaitLog("doing answer")

	d.editUntil("words/words.go", "package words\nimport \"demo/later\"\nconst Answer = later.Answer", "last good build")
	d.does("answer", "one")
	d.editUntil("later/later.go", "package later\nconst Answer = `two`", "Deployed")
	d.does("answer", "two")

	// The module compiles, and must not be deployed without its worker.
	d.editUntil("app/native.go", "//go:build !wasm\n\npackage main\nvar _ int = ``", "the worker of app does not compile")
	d.editUntil("app/main.go", strings.Replace(nativeSource, `"do"`, `"renamed"`, 1), "last good build")
	d.run("start", "renamed").exits(1)
	d.does("answer", "two")

	d.edit("app/main.go", nativeSource)
	d.editUntil("app/native.go", "package main", "Building")
	d.edit("later/later.go", "package later\nconst Answer = `three`")
	d.process.await("the save during a build", func() bool {
		return d.run("start", "do", "--input", `""`, "--wait").stdout == "\"three\"\n"
	})

	if log := d.after(func() { d.does("die", "again") }, "The worker ended"); strings.Contains(log, "Building") {
		t.Errorf("what an activity wrote set off a build:\n%s", log)
	}
	d.run("run", "app", "do").exits(1, "a server is using")
	d.run("dev", "app", "--listen", "127.0.0.1:0").exits(1, "a server is using")
	d.stop()
}

func TestDevMovesTheRunsThatReplay(t *testing.T) {
	testtools.Long(t, "builds of workers")
	t.Parallel()
	d := inNativeProject(t).dev("app")
	for _, id := range []string{"a", "b"} {
		d.run("start", "wait", "--id", id, "--input", `""`).exits(0)
	}
	d.editUntil("words/words.go", answering("two"), "moved to the new code: 2")
	d.run("signal", "a", "go").exits(0)
	d.run("result", "a").prints(`"went two"`)

	changed := strings.Replace(nativeSource, "// first", `workflow.SideEffect(func() int { return 1 })`, 1)
	d.after(func() { d.editUntil("app/main.go", changed, `stay on their old code: ["b"]`) }, "app/main.go:41")
	d.process.awaitLog("at step 1")
	d.run("signal", "b", "go").exits(0)
	d.run("result", "b").prints(`"went two"`)
	d.stop()
}

func TestDevFollowsSettingsAndSecrets(t *testing.T) {
	testtools.Long(t, "builds of workers")
	t.Parallel()
	data := newData(t)
	d := inNativeProject(t).dev("app", "--data", data)
	d.editUntil("app/reprise.yaml", "evn: {REGION: eu}", "evn")
	d.editUntil("app/reprise.yaml", "env: {REGION: eu}\nsecrets: [api-key]", `there is no secret "api-key"`)
	d.after(func() { d.typing("first").run("secret", "set", "api-key").prints("") }, "Deployed")
	d.does("secret", "first")
	d.does("env", "eu eu")
	d.editUntil("app/reprise.yaml", "env: {REGION: us}\nsecrets: [api-key]", "Deployed")
	d.does("env", "us us")
	d.typing("second").run("secret", "set", "api-key").prints("")
	d.does("secret", "second")
	d.after(func() { d.typing("third").run("secret", "set", "api-key", "--data", data).prints("") }, "Restarting the worker")
	d.does("secret", "third")
	d.editUntil("app/reprise.yaml", "secrets: [api-key]", "no longer have --env REGION")

	// Its own calls and its worker's go on when others need a token.
	d.run("token", "create", "mine", "--role", "admin").exits(0)
	d.run("list").exits(1, "token")
	d.editUntil("words/words.go", answering("two"), "Deployed")
	d.stop()
}

func TestDevRefusesWhatItCannotWatch(t *testing.T) {
	t.Parallel()
	sh := newShell(t).with("REPRISE_LISTEN=127.0.0.1:0")
	sh.run("dev").exits(1, "has no Go files", "reprise init")
	sh.run("dev", "missing").exits(1, "does not exist")
	sh.run("dev", guest).exits(1, "is not a folder")
	sh.run("dev", "--env", "A").exits(2, "K=V")
}

func TestDevInEveryLanguage(t *testing.T) {
	t.Parallel()
	for lang, c := range map[string]struct {
		tool testtools.Tool
		file string
	}{
		"go": {nil, "main.go"}, "rust": {testtools.Rust, "src/lib.rs"},
		"typescript": {testtools.TypeScript, "main.ts"}, "c": {testtools.C, "main.c"},
	} {
		t.Run(lang, func(t *testing.T) {
			if c.tool != nil {
				testtools.Need(t, c.tool)
			}
			sh := newShell(t)
			sh.run("init", ".", "--lang", lang).exits(0)
			d := sh.dev()
			hello := []string{"start", "hello", "--input", `{"name":"Ada"}`, "--wait"}
			d.run(hello...).prints(`"Hello, Ada!"`)
			source, err := os.ReadFile(filepath.Join(sh.dir, c.file))
			must(t, err)
			d.editUntil(c.file, strings.ReplaceAll(string(source), "Hello, ", "Howdy, "), "Deployed hello")
			d.run(hello...).prints(`"Howdy, Ada!"`)
			d.stop()
			if log := d.process.stderr.String(); strings.Count(log, "Building") != 2 {
				t.Errorf("it did not build once for each save:\n%s", log)
			}
		})
	}
}
