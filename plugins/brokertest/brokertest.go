// Package brokertest checks that a backend keeps the promises of package
// broker. A backend's test calls Run. A program can instead call each of Cases
// with a T of its own.
//
// The contract lets a broker drop notices. The cases take that to be for
// trouble: a healthy broker must reach a listener that keeps up.
package brokertest

import (
	"context"
	"crypto/rand"
	"sync"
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

// Run runs the case on a broker from open, and closes it.
func (c Case) Run(t T, open func() broker.Broker) {
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	f := &fixture{T: t, ctx: ctx, from: rand.Text() + "\x00\xff"}
	defer f.listeners.Wait()
	defer cancel()
	f.Broker = open()
	f.close = sync.OnceValue(f.Close)
	defer func() { f.ok(f.close()) }()
	c.check(f)
}

// Run runs each case as a subtest. The cases close what they open.
func Run(t *testing.T, open func(t *testing.T) broker.Broker) {
	for _, c := range Cases() {
		t.Run(c.Name, func(t *testing.T) {
			c.Run(t, func() broker.Broker { return open(t) })
		})
	}
}
