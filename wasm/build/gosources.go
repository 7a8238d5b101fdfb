package build

import (
	"bytes"
	"context"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// goExtensions are those of the files that the go command compiles.
var goExtensions = []string{".go", ".s", ".S", ".c", ".h", ".cc", ".cpp", ".cxx", ".hh", ".hpp", ".m", ".syso"}

// goPackage is what `go list` says of one.
type goPackage struct {
	ImportPath, Dir string
	EmbedPatterns   []string
	Module          *goModule
}

type goModule struct {
	Path, Dir, Version string
	Replace            *goModule
}

// isLocal is false for a module that was downloaded, which never changes.
func (m *goModule) isLocal() bool {
	return m != nil && m.Dir != "" && (m.Version == "" || m.Replace != nil && m.Replace.Version == "")
}

// goSources lists the packages that the module or the worker imports, and what they embed.
func goSources(ctx context.Context, dir string) func() []string {
	// These stand even if go.mod is broken, and nothing can be listed.
	embedded := map[string][]string{dir: nil} // the patterns of each package's folder
	var files []string
	for above := dir; ; above = filepath.Dir(above) {
		files = append(files, filepath.Join(above, "go.mod"), filepath.Join(above, "go.sum"), filepath.Join(above, "go.work"))
		if above == filepath.Dir(above) {
			break
		}
	}

	packages := listGoPackages(ctx, dir)
	modules := map[string]string{}
	for _, p := range packages {
		if p.Module.isLocal() {
			modules[p.Module.Path] = p.Module.Dir
			embedded[p.Dir] = append(embedded[p.Dir], p.EmbedPatterns...)
		}
	}
	for path, root := range modules {
		files = append(files, filepath.Join(root, "go.mod"))
		for _, p := range packages {
			// A package may be imported before it is written.
			if below, inside := strings.CutPrefix(p.ImportPath, path+"/"); inside && p.Dir == "" {
				embedded[filepath.Join(root, below)] = nil
			}
		}
	}
	return func() []string {
		all := slices.Clone(files)
		for dir, patterns := range embedded {
			all = slices.Concat(all, filesBelow(dir, isGoSource), embeddedFiles(dir, patterns))
		}
		return all
	}
}

func isGoSource(e fs.DirEntry) bool {
	return !e.IsDir() && !strings.HasSuffix(e.Name(), "_test.go") && slices.Contains(goExtensions, filepath.Ext(e.Name()))
}

func embeddedFiles(dir string, patterns []string) (paths []string) {
	for _, pattern := range patterns {
		matches, _ := fs.Glob(os.DirFS(dir), strings.TrimPrefix(pattern, "all:")) // The compiler reports a bad one.
		for _, match := range matches {
			path := filepath.Join(dir, match)
			paths = append(append(paths, path), filesBelow(path, func(fs.DirEntry) bool { return true })...)
		}
	}
	return paths
}

// listGoPackages lists them for each way in which the project may be built, as far as it can.
func listGoPackages(ctx context.Context, dir string) (packages []goPackage) {
	workspaces := []string{"off"}
	if work := workspaceOf(ctx, dir); work != "" {
		workspaces = append(workspaces, work)
	}
	for _, work := range workspaces {
		for _, target := range [][]string{pinnedEnv, {"GOOS=" + runtime.GOOS, "GOARCH=" + runtime.GOARCH}} {
			env := slices.Concat(target, []string{"GOWORK=" + work})
			out, _ := commandIn(ctx, dir, env, "go", "list", "-e", "-deps", "-json=ImportPath,Dir,EmbedPatterns,Module", ".").Output()
			for listed := json.NewDecoder(bytes.NewReader(out)); ; {
				var p goPackage
				if listed.Decode(&p) != nil {
					break
				}
				packages = append(packages, p)
			}
		}
	}
	return packages
}
