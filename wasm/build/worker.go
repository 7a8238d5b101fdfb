package build

import (
	"context"
	"fmt"
	"path/filepath"
)

// Worker compiles the native activities of the project in dir to the file out, and returns the
// command that serves them. After an error, out may hold anything. Otherwise it behaves as Module does.
func Worker(ctx context.Context, dir, out string, o Options) (command []string, err error) {
	l, err := languageOf(dir)
	if err != nil {
		return nil, err
	}
	if l.worker == nil {
		return nil, fmt.Errorf("%s is in %s, for which reprise builds no worker: only Go has native activities", dir, l.name)
	}
	if out, err = filepath.Abs(out); err != nil {
		return nil, err
	}
	remove, err := o.makeWorkDir()
	if err != nil {
		return nil, err
	}
	defer remove()
	command, err = l.worker(ctx, dir, out, o)
	if ctx.Err() != nil {
		return nil, fmt.Errorf("build the worker of %s: %w", dir, ctx.Err())
	}
	return command, err
}
