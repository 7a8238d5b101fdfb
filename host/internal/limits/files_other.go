//go:build !unix

package limits

// OpenFiles is how many sockets the process may have open. Here the ports for outgoing connections run out first.
func OpenFiles() int64 { return 16384 }
