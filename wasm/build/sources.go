package build

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Sources returns a function that lists the files from which the project in dir is built, and none that
// a build writes. Some may not exist. The function is quick, and finds new files, but call Sources
// again after a change, since the project may import more. It works on a project that does not compile.
func Sources(ctx context.Context, dir string) (list func() []string, err error) {
	l, err := languageOf(dir)
	if err != nil {
		return nil, err
	}
	if dir, err = filepath.Abs(dir); err != nil {
		return nil, err
	}
	return l.sources(ctx, dir), ctx.Err()
}

// filesNamed is for a language whose sources are the files in and below a project's folder that match a pattern.
func filesNamed(patterns ...string) func(context.Context, string) func() []string {
	return func(_ context.Context, dir string) func() []string {
		return func() []string {
			return filesBelow(dir, func(e fs.DirEntry) bool {
				if e.IsDir() {
					return e.Name() != "node_modules" && e.Name() != "target"
				}
				return e.Name() != "package-lock.json" && matchesAny(patterns, e.Name())
			})
		}
	}
}

// filesBelow goes into the folders, and returns the files, that wanted accepts.
// It leaves out hidden ones, in which editors keep their locks and drafts.
func filesBelow(dir string, wanted func(fs.DirEntry) bool) (paths []string) {
	entries, _ := os.ReadDir(dir) // It may have gone, or be yet to come.
	for _, e := range entries {
		switch path := filepath.Join(dir, e.Name()); {
		case strings.HasPrefix(e.Name(), ".") || !wanted(e):
		case e.IsDir():
			paths = append(paths, filesBelow(path, wanted)...)
		default:
			paths = append(paths, path)
		}
	}
	return paths
}

func matchesAny(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matches, _ := filepath.Match(pattern, name) // The patterns are constants.
		return matches
	})
}
