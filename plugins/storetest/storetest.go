// Package storetest checks that a backend keeps the promises of package store.
//
// A backend's test calls Run. A program can instead call each of Cases with a T
// of its own. Every case works under names that it makes up, so the database
// need not be empty, but the rows are left behind: use a throwaway one.
package storetest

import (
	"context"
	"crypto/rand"
	"slices"
	"testing"

	"github.com/reprise-engine/reprise/plugins/store"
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

// Run runs the case. Each call of open must connect anew to the same database,
// as another host would. The case closes what it opens.
func (c Case) Run(t T, open func() store.Store) {
	f := &fixture{T: t, ctx: t.Context(), open: open, ns: "test-" + rand.Text()}
	f.Store = open()
	defer func() { f.ok(f.Close()) }()
	c.check(f)
}

// Cases returns the whole suite.
func Cases() []Case {
	return slices.Concat(commitCases, guardCases, byteCases, runCases, taskCases, readCases, filterCases, raceCases)
}

// Run runs each case as a subtest. Each call of open must connect anew to the
// same database. The cases close what they open.
func Run(t *testing.T, open func(t *testing.T) store.Store) {
	for _, c := range Cases() {
		t.Run(c.Name, func(t *testing.T) {
			c.Run(t, func() store.Store { return open(t) })
		})
	}
}
