//go:build planted

package planted

import "os"

var chosen = Bug(os.Getenv("REPRISE_PLANTED_BUG"))

// On reports whether the bug is switched on.
func On(bug Bug) bool { return bug == chosen }
