package worker

import (
	"context"
	"errors"
)

// The rest of the package is left out of a module, and net/http with it.

// Main is never called in the sandbox.
func Main() {}

// Run needs a real machine.
func (*Worker) Run(context.Context) error { return errors.New("a worker cannot run in the sandbox") }
