// Package tuning adjusts Go's runtime for a host or a worker. Its API is not promised to stay as it is.
package tuning

// GrowStack gives a new goroutine the stack that deep work will need. That is cheap while the stack is empty.
func GrowStack() { useStack(0) }

//go:noinline
func useStack(at int) byte {
	var frame [12 << 10]byte
	frame[at] = 1
	return frame[at+1]
}
