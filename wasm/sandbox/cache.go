package sandbox

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strings"
	"time"
)

const (
	sumFile     = "sum"
	draftPrefix = "draft-"
	// A draft of this age was left by a process that died.
	staleDraftAge = time.Hour
)

// cacheEntry is a folder that holds wazero's cache of one module, and a
// checksum. wazero's own does not cover the offsets that it jumps to, and it
// does not tell a hit from a miss. The zero value is no cache.
type cacheEntry struct{ dir string }

func newCacheEntry(root string, wasm []byte) cacheEntry {
	if root == "" {
		return cacheEntry{}
	}
	return cacheEntry{filepath.Join(root, Hash(wasm)+"-"+wazeroVersion()+"-"+runtime.GOOS+"-"+runtime.GOARCH)}
}

func wazeroVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, dep := range info.Deps {
			if dep.Path == "github.com/tetratelabs/wazero" {
				return dep.Version
			}
		}
	}
	return "dev"
}

func (e cacheEntry) intact() bool {
	if e.dir == "" {
		return false
	}
	want, err := os.ReadFile(filepath.Join(e.dir, sumFile))
	if err != nil {
		return false
	}
	got, err := checksum(e.dir)
	return err == nil && got == string(want)
}

// draft makes a folder to compile into, which other processes do not look at.
func (e cacheEntry) draft() (string, error) {
	if e.dir == "" {
		return "", errors.ErrUnsupported
	}
	root := filepath.Dir(e.dir)
	if err := os.MkdirAll(root, 0o700); err != nil {
		return "", err
	}
	removeStaleDrafts(root)
	return os.MkdirTemp(root, draftPrefix)
}

// finish makes a good draft the entry. A failure costs only another compile.
func (e cacheEntry) finish(draft string, good bool) {
	defer func() { _ = os.RemoveAll(draft) }()
	if !good {
		return
	}
	sum, err := checksum(draft)
	if err == nil && os.WriteFile(filepath.Join(draft, sumFile), []byte(sum), 0o600) == nil {
		_ = os.RemoveAll(e.dir)
		_ = os.Rename(draft, e.dir)
	}
}

func removeStaleDrafts(root string) {
	entries, _ := os.ReadDir(root)
	for _, e := range entries {
		if !strings.HasPrefix(e.Name(), draftPrefix) {
			continue
		}
		if info, err := e.Info(); err == nil && time.Since(info.ModTime()) > staleDraftAge {
			_ = os.RemoveAll(filepath.Join(root, e.Name()))
		}
	}
}

func checksum(dir string) (string, error) {
	var list strings.Builder
	err := filepath.WalkDir(dir, func(path string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() || d.Name() == sumFile {
			return err
		}
		f, err := os.Open(path)
		if err != nil {
			return err
		}
		defer func() { _ = f.Close() }()
		sum := crc32.NewIEEE()
		n, err := io.Copy(sum, f)
		fmt.Fprintf(&list, "%s %d %08x\n", d.Name(), n, sum.Sum32())
		return err
	})
	return list.String(), err
}
