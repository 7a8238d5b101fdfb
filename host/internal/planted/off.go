//go:build !planted

package planted

// On reports whether the bug is switched on.
func On(Bug) bool { return false }
