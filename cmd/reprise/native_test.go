//go:build unix

package main

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/reprise-engine/reprise/cmd/dev/testtools"
)

// nativeSource has the workflow do, whose native activity obeys its input, and wait, which waits for a signal.
const nativeSource = `package main

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"os/exec"

	"demo/words"
	"github.com/reprise-engine/reprise/sdk/activity"
	"github.com/reprise-engine/reprise/sdk/worker"
	"github.com/reprise-engine/reprise/sdk/workflow"
)

var obey = workflow.NativeActivity("obey", func(ctx context.Context, order string) (string, error) {
	switch order {
	case "secret":
		return activity.Secret(ctx, "api-key")
	case "env":
		return activity.Env(ctx, "REGION") + " " + os.Getenv("REGION"), nil
	case "die", "hang":
		if os.Mkdir("tried-"+order, 0o700) != nil {
			return "again", nil
		}
		if err := exec.Command("sleep", "3600").Start(); err != nil || order == "die" {
			os.Exit(3)
		}
		fmt.Println("hanging \x1b[2J on", os.Getenv("REPRISE_SERVER"))
		select {}
	}
	return words.Answer, nil
})

func init() {
	workflow.Register("do", func(ctx context.Context, order string) (string, error) {
		slog.Info("doing " + order)
		return obey.Run(ctx, order)
	})
	workflow.Register("wait", func(ctx context.Context, order string) (string, error) {
		// first
		if _, err := obey.Run(ctx, order); err != nil {
			return "", err
		}
		<-workflow.Signal[any]("go")
		return "went " + words.Answer, nil
	})
}

func main() { worker.Main() }
`

// inNativeProject returns a shell in a Go module whose folder app has nativeSource.
// The test fails if anything is left in its temporary folder.
func inNativeProject(t *testing.T) shell {
	t.Helper()
	const sdk = "github.com/reprise-engine/reprise"
	temp := t.TempDir()
	sh := newShell(t).with("REPRISE_DATA="+newData(t), "TMPDIR="+temp)
	sh.edit("go.mod", fmt.Sprintf("module demo\ngo 1.26.0\nrequire %s v0.0.0\nreplace %[1]s => %q\n", sdk, checkout))
	sh.edit("app/main.go", nativeSource)
	sh.edit("words/words.go", answering("one"))
	t.Cleanup(func() {
		if left, _ := filepath.Glob(temp + "/*"); len(left) > 0 {
			t.Errorf("these are left behind: %q", left)
		}
	})
	return sh
}

func answering(word string) string { return fmt.Sprintf("package words\nconst Answer = %q\n", word) }

// edit writes a file as editors do, by a rename.
func (sh shell) edit(name, text string) {
	sh.t.Helper()
	path := filepath.Join(sh.dir, name)
	must(sh.t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(sh.t, os.WriteFile(path+"~", []byte(text), 0o600))
	must(sh.t, os.Rename(path+"~", path))
}

func TestRunServesNativeActivities(t *testing.T) {
	t.Parallel()
	data := newData(t)
	sh := inNativeProject(t).with("REPRISE_DATA=" + data)
	sh.typing("hunter2").run("secret", "set", "api-key", "--data", data).prints("")
	// The user's own server and token are not for this worker.
	sh = sh.with("REPRISE_TOKEN=other", "REPRISE_NAMESPACE=other")
	sh.run("run", "app", "do", "--input", `"secret"`, "--secret", "api-key").prints(`"hunter2"`)
	// Code that read a setting with os.Getenv in the sandbox still gets it.
	sh.with("REGION=other").run("run", "app", "do", "--input", `"env"`, "--secret", "api-key", "--env", "REGION=eu").prints(`"eu eu"`)
	// With this lease, it ends only if the new worker replaces the dead one.
	sh.run("run", "app", "do", "--input", `"die"`, "--lease", "1h").prints(`"again"`).exits(0, "The worker ended (exit status 3)")
}

func TestTheWorkerOfRunEndsWithIt(t *testing.T) {
	testtools.Long(t, "builds of workers")
	t.Parallel()
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGKILL} {
		sh := inNativeProject(t)
		args := []string{"run", "app", "do", "--id", "a", "--input", `"hang"`}
		p := sh.start(args...)
		p.awaitLog(`[worker] hanging \x1b[2J on http://127.0.0.1:`)
		reply, err := http.Get(regexp.MustCompile(`http://\S+`).FindString(p.stderr.String()) + "/api/workflows")
		must(t, err)
		must(t, reply.Body.Close())
		if reply.StatusCode != http.StatusUnauthorized {
			t.Errorf("without a token, the worker's port answers %s", reply.Status)
		}
		must(t, p.Cmd.Process.Signal(signal))
		p.wait()
		sh.run(args...).prints(`"again"`)
	}
}

func TestRunExplainsAWorkerThatCannotStart(t *testing.T) {
	testtools.Long(t, "builds of workers")
	t.Parallel()
	sh := inNativeProject(t)
	sh.run("build", "app", "-o", "app.wasm").prints("")
	sh.run("run", "app.wasm", "do").exits(1, "native activities (obey)", "name the project's folder")
	for main, want := range map[string]string{
		"if false { worker.Main() }":            "call worker.Main()",
		"if len(os.Args) > 1 { worker.Main() }": "must call worker.Main",
		`os.Args[1] = "a"; worker.Main()`:       "the worker cannot start",
		"worker.Main(); onlyInTheSandbox()":     "the worker of app does not compile",
	} {
		sh.edit("app/sandbox_wasip1.go", "package main\nfunc onlyInTheSandbox() {}")
		sh.edit("app/main.go", strings.Replace(nativeSource, "worker.Main()", main, 1))
		sh.run("run", "app", "do", "--input", `""`).exits(1, want)
	}
}

func TestWorkersForProduction(t *testing.T) {
	testtools.Long(t, "builds of workers")
	t.Parallel()
	server, sh := inNativeProject(t).serve(newData(t), "--token", "t")
	caller := sh.with("REPRISE_TOKEN=t")
	caller.run("deploy", "app").shows(`"native_activities":["obey"]`)

	w := sh.start("worker", "app", "--token", "t")
	caller.run("start", "do", "--input", `"answer"`, "--wait").prints(`"one"`)
	w.signal(syscall.SIGINT)
	w.wait().prints("")
	sh.run("worker", "app", "--token", "wrong").exits(1, "token", "the worker failed")

	sh.edit("words/words.go", answering("two"))
	sh.run("build", "app", "--worker", "-o", "shipped").prints("")
	sh.edit("words/words.go", "broken")
	sh.run("build", "app", "--worker", "-o", "shipped").exits(1, "does not compile")
	shipped := caller
	shipped.program = filepath.Join(sh.dir, "shipped")
	shipped.start()
	caller.run("start", "do", "--input", `"answer"`, "--wait").prints(`"two"`)
	server.signal(syscall.SIGINT)
	server.wait()
}
