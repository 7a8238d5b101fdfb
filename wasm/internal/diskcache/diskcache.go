// Package diskcache bounds a folder of cached entries that several processes share.
// An entry is a file or a folder, whose time of modification says when it was last used.
package diskcache

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

// Folder describes a cache. Its failures are not reported, since they only leave it larger.
type Folder struct {
	Dir      string
	MaxBytes int64
	// Entries matches the names that may be removed. All else is neither counted nor touched.
	Entries *regexp.Regexp
	// DraftPrefix begins the names of what is being written or removed.
	DraftPrefix string
	// InUseFor spares an entry for so long after its last use, even over MaxBytes.
	InUseFor time.Duration
}

// A draft of this age was left by a process that died.
const staleDraftAge = time.Hour

// Touch marks an entry as used. Call it before reading the entry.
func Touch(path string) { _ = os.Chtimes(path, time.Time{}, time.Now()) }

// Prune removes stale drafts, and the least recently used entries that do not fit. It keeps the newest.
func (f Folder) Prune() {
	var entries []fs.FileInfo
	all, _ := os.ReadDir(f.Dir)
	for _, e := range all {
		switch info, err := e.Info(); {
		case err != nil:
		case f.Entries.MatchString(e.Name()):
			entries = append(entries, info)
		case strings.HasPrefix(e.Name(), f.DraftPrefix) && time.Since(info.ModTime()) > staleDraftAge:
			_ = os.RemoveAll(filepath.Join(f.Dir, e.Name()))
		}
	}
	slices.SortFunc(entries, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	var total int64
	for i, entry := range entries {
		path := filepath.Join(f.Dir, entry.Name())
		total += sizeOf(path)
		if i > 0 && total > f.MaxBytes {
			f.remove(path)
		}
	}
}

// remove moves the entry away first, so that no process finds a part of it.
func (f Folder) remove(path string) {
	info, err := os.Lstat(path)
	if err != nil || time.Since(info.ModTime()) < f.InUseFor {
		return
	}
	if bin, err := os.MkdirTemp(f.Dir, f.DraftPrefix); err == nil {
		_ = os.Rename(path, filepath.Join(bin, "removed"))
		_ = os.RemoveAll(bin)
	}
}

func sizeOf(path string) (bytes int64) {
	const blockBytes = 4096
	_ = filepath.Walk(path, func(_ string, info fs.FileInfo, err error) error {
		if err == nil {
			bytes += max(info.Size(), blockBytes)
		}
		return nil
	})
	return bytes
}
