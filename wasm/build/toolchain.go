package build

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"go/version"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// fallbackToolchain builds for users whose own Go the overlay does not fit.
const fallbackToolchain = "go1.27.3"

var errNoGo = errors.New("building a Go project needs the go command, which is not on PATH: " +
	"install Go from https://go.dev/dl, or use a .wasm file that is already built")

// toolchain is an installation of Go that the overlay fits.
type toolchain struct {
	version string // such as go1.26.8
	root    string // GOROOT, as a path that may be overlaid
}

func supported(goVersion string) bool {
	lang := version.Lang(goVersion)
	return lang == "go1.26" || lang == "go1.27"
}

func (tc toolchain) command() string { return filepath.Join(tc.root, "bin", "go") }

func (tc toolchain) env(more ...string) []string {
	return append([]string{"GOTOOLCHAIN=local", "GOROOT=" + tc.root}, more...)
}

// findToolchain picks the Go that the user would get in dir, or else the fallback.
func findToolchain(ctx context.Context, dir, cache string, o Options) (toolchain, error) {
	command, err := exec.LookPath("go")
	if err != nil {
		return toolchain{}, errNoGo
	}
	env, err := readGoEnv(ctx, command, dir, o.Toolchain)
	if err != nil {
		return toolchain{}, err
	}
	if env.GOMOD == "" || env.GOMOD == os.DevNull {
		return toolchain{}, fmt.Errorf("%s is not inside a Go module: there is no go.mod in it or above it; `reprise init` makes a project that has one", dir)
	}
	if !supported(env.GOVERSION) && o.Toolchain == "" {
		o.progress("Workflows need Go 1.26 or 1.27, not %s: using %s, which the go command downloads once", env.GOVERSION, fallbackToolchain)
		if env, err = readGoEnv(ctx, command, dir, fallbackToolchain); err != nil {
			return toolchain{}, fmt.Errorf("get %s (or install Go 1.26 or 1.27 yourself): %w", fallbackToolchain, err)
		}
	}
	if !supported(env.GOVERSION) {
		return toolchain{}, fmt.Errorf("workflows cannot be built with %s: install Go 1.26 or 1.27", env.GOVERSION)
	}
	tc := toolchain{version: env.GOVERSION, root: env.GOROOT}
	// The go command refuses to overlay files under GOMODCACHE, where it keeps
	// the toolchains that it downloads, but it goes by the path alone.
	if rel, err := filepath.Rel(env.GOMODCACHE, env.GOROOT); err == nil && filepath.IsLocal(rel) {
		if tc.root, err = linkTo(env.GOROOT, cache); err != nil {
			return toolchain{}, fmt.Errorf("link to the downloaded %s (or install Go 1.26 or 1.27 yourself): %w", tc.version, err)
		}
	}
	return tc, nil
}

type goEnv struct{ GOVERSION, GOROOT, GOMOD, GOMODCACHE string }

func readGoEnv(ctx context.Context, command, dir, forced string) (goEnv, error) {
	vars := []string{"GOWORK=off", "GOROOT="}
	if forced != "" {
		vars = append(vars, "GOTOOLCHAIN="+forced)
	}
	var env goEnv
	out, err := runGo(ctx, command, dir, vars, "env", "-json", "GOVERSION", "GOROOT", "GOMOD", "GOMODCACHE")
	if err == nil {
		err = json.Unmarshal(out, &env)
	}
	if err != nil {
		return goEnv{}, fmt.Errorf("run go env in %s: %w", dir, err)
	}
	// Experiments and vendors add words after the version.
	env.GOVERSION, _, _ = strings.Cut(env.GOVERSION, " ")
	return env, nil
}

// pinnedEnv overrides the user's settings that would change or break a build.
// None is empty, because the go command would then read what `go env -w` saved:
// a comma is the empty list.
var pinnedEnv = []string{
	"GOOS=wasip1", "GOARCH=wasm", "CGO_ENABLED=0", "GO111MODULE=on", "GOFIPS140=off",
	"GOFLAGS=-buildvcs=false", "GOEXPERIMENT=,", "GOWASM=,",
}

// runGo returns the command's standard output. Its error is what the command printed.
func runGo(ctx context.Context, command, dir string, env []string, args ...string) ([]byte, error) {
	return output(commandIn(ctx, dir, slices.Concat(pinnedEnv, env), command, args...))
}
