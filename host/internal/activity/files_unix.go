//go:build unix

package activity

import "syscall"

// mostFiles is how many the process may have open. Go has raised that as far as it may.
func mostFiles() int64 {
	var limit syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit) != nil {
		return 1024
	}
	return int64(min(limit.Cur, 1<<20))
}
