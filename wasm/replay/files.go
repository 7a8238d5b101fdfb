package replay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"

	"github.com/reprise-engine/reprise/wasm/history"
)

// Files returns the files that the paths name. A folder stands for all that end in .json in and below it.
func Files(paths ...string) (files []string, err error) {
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil {
			return nil, err
		}
		if !info.IsDir() {
			files = append(files, path)
			continue
		}
		before := len(files)
		err = fs.WalkDir(os.DirFS(path), ".", func(name string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") && strings.EqualFold(filepath.Ext(name), ".json") {
				files = append(files, filepath.Join(path, name))
			}
			return err
		})
		if err == nil && len(files) == before {
			err = errors.New("it has no .json file")
		}
		if err != nil {
			return nil, fmt.Errorf("read the folder %s: %w", path, err)
		}
	}
	return files, nil
}

// ReadFile yields the runs of a file, as history.ReadExports does.
func ReadFile(path string) iter.Seq2[*history.Export, error] {
	return func(yield func(*history.Export, error) bool) {
		file, err := os.Open(path)
		if err != nil {
			yield(nil, err)
			return
		}
		defer func() { _ = file.Close() }()
		history.ReadExports(file)(yield)
	}
}

// CheckFiles checks the runs of the files in parallel, and yields their reports
// in order. A file that cannot be read gets a report too. It ends early if ctx does.
func (c *Checker) CheckFiles(ctx context.Context, files ...string) iter.Seq[Report] {
	return func(yield func(Report) bool) {
		ctx, cancel := context.WithCancel(ctx)
		var working sync.WaitGroup
		defer working.Wait()
		defer cancel()
		// The queue bounds the runs that are in memory, of which one more has left it.
		queue := make(chan chan Report, max(cmp.Or(c.config.Parallel, runtime.GOMAXPROCS(0))-1, 0))
		working.Go(func() {
			defer close(queue)
			for _, file := range files {
				for run, err := range ReadFile(file) {
					report := make(chan Report, 1)
					select {
					case queue <- report:
						working.Go(func() { report <- c.checkRead(ctx, file, run, err) })
					case <-ctx.Done():
						return
					}
				}
			}
		})
		for pending := range queue {
			if report := <-pending; ctx.Err() != nil || !yield(report) {
				return
			}
		}
	}
}

func (c *Checker) checkRead(ctx context.Context, file string, run *history.Export, err error) Report {
	if err != nil {
		return Report{File: file, Verdict: Unchecked, Reason: err.Error()}
	}
	report := c.Check(ctx, run)
	report.File = file
	return report
}
