// Package build compiles a project into a workflow module.
//
// It is exported for the command line and for tests. Its API is not promised
// and may change in any release.
package build

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
)

// ErrNoToolchain is wrapped by the error of a build that needs a program which
// is not installed. That error has the command which installs it.
var ErrNoToolchain = errors.New("a toolchain is missing")

// Options adjust a build. The zero value builds quietly with the user's toolchain.
type Options struct {
	// Progress, if set, is given a line of text before each slow step.
	Progress func(string)
	// Toolchain, if set, forces GOTOOLCHAIN. It is meant for tests.
	Toolchain string
}

func (o Options) progress(format string, args ...any) {
	if o.Progress != nil {
		o.Progress(fmt.Sprintf(format, args...))
	}
}

// language is one that projects can be in.
type language struct {
	// marks are patterns for the names of the files by which such a project is known.
	marks []string
	build func(ctx context.Context, dir string, o Options) ([]byte, error)
}

var (
	languages = map[string]language{}
	// precedence settles a folder that has the marks of several languages.
	precedence = []string{"go", "rust", "typescript", "c"}
)

func languageOf(dir string) (language, error) {
	switch info, err := os.Stat(dir); {
	case errors.Is(err, fs.ErrNotExist):
		return language{}, fmt.Errorf("the folder %s does not exist", dir)
	case err != nil:
		return language{}, err
	case !info.IsDir():
		return language{}, fmt.Errorf("%s is not a folder: name the folder of a project", dir)
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return language{}, err
	}
	for _, name := range precedence {
		for _, mark := range languages[name].marks {
			if slices.ContainsFunc(entries, func(e fs.DirEntry) bool {
				matches, _ := path.Match(mark, e.Name()) // The patterns are constants.
				return matches
			}) {
				return languages[name], nil
			}
		}
	}
	return language{}, fmt.Errorf("%s has no Go files, Cargo.toml, package.json or C files to build: name the folder of a project, or make one with `reprise init`", dir)
}

// IsProject reports whether Module would know the folder's language.
func IsProject(dir string) bool {
	_, err := languageOf(dir)
	return err == nil
}

// Module compiles the project in dir, in whichever language it is, and returns
// the module's bytes. It is safe to call from several goroutines and processes
// at once. When ctx ends, the compiler is stopped and the error matches ctx.Err.
func Module(ctx context.Context, dir string, o Options) ([]byte, error) {
	l, err := languageOf(dir)
	if err != nil {
		return nil, err
	}
	return l.build(ctx, dir, o)
}

// temporaryOutput returns a path for a compiler to write to. It is absolute, since the compiler runs in the project's folder.
func temporaryOutput() (path string, remove func(), err error) {
	parent, err := filepath.Abs(os.TempDir())
	if err != nil {
		return "", nil, err
	}
	dir, err := os.MkdirTemp(parent, "reprise-build-")
	return filepath.Join(dir, "module.wasm"), func() { _ = os.RemoveAll(dir) }, err
}
