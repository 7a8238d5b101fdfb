// Package build compiles a project into a workflow module, and into the worker for its native activities.
//
// It is exported for the command line and for tests. Its API is not promised
// and may change in any release.
package build

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/reprise-engine/reprise/wasm/abi"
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
	// TempDir is where the build makes its temporary folder, if not in the system's.
	TempDir string
	// ToShip builds a worker for the system that the environment names, as by GOOS, and keeps
	// what a debugger needs. Otherwise it is built to run here, as quickly as can be.
	ToShip bool
}

func (o Options) progress(format string, args ...any) {
	if o.Progress != nil {
		o.Progress(fmt.Sprintf(format, args...))
	}
}

// warn passes on what a compiler that succeeded has printed.
func (o Options) warn(printed string) {
	if text := strings.TrimSpace(printed); text != "" {
		o.progress("%s", text)
	}
}

// language is one that projects can be in.
type language struct {
	name string
	// marks are patterns for the names of the files by which such a project is known.
	marks []string
	// build compiles the project in dir to the file out, whose folder is its own to use.
	build func(ctx context.Context, dir, out string, o Options) error
	// toRegister says how to define a workflow, for a language in which a module builds without one.
	toRegister string
	// worker compiles the project's native activities to the file out, and returns the command
	// that runs it. It is nil for a language that has none.
	worker func(ctx context.Context, dir, out string, o Options) ([]string, error)
	// sources does what Sources does, for an absolute path.
	sources func(ctx context.Context, dir string) func() []string
}

// languages is in order of precedence, which settles a folder that has the marks of several.
var languages = []language{
	{
		name: "Go", marks: []string{"*.go"}, build: buildGo, worker: buildGoWorker, sources: goSources,
		toRegister: "import github.com/reprise-engine/reprise/sdk/workflow and call workflow.Register in init",
	},
	{
		name: "Rust", marks: []string{"Cargo.toml"}, build: buildRust, sources: filesNamed("*.rs", "Cargo.toml", "rust-toolchain.toml"),
		toRegister: "name them in reprise::register! in src/lib.rs",
	},
	{
		name: "TypeScript", marks: []string{"package.json"}, build: buildTypeScript,
		sources: filesNamed("*.[jt]s", "*.[cm][jt]s", "*.[jt]sx", "*.json"),
	},
	{
		name: "C", marks: []string{"*.c", "*.cc", "*.cpp", "*.cxx"}, build: buildC,
		sources: filesNamed("*.[ch]", "*.cc", "*.hh", "*.[ch]pp", "*.[ch]xx", "*.inc"),
	},
}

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
	for _, l := range languages {
		if slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return matchesAny(l.marks, e.Name()) }) {
			return l, nil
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
	remove, err := o.makeWorkDir()
	if err != nil {
		return nil, err
	}
	defer remove()
	out := filepath.Join(o.TempDir, "module.wasm")
	err = l.build(ctx, dir, out, o)
	if ctx.Err() != nil {
		return nil, fmt.Errorf("build %s: %w", dir, ctx.Err())
	}
	if err != nil {
		return nil, err
	}
	module, err := os.ReadFile(out)
	if err == nil && l.toRegister != "" && !bytes.Contains(module, []byte(abi.EventExport)) {
		return nil, fmt.Errorf("%s defines no workflows: %s", dir, l.toRegister)
	}
	return module, err
}

// makeWorkDir sets TempDir to a new folder in it. The path is absolute, since compilers run in the project's folder.
func (o *Options) makeWorkDir() (remove func(), err error) {
	parent, err := filepath.Abs(cmp.Or(o.TempDir, os.TempDir()))
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp(parent, "reprise-build-")
	o.TempDir = dir
	return func() { _ = os.RemoveAll(dir) }, err
}
