package sandbox

import (
	"bytes"
	"context"
	"io"
	"os/exec"
	"slices"
)

// A smaller module is compiled in about the time that a process takes to start.
const minBytesForCommand = 256 << 10

// runCompileCommand has another process fill the cache in dir. If that fails, the caller
// finds nothing there and compiles the module itself, in a way that contains a panic.
func runCompileCommand(ctx context.Context, command []string, wasm []byte, dir string) {
	cmd := exec.CommandContext(ctx, command[0], slices.Concat(command[1:], []string{dir})...)
	cmd.Stdin = bytes.NewReader(wasm)
	_ = cmd.Run()
}

// CompileInto is the work of Config.CompileCommand.
func CompileInto(ctx context.Context, dir string, rewritten io.Reader) error {
	wasm, err := io.ReadAll(rewritten)
	if err != nil {
		return err
	}
	c, err := compileIn(onAllCores(ctx), wasm, dir)
	if err == nil {
		c.close()
	}
	return err
}
