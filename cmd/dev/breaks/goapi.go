package main

import (
	"bytes"
	"errors"
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"maps"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/exp/apidiff"
)

// unpromised is what reprise exports for its own use, as its documentation says: whole packages, or some of their names.
var unpromised = map[string][]string{
	"sdk":           nil,
	"host/envelope": nil,
	"sdk/api":       nil,
	"wasm":          nil,
	"wasm/build":    nil,
	"wasm/payload":  nil,
	"wasm/sandbox":  nil,
	"wasm/textfile": nil,
	"wasm/history":  {"ExportWriter", "NewExportWriter"},
	"wasm/replay":   {"Guest", "New", "Options", "Host", "Reaction", "Log", "Mismatch"},

	// Earlier commits have the tests' helpers here, and not under cmd/dev.
	"plugins/testdb": nil,
	"wasm/testtools": nil,
}

// Workflows are compiled for the sandbox, and may have names that only that target does.
var targets = []struct {
	patterns, env []string
}{
	{[]string{"./..."}, nil},
	{[]string{"./sdk/workflow/...", "./sdk/activity/..."}, []string{"GOOS=wasip1", "GOARCH=wasm"}},
}

// subject finds the package-level name that one of apidiff's messages is about, as in "(*T).M: removed".
var subject = regexp.MustCompile(`\w+`)

func goBreaks(before, after release) (breaks []string, _ error) {
	for _, target := range targets {
		old, oldErr := loadModule(before.dir, target.patterns, target.env)
		now, nowErr := loadModule(after.dir, target.patterns, target.env)
		if err := errors.Join(oldErr, nowErr); err != nil {
			return nil, err
		}
		more, err := old.breaksIn(now)
		if err != nil {
			return nil, err
		}
		breaks = append(breaks, more...)
	}
	slices.Sort(breaks)
	return slices.Compact(breaks), nil
}

// module is the compiled packages of one checkout.
type module struct {
	path string
	// exportFiles has its packages and all that they import, and public those of its own that others may import.
	exportFiles map[string]string
	public      []string
	types.Importer
}

func loadModule(dir string, patterns, env []string) (*module, error) {
	const format = "{{.ImportPath}}\t{{.Export}}\t{{.Name}}\t{{if not .DepOnly}}{{.Module.Path}}{{end}}"
	list := exec.Command("go", append([]string{"list", "-export", "-deps", "-f", format}, patterns...)...)
	var said bytes.Buffer
	list.Dir, list.Env, list.Stderr = dir, append(os.Environ(), env...), &said
	out, err := list.Output()
	if err != nil {
		return nil, fmt.Errorf("compile %s: %w\n%s", dir, err, &said)
	}
	m := &module{exportFiles: map[string]string{}}
	for line := range strings.Lines(string(out)) {
		fields := strings.Split(strings.TrimSuffix(line, "\n"), "\t")
		path, exportFile, name, modulePath := fields[0], fields[1], fields[2], fields[3]
		if exportFile == "" {
			continue
		}
		if m.exportFiles[path] = exportFile; modulePath != "" && name != "main" && !slices.Contains(strings.Split(path, "/"), "internal") {
			m.path, m.public = modulePath, append(m.public, path)
		}
	}
	m.Importer = importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) { return os.Open(m.exportFiles[path]) })
	return m, nil
}

func (m *module) relative(path string) string { return strings.TrimPrefix(path, m.path+"/") }

func (m *module) breaksIn(after *module) (breaks []string, _ error) {
	promised, err := m.promised()
	if err != nil {
		return nil, err
	}
	if len(promised.names) == 0 {
		return nil, errors.New("found no public package in the old release")
	}
	var inMovedTypes []string
	moves := map[string][]string{}
	for _, path := range slices.Sorted(maps.Keys(promised.names)) {
		if after.exportFiles[path] == "" {
			breaks = append(breaks, m.relative(path)+": removed")
			continue
		}
		old, oldErr := m.Import(path)
		now, nowErr := after.Import(path)
		if err := errors.Join(oldErr, nowErr); err != nil {
			return nil, err
		}
		compare := func(with *types.Package, counts func(name string) bool) (found []string) {
			for _, change := range apidiff.Changes(old, with).Changes {
				name := subject.FindString(change.Message)
				if !change.Compatible && promised.names[path][name] && counts(name) {
					found = append(found, m.relative(path)+": "+change.Message)
				}
			}
			return found
		}
		breaks = append(breaks, compare(now, func(string) bool { return true })...)
		for to, names := range movedTypes(old, now) {
			moves[to.Path()] = append(moves[to.Path()], names...)
			inMovedTypes = append(inMovedTypes, compare(to, func(name string) bool { return slices.Contains(names, name) })...)
		}
	}
	for path, names := range moves {
		breaks = slices.DeleteFunc(breaks, func(b string) bool { return onlyMoved(b, path, names) })
	}
	return append(breaks, inMovedTypes...), nil
}

func (m *module) promised() (*reach, error) {
	r := &reach{module: m.path, names: map[string]map[string]bool{}}
	for _, path := range m.public {
		left, listed := unpromised[m.relative(path)]
		if listed && left == nil || strings.HasPrefix(m.relative(path), "cmd/dev/") {
			continue
		}
		p, err := m.Import(path)
		if err != nil {
			return nil, err
		}
		for _, name := range p.Scope().Names() {
			if token.IsExported(name) && !slices.Contains(left, name) {
				r.addObject(p.Scope().Lookup(name))
			}
		}
	}
	return r, nil
}
