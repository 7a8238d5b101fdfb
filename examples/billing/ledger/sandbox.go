//go:build wasip1

package ledger

import (
	"context"
	"errors"
)

// These let the module compile. Only native activities call them, and those never run in the sandbox.

var errSandbox = errors.New("the ledger works only in a native activity")

type Ledger struct{}

func Open(context.Context, string) (*Ledger, error)                         { return nil, errSandbox }
func (*Ledger) Close()                                                      {}
func (*Ledger) Invoice(context.Context, string, string, int) (int64, error) { return 0, errSandbox }
func (*Ledger) MarkPaid(context.Context, int64, string) error               { return errSandbox }
func (*Ledger) Totals(context.Context) (int, int, error)                    { return 0, 0, errSandbox }
