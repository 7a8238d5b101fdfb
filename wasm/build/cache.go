package build

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"time"

	"github.com/reprise-engine/reprise/wasm/internal/diskcache"
)

// cacheDir returns the absolute path of a folder that outlives the build.
func cacheDir() (string, error) {
	if base, err := os.UserCacheDir(); err == nil {
		dir := filepath.Join(base, "reprise", "build")
		if writable(dir) == nil {
			return filepath.Abs(dir)
		}
	}
	dir := filepath.Join(os.TempDir(), fmt.Sprintf("reprise-overlay-%d", os.Getuid()))
	// What is kept here gets compiled, so the folder must be this user's alone.
	// Chmod fails on one that someone else made.
	if err := errors.Join(writable(dir), os.Chmod(dir, 0o700)); err != nil {
		return "", fmt.Errorf("no folder for the build's cache: %w", err)
	}
	return filepath.Abs(dir)
}

// cacheEntries leaves out locks, and the links to toolchains, whose use cannot be marked.
var cacheEntries = regexp.MustCompile(`^[0-9a-f]{24}-(.*\..*|typescript|rustc-flags)$`)

// pruneCache spares what a build in another process may be using.
func pruneCache(cache string) {
	diskcache.Folder{Dir: cache, MaxBytes: 256 << 20, Entries: cacheEntries, DraftPrefix: "tmp-", InUseFor: time.Hour}.Prune()
}

func writable(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	f, err := os.CreateTemp(dir, "tmp-")
	if err != nil {
		return err
	}
	return errors.Join(f.Close(), os.Remove(f.Name()))
}

func digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:12])
}

// store keeps data in the cache under a name made from its content, and
// reports whether it had to write it. Other builds never see part of a file.
func store(cache, name string, data []byte) (path string, wrote bool, err error) {
	path = filepath.Join(cache, digest(data)+"-"+name)
	intact := func() bool {
		have, err := os.ReadFile(path)
		return err == nil && bytes.Equal(have, data)
	}
	diskcache.Touch(path)
	if intact() {
		return path, false, nil
	}
	f, err := os.CreateTemp(cache, "tmp-")
	if err != nil {
		return "", false, err
	}
	_, err = f.Write(data)
	if err = errors.Join(err, f.Close()); err == nil {
		err = os.Rename(f.Name(), path)
	}
	if err != nil {
		_ = os.Remove(f.Name())
		// Windows does not replace a file that another build wrote and has open.
		if !intact() {
			return "", false, err
		}
	}
	pruneCache(cache)
	return path, true, nil
}

// linkTo returns a symbolic link in the cache that leads to target.
func linkTo(target, cache string) (string, error) {
	link := filepath.Join(cache, digest([]byte(target))+"-goroot")
	err := os.Symlink(target, link)
	if have, _ := os.Readlink(link); have == target {
		return link, nil
	}
	return "", err
}
