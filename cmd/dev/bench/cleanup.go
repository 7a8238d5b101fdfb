package main

import (
	"errors"
	"slices"
)

// cleanups undo what has been set up.
type cleanups []func() error

func (c *cleanups) add(f func() error) { *c = append(*c, f) }

// run calls them all, the latest first.
func (c *cleanups) run() (err error) {
	for _, f := range slices.Backward(*c) {
		err = errors.Join(err, f())
	}
	*c = nil
	return err
}
