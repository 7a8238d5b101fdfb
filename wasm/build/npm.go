package build

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/reprise-engine/reprise/wasm/internal/diskcache"
)

// staleInstall is the age at which an install's lock is taken to be that of a process that died.
const staleInstall = 3 * time.Minute

func requireNodeProgram(name string) error {
	if _, err := exec.LookPath(name); err != nil {
		return fmt.Errorf("%w: a TypeScript project needs Node.js 20 or later, and %s is not on PATH. Install it with `sudo apt install nodejs npm` or `brew install node`",
			ErrNoToolchain, name)
	}
	return nil
}

func runNPM(ctx context.Context, dir string, args ...string) error {
	if err := requireNodeProgram("npm"); err != nil {
		return err
	}
	// Nothing that a script could build would run in the sandbox.
	args = append(args, "--ignore-scripts", "--no-audit", "--no-fund", "--no-update-notifier", "--prefer-offline")
	if _, err := allOutput(commandIn(ctx, dir, nil, "npm", args...)); err != nil {
		return fmt.Errorf("npm %s failed in %s:\n%w", args[0], dir, err)
	}
	return nil
}

// installBuildTools returns a folder in the cache where the build scripts' packages are installed.
// All projects with the same lock file share it.
func installBuildTools(ctx context.Context, scripts string, o Options) (string, error) {
	manifest, manifestErr := os.ReadFile(filepath.Join(scripts, "package.json"))
	lock, lockErr := os.ReadFile(filepath.Join(scripts, "package-lock.json"))
	cache, cacheErr := cacheDir()
	if err := errors.Join(manifestErr, lockErr, cacheErr); err != nil {
		return "", err
	}
	tools := filepath.Join(cache, digest(lock)+"-typescript")
	installed := func() bool {
		_, err := os.Stat(filepath.Join(tools, "node_modules"))
		return err == nil
	}
	diskcache.Touch(tools)
	if installed() {
		return tools, nil
	}
	o.progress("Installing esbuild and QuickJS with npm, for this and later builds")
	draft, err := os.MkdirTemp(cache, "tmp-")
	if err != nil {
		return "", err
	}
	defer func() { _ = os.RemoveAll(draft) }()
	err = errors.Join(os.WriteFile(filepath.Join(draft, "package.json"), manifest, 0o600), os.WriteFile(filepath.Join(draft, "package-lock.json"), lock, 0o600))
	if err == nil {
		// esbuild's program is an optional dependency, which the user's settings may leave out.
		err = runNPM(ctx, draft, "ci", "--include=optional")
	}
	if err == nil {
		syncTree(draft)
		// Other builds never see half an install, and one of them may have come first.
		if err = os.Rename(draft, tools); installed() {
			pruneCache(cache)
			return tools, nil
		}
	}
	return "", err
}

// syncTree keeps a crash from leaving empty files that pass for an install. It skips what cannot be synced.
func syncTree(root string) {
	_ = filepath.WalkDir(root, func(path string, _ fs.DirEntry, _ error) error {
		if f, err := os.Open(path); err == nil {
			_, _ = f.Sync(), f.Close()
		}
		return nil
	})
}

// findInstalled returns the folder in which Node would find a package, or "".
func findInstalled(dir, name string) string {
	for ; ; dir = filepath.Dir(dir) {
		path := filepath.Join(dir, "node_modules", name)
		if _, err := os.Stat(filepath.Join(path, "package.json")); err == nil {
			return path
		}
		if dir == filepath.Dir(dir) {
			return ""
		}
	}
}

// installDependencies runs npm in a project if one of its dependencies is missing.
func installDependencies(ctx context.Context, root string, pkg nodePackage, o Options) error {
	// Even the look needs the lock, since another build may be half way through an install.
	unlock, err := lockProject(ctx, root)
	if err != nil {
		return err
	}
	defer unlock()
	_, sdkIsLocal := pkg.localSDK(root)
	for name := range pkg.Dependencies {
		if name == typeScriptSDK && sdkIsLocal || findInstalled(root, name) != "" {
			continue
		}
		o.progress("Installing the dependencies of %s with npm", root)
		if _, err := os.Stat(filepath.Join(root, "package-lock.json")); err == nil {
			return runNPM(ctx, root, "ci")
		}
		return runNPM(ctx, root, "install", "--omit-lockfile-registry-resolved")
	}
	return nil
}

// lockProject keeps other builds, in any process, from installing in the same folder.
func lockProject(ctx context.Context, root string) (unlock func(), _ error) {
	cache, err := cacheDir()
	if err != nil {
		return nil, err
	}
	lock := filepath.Join(cache, digest([]byte(root))+"-installing")
	unlock = func() { _ = os.Remove(lock) }
	for {
		if err := os.Mkdir(lock, 0o700); !errors.Is(err, fs.ErrExist) {
			return unlock, err
		}
		if info, err := os.Stat(lock); err == nil && time.Since(info.ModTime()) > staleInstall {
			unlock()
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(50 * time.Millisecond):
		}
	}
}
