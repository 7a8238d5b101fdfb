//go:build !linux

package hosting

// RelaxTimers has an effect only on Linux.
func RelaxTimers() {}
