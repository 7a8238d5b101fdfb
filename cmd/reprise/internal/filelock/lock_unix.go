//go:build unix

package filelock

import (
	"errors"
	"os"
	"syscall"
)

func lock(f *os.File, mode Mode) error {
	how := [...]int{WaitForShared: syscall.LOCK_SH, WaitForExclusive: syscall.LOCK_EX, TryExclusive: syscall.LOCK_EX | syscall.LOCK_NB}[mode]
	for {
		switch err := syscall.Flock(int(f.Fd()), how); {
		case errors.Is(err, syscall.EWOULDBLOCK):
			return ErrHeld
		case !errors.Is(err, syscall.EINTR):
			return err
		}
	}
}
