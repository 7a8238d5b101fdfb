package build

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	gobuild "go/build"
	"path/filepath"
	"strings"
)

// overlayTag tells the SDK that the runtime has the overlay's functions.
const overlayTag = "reprise_overlay"

// buildGo gives the same bytes for the same source and version of Go, wherever dir is.
func buildGo(ctx context.Context, dir, out string, o Options) error {
	if err := checkMainPackage(dir); err != nil {
		return err
	}
	cache, err := cacheDir()
	if err != nil {
		return err
	}
	tc, err := findToolchain(ctx, dir, cache, o)
	if err != nil {
		return err
	}
	overlay, fresh, err := writeOverlay(tc, cache)
	if err != nil {
		return err
	}
	if fresh {
		o.progress("Building %s with %s (the first build also compiles the standard library)", dir, tc.version)
	} else {
		o.progress("Building %s with %s", dir, tc.version)
	}
	return compile(ctx, tc, dir, overlay, out)
}

// checkMainPackage reports the mistakes for which the go command has no clear words.
func checkMainPackage(dir string) error {
	target := gobuild.Default
	target.GOOS, target.GOARCH, target.CgoEnabled = "wasip1", "wasm", false
	target.BuildTags = []string{overlayTag}
	pkg, err := target.ImportDir(dir, 0)
	if _, none := errors.AsType[*gobuild.NoGoError](err); none || err == nil && len(pkg.GoFiles) == 0 {
		return fmt.Errorf("%s has no Go files to build: name the folder of a main package, or make a project with `reprise init`", dir)
	}
	// Any other error is in the source, and the compiler reports it better.
	if err == nil && pkg.Name != "main" {
		return fmt.Errorf("%s holds package %s, but a module is built from package main", dir, pkg.Name)
	}
	return nil
}

func compile(ctx context.Context, tc toolchain, dir, overlay, out string) error {
	args := []string{
		"build", "-buildmode=c-shared", "-overlay", overlay, "-tags", overlayTag,
		"-trimpath", "-ldflags=-buildid=", "-o", out, ".",
	}
	err := buildAloneOrInWorkspace(ctx, dir, func(env ...string) error {
		// A go command that is killed leaves its temporary files, so they go beside out.
		_, err := runGo(ctx, tc.command(), dir, tc.env(append(env, "GOTMPDIR="+filepath.Dir(out))...), args...)
		return err
	})
	if err == nil {
		return nil
	}
	if strings.Contains(err.Error(), "build constraints exclude all Go files") {
		err = fmt.Errorf("%w\nThe module has no cgo or system calls, even for native activities. Use that package only in files that "+
			"begin with //go:build !wasip1, and declare the same functions, empty, in one that begins with //go:build wasip1", err)
	}
	return fmt.Errorf("%s does not compile:\n%w", dir, err)
}

// buildAloneOrInWorkspace uses a workspace above the project only if the project
// does not build by itself, since the workspace may not list it.
func buildAloneOrInWorkspace(ctx context.Context, dir string, build func(env ...string) error) error {
	err := build("GOWORK=off")
	if err != nil && workspaceOf(ctx, dir) != "" && build() == nil {
		return nil
	}
	return err
}

// workspaceOf returns the path of the go.work that applies in dir, or "".
func workspaceOf(ctx context.Context, dir string) string {
	out, _ := runGo(ctx, "go", dir, []string{"GOTOOLCHAIN=local", "GOROOT="}, "env", "GOWORK")
	if path := string(bytes.TrimSpace(out)); path != "off" {
		return path
	}
	return ""
}
