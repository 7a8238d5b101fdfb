package build

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

const (
	cHeader        = "reprise.h"
	installClang   = "sudo apt-get install --no-install-recommends clang lld wasi-libc libclang-rt-dev-wasm32"
	cStackSizeFlag = "-Wl,-z,stack-size=1048576"
)

// A cDialect is C or C++.
type cDialect struct {
	flags, libraries []string
	// probe is a program that only a toolchain with a part missing cannot build.
	probe, install string
}

var (
	// C23 lets a callback leave out the names of the parameters that it does not use.
	plainC = &cDialect{
		flags:   []string{"-x", "c", "-std=gnu2x", "-Werror=implicit-function-declaration", "-Werror=incompatible-pointer-types"},
		probe:   "#include <stdlib.h>\n",
		install: installClang,
	}
	// WASI's C++ library has no exceptions.
	cPlusPlus = &cDialect{
		flags:     []string{"-x", "c++", "-std=gnu++20", "-fno-exceptions"},
		libraries: []string{"-lc++", "-lc++abi"},
		probe:     "#include <cstdlib>\n",
		install:   installClang + " libc++-dev-wasm32",
	}
	cDialects = map[string]*cDialect{".c": plainC, ".cc": cPlusPlus, ".cpp": cPlusPlus, ".cxx": cPlusPlus}
)

// buildC gives the same bytes for the same source and toolchain, wherever dir is.
func buildC(ctx context.Context, dir, out string, o Options) error {
	sources, dialect, err := cSources(dir)
	if err != nil {
		return err
	}
	headerDir, err := findCHeader(dir)
	if err != nil {
		return err
	}
	cc := clang{dir: dir, out: out}
	if cc.command, err = findClang(); err != nil {
		return dialect.missing(err)
	}
	cc.command = append(cc.command, findTarget(ctx, cc.command))
	o.progress("Building %s with %s", dir, filepath.Base(cc.command[0]))
	if err = cc.build(ctx, sources, headerDir, dialect); err == nil {
		o.warn(cc.warnings)
		return nil
	}
	// The compiler's words for a missing part differ between versions, so a program that cannot be at fault is tried.
	if broken := cc.probe(ctx, dialect); broken != nil {
		return dialect.missing(broken)
	}
	if strings.Contains(err.Error(), "undefined symbol: reprise_setup") {
		return fmt.Errorf("%s defines no workflows: include %s, define reprise_setup, and call reprise_register_workflow in it", dir, cHeader)
	}
	return fmt.Errorf("%s does not compile:\n%w", dir, err)
}

func (d *cDialect) missing(cause error) error {
	return fmt.Errorf("%w: clang cannot build for WASI. On Debian or Ubuntu, run:\n\t%s\nElsewhere, set CC to the clang of the WASI SDK. The cause: %w",
		ErrNoToolchain, d.install, cause)
}

// cSources returns the names of the files to compile, and the dialect in which to link them.
func cSources(dir string) (names []string, link *cDialect, _ error) {
	entries, err := os.ReadDir(dir)
	link = plainC
	for _, entry := range entries {
		name := entry.Name()
		dialect := cDialects[filepath.Ext(name)]
		// Editors keep their locks in hidden files.
		if dialect == nil || entry.IsDir() || strings.HasPrefix(name, ".") {
			continue
		}
		if strings.HasPrefix(name, "@") {
			// It passes the bare name on to itself, so no folder in front of it helps.
			return nil, nil, fmt.Errorf("rename %s: clang takes a name that begins with @ for a file of options", filepath.Join(dir, name))
		}
		if names = append(names, name); dialect == cPlusPlus {
			link = cPlusPlus
		}
	}
	return names, link, err
}

