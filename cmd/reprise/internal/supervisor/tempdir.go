package supervisor

import (
	"os"
	"path/filepath"
)

// TempDir makes a folder for builds, and returns its absolute path. It goes when remove
// is called or, except on Windows, when this process is killed.
func TempDir() (dir string, remove func(), err error) {
	// Those whose temporary folder cannot hold programs have named another for `go run`.
	if dir, err = os.MkdirTemp(os.Getenv("GOTMPDIR"), "reprise-project-"); err != nil {
		return "", nil, err
	}
	if absolute, err := filepath.Abs(dir); err == nil {
		dir = absolute
	}
	release := removeIfKilled(dir)
	return dir, func() {
		_ = os.RemoveAll(dir)
		release()
	}, nil
}
