//go:build !linux

package tuning

// RelaxTimers has an effect only on Linux.
func RelaxTimers() {}
