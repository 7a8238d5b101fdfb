//go:build unix

package limits

import "syscall"

// OpenFiles is how many files and sockets the process may have open. Go has raised that as far as it may.
func OpenFiles() int64 {
	var limit syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit); err != nil {
		return 1024
	}
	// The limit may be "none", which is the greatest number.
	return int64(min(limit.Cur, 1<<20))
}