// findCHeader returns the header's folder as a path from dir, which says nothing of where the project is.
func findCHeader(dir string) (string, error) {
	folder, err := filepath.Abs(dir)
	if err == nil {
		folder, err = filepath.EvalSymlinks(folder)
	}
	if err != nil {
		return "", err
	}
	for up := "."; ; up, folder = filepath.Join(up, ".."), filepath.Dir(folder) {
		for _, below := range []string{"third_party/reprise", "."} {
			if _, err := os.Stat(filepath.Join(folder, below, cHeader)); err == nil {
				return filepath.Join(up, below), nil
			}
		}
		if folder == filepath.Dir(folder) {
			return "", fmt.Errorf("%s has no %s: copy the folder third_party from a project that `reprise init DIR --lang c` makes", dir, cHeader)
		}
	}
}

// findClang takes $CC as a program's path or, failing that, as a command with arguments.
func findClang() ([]string, error) {
	command := []string{cmp.Or(strings.TrimSpace(os.Getenv("CC")), "clang")}
	path, err := exec.LookPath(command[0])
	if err != nil {
		command = strings.Fields(command[0])
		if path, err = exec.LookPath(command[0]); err != nil {
			return nil, err
		}
	}
	// It is run in another folder.
	command[0], err = filepath.Abs(path)
	return command, err
}

// findTarget returns the flag for WASI's target, by the name under which this clang has a C library.
// The WASI SDK has only the new name, and Debian only the old.
func findTarget(ctx context.Context, command []string) string {
	const target, startFile = "--target=wasm32-wasip1", "crt1-reactor.o"
	args := slices.Concat(command[1:], []string{target, "-print-file-name=" + startFile})
	// For a file that it does not find, clang prints the bare name.
	path, err := exec.CommandContext(ctx, command[0], args...).Output()
	if err == nil && strings.TrimSpace(string(path)) != startFile {
		return target
	}
	return "--target=wasm32-wasi"
}

// clang is the compiler, during one build.
type clang struct {
	command  []string
	dir, out string
	objects  []string
	warnings string
}

func (cc *clang) build(ctx context.Context, sources []string, headerDir string, link *cDialect) error {
	for _, name := range sources {
		// With the folder in front, no name reads as an option.
		if err := cc.compile(ctx, cDialects[filepath.Ext(name)], "-I"+headerDir, "./"+name); err != nil {
			return err
		}
	}
	if err := cc.compile(ctx, plainC, "-DREPRISE_IMPLEMENTATION", filepath.Join(headerDir, cHeader)); err != nil {
		return err
	}
	return cc.link(ctx, link)
}

func (cc *clang) probe(ctx context.Context, d *cDialect) error {
	source := filepath.Join(filepath.Dir(cc.out), "probe")
	cc.objects = nil
	err := os.WriteFile(source, []byte(d.probe), 0o600)
	if err == nil {
		err = cc.compile(ctx, d, source)
	}
	if err == nil {
		err = cc.link(ctx, d)
	}
	return err
}

func (cc *clang) compile(ctx context.Context, d *cDialect, args ...string) error {
	object := filepath.Join(filepath.Dir(cc.out), strconv.Itoa(len(cc.objects))+".o")
	cc.objects = append(cc.objects, object)
	return cc.run(ctx, slices.Concat([]string{"-c", "-O2", "-Wall", "-ffile-prefix-map=./=", "-o", object}, d.flags, args))
}

func (cc *clang) link(ctx context.Context, d *cDialect) error {
	// Below the data, a stack that overflows leaves memory and traps. The linker
	// only warns of a function that is declared in two ways, whose calls trap.
	flags := []string{"-mexec-model=reactor", "-Wl,--stack-first", cStackSizeFlag, "-Wl,--fatal-warnings", "-o", cc.out}
	return cc.run(ctx, slices.Concat(flags, cc.objects, d.libraries))
}

// run's error is what the compiler printed.
func (cc *clang) run(ctx context.Context, args []string) error {
	warnings, err := allOutput(commandIn(ctx, cc.dir, nil, cc.command[0], slices.Concat(cc.command[1:], args)...))
	cc.warnings += warnings
	return err
}
