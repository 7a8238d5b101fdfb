// Package plugincheck runs the conformance cases against a plugin's executable.
package plugincheck

import (
	"context"

	"github.com/reprise-engine/reprise/cmd/reprise/internal/cases"
	"github.com/reprise-engine/reprise/plugins/rpc"
)

// Suite is the cases for one plugin.
type Suite struct {
	// Kind is "store" or "broker".
	Kind  string
	Cases []cases.Case
	// Caveat, if set, says that the backend is checked as one for a single host, and why.
	Caveat string
}

// Prepare finds which kind the plugin is, and that it can open its URL. It refuses a store that is not empty.
func Prepare(ctx context.Context, p rpc.Plugin) (Suite, error) {
	switch isBroker, err := rpc.IsBroker(ctx, p); {
	case err != nil:
		return Suite{}, err
	case isBroker:
		return brokerSuite(ctx, p)
	default:
		return storeSuite(ctx, p)
	}
}

// launch starts a process that ends with the case at the latest, which frees a case that hangs.
func launch[B interface{ Close() error }](t *cases.Trial, start func(context.Context, rpc.Plugin) (B, error), p rpc.Plugin) (B, error) {
	backend, err := start(t.Context(), p)
	if err == nil {
		t.AtEnd(func() { _ = backend.Close() })
	}
	return backend, err
}

func orFail[B any](t *cases.Trial, connect func() (B, error)) func() B {
	return func() B {
		backend, err := connect()
		if err != nil {
			t.Fatalf("connect: %v", err)
		}
		return backend
	}
}
