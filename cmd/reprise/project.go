package main

import (
	"context"
	"os"
	"path/filepath"
	"runtime"

	"github.com/reprise-engine/reprise/cmd/reprise/internal/supervisor"
	"github.com/reprise-engine/reprise/wasm/build"
)

// project is the MODULE or DIR of a command that runs what it builds.
type project struct {
	path string
	// temp holds all that its builds write. It is empty if path is not a folder.
	temp  string
	close func()
}

func openProject(path string) (p *project, err error) {
	p = &project{path: path, close: func() {}}
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return p, nil // A build or loadModule says what is wrong with it.
	}
	p.temp, p.close, err = supervisor.TempDir()
	return p, err
}

func (p *project) isFolder() bool { return p.temp != "" }

func (p *project) options() build.Options { return build.Options{Progress: noteStep, TempDir: p.temp} }

func (p *project) module(ctx context.Context) ([]byte, error) {
	if !p.isFolder() {
		return loadModule(ctx, p.path)
	}
	return build.Module(ctx, p.path, p.options())
}

// builtWorker is a worker that can be run until its project is closed.
type builtWorker struct {
	command []string
	// file is in a folder of its own, and dir is the project's.
	file, dir string
}

func (p *project) worker(ctx context.Context) (*builtWorker, error) {
	folder, err := os.MkdirTemp(p.temp, "reprise-worker-")
	if err != nil {
		return nil, err
	}
	w := &builtWorker{file: filepath.Join(folder, "worker"), dir: p.path}
	if runtime.GOOS == "windows" {
		w.file += ".exe"
	}
	if w.command, err = build.Worker(ctx, p.path, w.file, p.options()); err != nil {
		w.remove()
		return nil, err
	}
	return w, nil
}

func (w *builtWorker) remove() {
	if w != nil {
		_ = os.RemoveAll(filepath.Dir(w.file))
	}
}
