//go:build unix

package hosting

import (
	"errors"
	"os"
	"syscall"
)

func lock(f *os.File, mode lockMode) error {
	how := [...]int{waitForShared: syscall.LOCK_SH, waitForExclusive: syscall.LOCK_EX, tryExclusive: syscall.LOCK_EX | syscall.LOCK_NB}[mode]
	for {
		switch err := syscall.Flock(int(f.Fd()), how); {
		case errors.Is(err, syscall.EWOULDBLOCK):
			return errLocked
		case !errors.Is(err, syscall.EINTR):
			return err
		}
	}
}
