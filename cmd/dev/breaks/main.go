// Command breaks lists what a program that was written against one checkout of
// reprise could no longer count on in another: the Go API, the plugin protocol,
// the routes, and the commands with their flags. Additions pass, and so do the breaks
// that the new checkout accepts in cmd/dev/breaks/accepted.txt.
//
//	breaks OLD_CHECKOUT OLD_BINARY NEW_CHECKOUT NEW_BINARY
package main

import (
	"fmt"
	"io"
	"os"
)

// release is a checkout, and the binary that was built from it.
type release struct{ dir, binary string }

// A check returns the breaks in one part of what is promised.
type check struct {
	name string
	run  func(before, after release) ([]string, error)
}

var checks = []check{
	{"Go API", goBreaks},
	{"plugin protocol", compared(protocolFacts)},
	{"plugin handshake", compared(handshakeFacts)},
	{"routes", compared(routeFacts)},
	{"command line", compared(commandFacts)},
}

func main() {
	if len(os.Args) != 5 {
		fmt.Fprintln(os.Stderr, "usage: breaks OLD_CHECKOUT OLD_BINARY NEW_CHECKOUT NEW_BINARY")
		os.Exit(2)
	}
	before, after := release{os.Args[1], os.Args[2]}, release{os.Args[3], os.Args[4]}
	os.Exit(report(os.Stdout, checks, before, after))
}

// report prints what the checks find, and returns the status to exit with.
func report(out io.Writer, checks []check, before, after release) (status int) {
	accepted, err := readAccepted(after)
	if err != nil {
		_, _ = fmt.Fprintln(out, err)
		status = 1
	}
	for _, c := range checks {
		breaks, err := c.run(before, after)
		switch {
		case err != nil:
			_, _ = fmt.Fprintf(out, "%s: not checked: %v\n", c.name, err)
			status = 1
		case len(breaks) == 0:
			_, _ = fmt.Fprintf(out, "%s: nothing breaks\n", c.name)
		}
		for _, b := range breaks {
			line := c.name + ": " + b
			if accepted[line] {
				line += " (accepted)"
			} else {
				status = 1
			}
			_, _ = fmt.Fprintln(out, line)
		}
	}
	return status
}
