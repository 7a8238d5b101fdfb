package filelock

import (
	"errors"
	"os"
	"syscall"
	"unsafe"
)

var lockFileEx = syscall.NewLazyDLL("kernel32.dll").NewProc("LockFileEx")

func lock(f *os.File, mode Mode) error {
	const failImmediately, exclusive, lockViolation = 1, 2, syscall.Errno(33)
	flags := [...]uintptr{WaitForShared: 0, WaitForExclusive: exclusive, TryExclusive: exclusive | failImmediately}[mode]
	// The range is the first byte, which need not exist.
	switch ok, _, err := lockFileEx.Call(f.Fd(), flags, 0, 1, 0, uintptr(unsafe.Pointer(new(syscall.Overlapped)))); {
	case ok != 0:
		return nil
	case errors.Is(err, lockViolation):
		return ErrHeld
	default:
		return err
	}
}
