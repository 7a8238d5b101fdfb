package sandbox

import (
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/reprise-engine/reprise/wasm/internal/diskcache"
)

const (
	sumFile     = "sum"
	draftPrefix = "draft-"
)

var entryName = regexp.MustCompile(`^[0-9a-f]{64}-`)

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

// intact also counts as a use of the entry.
func (e cacheEntry) intact() bool {
	if e.dir == "" {
		return false
	}
	diskcache.Touch(e.dir)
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

// pruneCache need not spare what other processes are reading: they would only compile it again.
func pruneCache(c Config) {
	diskcache.Folder{
		Dir: c.CacheDir, MaxBytes: cmp.Or(c.CacheBytes, DefaultCacheBytes), Entries: entryName, DraftPrefix: draftPrefix,
	}.Prune()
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
