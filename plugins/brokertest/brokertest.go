// Package brokertest checks that a backend keeps the promises of package
// broker. A backend's test calls Run. A program can instead call each of Cases
// with a T of its own. A backend that joins several hosts also runs RunShared,
// or SharedCases.
//
// The contract lets a broker drop notices. The cases take that to be for
// trouble: a healthy broker must reach a listener that keeps up, and keep
// its records. They count records, so nothing else may use the server meanwhile.
package brokertest

import (
	"context"
	"crypto/rand"
	"testing"
	"time"

	"github.com/reprise-engine/reprise/plugins/broker"
)

// T is the part of *testing.T that the cases use.
type T interface {
	// Context bounds the case's calls.
	Context() context.Context
	Helper()
	// Errorf records a failure. Any goroutine may call it.
	Errorf(format string, args ...any)
	// Fatalf records a failure and must not return. Only the goroutine that
	// runs the case calls it.
	Fatalf(format string, args ...any)
}

// Case checks one promise.
type Case struct {
	Name  string
	check func(*fixture)
}

// patience turns a case that would hang into one that fails.
const patience = time.Minute

// Run runs the case on a broker from open, and closes it. One of SharedCases
// calls open once for each of its hosts.
func (c Case) Run(t T, open func() broker.Broker) {
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	f := &fixture{T: t, ctx: ctx, open: open, from: rand.Text() + "\x00\xff"}
	defer f.background.Wait()
	defer cancel()
	defer f.closeAll()
	f.Broker = f.connect()
	f.sender = f.Broker
	c.check(f)
}

// Run runs each case as a subtest. The cases close what they open.
func Run(t *testing.T, open func(t *testing.T) broker.Broker) { run(t, Cases(), open) }

// RunShared is Run for SharedCases. Each call of open must connect to the same server.
func RunShared(t *testing.T, open func(t *testing.T) broker.Broker) { run(t, SharedCases(), open) }

func run(t *testing.T, cases []Case, open func(t *testing.T) broker.Broker) {
	for _, c := range cases {
		t.Run(c.Name, func(t *testing.T) {
			c.Run(t, func() broker.Broker { return open(t) })
		})
	}
}
