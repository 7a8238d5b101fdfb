// Package filelock locks files against other processes.
package filelock

import (
	"errors"
	"fmt"
	"os"
)

// Mode is a kind of lock, and whether to wait for it.
type Mode int

// The modes.
const (
	WaitForShared Mode = iota
	WaitForExclusive
	TryExclusive
)

// ErrHeld is how TryExclusive fails.
var ErrHeld = errors.New("another process holds the lock")

// Open returns a file whose lock lasts until it is closed, or the process dies.
func Open(path string, mode Mode) (*os.File, error) {
	f, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	if err := lock(f, mode); err != nil {
		return nil, errors.Join(fmt.Errorf("lock %s: %w", path, err), f.Close())
	}
	return f, nil
}
