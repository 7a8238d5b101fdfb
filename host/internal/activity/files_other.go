//go:build !unix

package activity

// mostFiles is the number of ports that Windows has for outgoing connections. It has no limit on files.
func mostFiles() int64 { return 16_384 }
