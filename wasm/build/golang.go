package build

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	gobuild "go/build"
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
	// A workspace above the project may not list it, so it is used only for a
	// project that does not build by itself.
	_, err := runGo(ctx, tc.command(), dir, tc.env("GOWORK=off"), args...)
	if err != nil {
		if work, _ := runGo(ctx, tc.command(), dir, tc.env(), "env", "GOWORK"); usesWorkspace(work) {
			if _, workErr := runGo(ctx, tc.command(), dir, tc.env(), args...); workErr == nil {
				err = nil
			}
		}
	}
	if err != nil {
		return fmt.Errorf("%s does not compile:\n%w", dir, err)
	}
	return nil
}

func usesWorkspace(gowork []byte) bool {
	path := string(bytes.TrimSpace(gowork))
	return path != "" && path != "off"
}
