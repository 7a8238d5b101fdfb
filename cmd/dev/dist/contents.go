package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/reprise-engine/reprise/wasm/build"
)

const mainPackage, example = "./cmd/reprise", "examples/order"

type file struct {
	data []byte
	mode fs.FileMode
}

// files is by path, with slashes.
type files map[string]file

// add takes a file or a folder below dir, and puts it at the same place below prefix.
func (f files) add(prefix, dir, name string) error {
	source := os.DirFS(dir)
	return fs.WalkDir(source, name, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(source, name)
		f[path.Join(prefix, name)] = file{data, 0o644}
		return err
	})
}

// commonFiles has the example twice: built, which needs no Go, and as a project with the SDK in it.
func (r *release) commonFiles(ctx context.Context, scratch string) (files, error) {
	template, project := filepath.Join(scratch, "template"), filepath.Join(scratch, "project")
	if _, err := r.run(ctx, nil, "go", "run", mainPackage, "init", template); err != nil {
		return nil, err
	}
	if err := os.CopyFS(project, os.DirFS(filepath.Join(r.checkout, example))); err != nil {
		return nil, err
	}
	for _, name := range []string{"go.mod", "third_party"} {
		if err := os.Rename(filepath.Join(template, name), filepath.Join(project, name)); err != nil {
			return nil, err
		}
	}
	wasm, err := build.Module(ctx, project, build.Options{})
	f := files{example + ".wasm": {wasm, 0o644}}
	return f, errors.Join(err, f.add(example, project, "."), f.add("", r.checkout, "LICENSE"), f.add("", r.checkout, "README.md"), f.add("", r.checkout, "docs"))
}

func (r *release) platformFiles(ctx context.Context, scratch, goos, goarch string) (files, error) {
	env, name := append([]string{"GOOS=" + goos, "GOARCH=" + goarch}, r.buildEnv...), "reprise"
	if goos == "windows" {
		name += ".exe"
	}
	linkerFlags := fmt.Sprintf("-ldflags=-s -X main.releaseVersion=%s -X main.releaseCommit=%s", r.version, r.commit)
	built := filepath.Join(scratch, name)
	if _, err := r.run(ctx, env, "go", slices.Concat([]string{"build", linkerFlags, "-o", built}, r.buildFlags, []string{mainPackage})...); err != nil {
		return nil, err
	}
	binary, err := os.ReadFile(built)
	notices, noticesErr := r.notices(ctx, env)
	return files{name: {binary, 0o755}, "THIRD_PARTY_LICENSES": {notices, 0o644}}, errors.Join(err, noticesErr)
}

var noticeName = regexp.MustCompile(`(?i)^(licen[cs]e|copying|notice)`)

// notices gathers the licences of all that is linked in, most of which ask to go with a binary.
func (r *release) notices(ctx context.Context, env []string) (text []byte, _ error) {
	const format = "{{with .Module}}{{if not .Main}}{{.Path}}@{{.Version}} {{.Dir}}{{end}}{{end}}"
	modules, err := r.run(ctx, env, "go", "list", "-deps", "-f", format, mainPackage)
	goroot, gorootErr := r.run(ctx, env, "go", "env", "GOROOT")
	if err := errors.Join(err, gorootErr); err != nil {
		return nil, err
	}
	for _, line := range append([]string{"Go " + goroot}, slices.Compact(slices.Sorted(strings.SplitSeq(modules, "\n")))...) {
		module, dir, _ := strings.Cut(line, " ")
		entries, err := os.ReadDir(dir)
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			if entry.IsDir() || !noticeName.MatchString(entry.Name()) {
				continue
			}
			notice, err := os.ReadFile(filepath.Join(dir, entry.Name()))
			if err != nil {
				return nil, err
			}
			text = fmt.Appendf(text, "==== %s: %s\n\n%s\n", module, entry.Name(), notice)
		}
	}
	return text, nil
}
