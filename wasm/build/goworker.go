package build

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
)

// workerMain is in the table of functions of any executable that can call it, even a stripped one.
const workerMain = "github.com/reprise-engine/reprise/sdk/worker.Main"

// buildGoWorker is the user's own `go build`, with the user's settings.
func buildGoWorker(ctx context.Context, dir, out string, o Options) ([]string, error) {
	if _, err := exec.LookPath("go"); err != nil {
		return nil, errNoGo
	}
	env := []string{"GOTMPDIR=" + o.TempDir}
	if o.Toolchain != "" {
		env = append(env, "GOTOOLCHAIN="+o.Toolchain)
	}
	args := []string{"build", "-o", out}
	if !o.ToShip {
		env = append(env, "GOOS="+runtime.GOOS, "GOARCH="+runtime.GOARCH)
		args = append(args, quickLinkFlags(ctx, dir)...)
	}
	o.progress("Building the worker of %s", dir)
	build := func(more ...string) error {
		_, err := output(commandIn(ctx, dir, append(more, env...), "go", append(args, ".")...))
		return err
	}
	if err := buildAloneOrInWorkspace(ctx, dir, build); err != nil {
		return nil, fmt.Errorf("the worker of %s does not compile:\n%w", dir, err)
	}
	program, err := os.ReadFile(out)
	if err != nil {
		return nil, err
	}
	// Running it would run some other program of the user's.
	if !bytes.Contains(program, []byte(workerMain)) || bytes.HasPrefix(program, []byte("!<arch>")) {
		return nil, fmt.Errorf("%s would not serve native activities: import github.com/reprise-engine/reprise/sdk/worker, "+
			"and call worker.Main() in the main function of package main", dir)
	}
	return []string{out}, nil
}

// quickLinkFlags leaves out what only a debugger reads, as `go run` does. Stack traces keep their lines.
func quickLinkFlags(ctx context.Context, dir string) []string {
	var env struct{ GOFLAGS string }
	out, _ := output(commandIn(ctx, dir, []string{"GOWORK=off"}, "go", "env", "-json", "GOFLAGS"))
	if json.Unmarshal(out, &env) != nil || strings.Contains(env.GOFLAGS, "-ldflags") {
		return []string{"-buildvcs=false"} // Ours would replace the user's.
	}
	return []string{"-buildvcs=false", "-ldflags=-s -w"}
}
