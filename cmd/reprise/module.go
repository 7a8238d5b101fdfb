package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/reprise-engine/reprise/wasm/build"
)

// loadModule returns the bytes of MODULE: a file, or a folder that it builds.
func loadModule(ctx context.Context, path string) ([]byte, error) {
	switch info, err := os.Stat(path); {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("%q does not exist: name a .wasm file or a project's folder, or make a project with `reprise init`", path)
	case err != nil:
		return nil, err
	case info.IsDir():
		return buildModule(ctx, path)
	}
	wasm, err := os.ReadFile(path)
	if err == nil && !bytes.HasPrefix(wasm, []byte("\x00asm")) {
		err = fmt.Errorf("%s is not a WebAssembly (WASM) module: name the project's folder, or a .wasm file from `reprise build`", path)
	}
	return wasm, err
}

func buildModule(ctx context.Context, dir string) ([]byte, error) {
	return build.Module(ctx, dir, build.Options{Progress: noteStep})
}

func noteStep(step string) { note("%s", step) }
