package hosting

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/reprise-engine/reprise/cmd/reprise/internal/filelock"
)

// The lock files are never removed, since a new file would be a different lock.
const (
	// Each server of the data folder holds a shared lock on this one.
	serveLockFile = "serve.lock"
	// This one keeps two callers of IsServed from taking each other for a server.
	probeLockFile = "probe.lock"
)

// MarkServed makes IsServed true of the host's data folder until Close, or until the process dies.
func (h *Host) MarkServed() error {
	f, err := filelock.Open(filepath.Join(h.settings.Data, serveLockFile), filelock.WaitForShared)
	if err == nil {
		h.opened = append(h.opened, f)
	}
	return err
}

// IsServed reports whether a server is using a data folder.
func IsServed(data string) (bool, error) {
	path := filepath.Join(data, serveLockFile)
	if _, err := os.Stat(path); err != nil {
		return false, nil // If the folder itself is at fault, Open says so.
	}
	probing, err := filelock.Open(filepath.Join(data, probeLockFile), filelock.WaitForExclusive)
	if err != nil {
		return false, err
	}
	f, err := filelock.Open(path, filelock.TryExclusive)
	if errors.Is(err, filelock.ErrHeld) {
		return true, probing.Close()
	} else if err == nil {
		err = f.Close()
	}
	return false, errors.Join(err, probing.Close())
}
