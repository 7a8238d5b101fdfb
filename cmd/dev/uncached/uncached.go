// Package uncached keeps go test from reusing the results of the tests that import it.
//
// go test runs a package again when its code, or a file that it opened, has changed. It does not
// see what a subprocess reads, so a test that builds the server or a guest would pass on old code.
package uncached

import (
	"os"
	"slices"
	"strings"
)

// go test saves a result only together with the log of opened files that this flag asks for.
func init() {
	os.Args = slices.DeleteFunc(os.Args, func(arg string) bool { return strings.HasPrefix(arg, "-test.testlogfile=") })
}
