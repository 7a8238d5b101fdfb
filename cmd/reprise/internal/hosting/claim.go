package hosting

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// The lock files are never removed, since a new file would be a different lock.
const (
	// Each server of the data folder holds a shared lock on this one.
	serveLockFile = "serve.lock"
	// This one keeps two callers of IsServed from taking each other for a server.
	probeLockFile = "probe.lock"
)

type lockMode int

const (
	waitForShared lockMode = iota
	waitForExclusive
	tryExclusive
)

var errLocked = errors.New("another process holds the lock")

// MarkServed makes IsServed true of the host's data folder until Close, or until the process dies.
func (h *Host) MarkServed() error {
	f, err := openLocked(filepath.Join(h.settings.Data, serveLockFile), waitForShared)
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
	probing, err := openLocked(filepath.Join(data, probeLockFile), waitForExclusive)
	if err != nil {
		return false, err
	}
	f, err := openLocked(path, tryExclusive)
	if errors.Is(err, errLocked) {
		return true, probing.Close()
	} else if err == nil {
		err = f.Close()
	}
	return false, errors.Join(err, probing.Close())
}

// openLocked returns a file whose lock lasts until it is closed.
func openLocked(path string, mode lockMode) (*os.File, error) {
	f, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	if err := lock(f, mode); err != nil {
		return nil, errors.Join(fmt.Errorf("lock %s: %w", path, err), f.Close())
	}
	return f, nil
}
