package host

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"

	"github.com/reprise-engine/reprise/host/internal/catalog"
	"github.com/reprise-engine/reprise/host/internal/rows"
	"github.com/reprise-engine/reprise/host/internal/verify"
	"github.com/reprise-engine/reprise/plugins/store"
)

// VerifyOptions adjust Verify. The zero value checks everything.
type VerifyOptions struct {
	// Namespace is empty for all of them.
	Namespace string
	// NoReplay leaves out running the code, which is most of the work.
	NoReplay bool
}

// Flaw is something in a store that cannot be as it is. The IDs are empty if it concerns no one workflow, or run.
type Flaw struct {
	Namespace  string `json:"namespace"`
	WorkflowID string `json:"workflow_id,omitempty"`
	RunID      string `json:"run_id,omitempty"`
	Message    string `json:"message"`
}

// Verified counts what Verify has checked.
type Verified struct {
	Workflows int64 `json:"workflows"`
	Runs      int64 `json:"runs"`
	Replayed  int64 `json:"replayed"`
	Events    int64 `json:"events"`
}

// Verify checks that a store's rows agree with each other, and replays its runs.
// It calls found for each flaw, and returns an error only if it could not finish.
// It writes nothing, and hosts may be running. Of c it uses Store, Limits, CacheDir and Logger.
func Verify(ctx context.Context, c Config, o VerifyOptions, found func(Flaw)) (total Verified, err error) {
	if c.Store == nil {
		return total, errors.New("there is no store to verify")
	}
	if c.Limits, err = c.Limits.Resolve(); err != nil {
		return total, err
	}
	c.Logger = cmp.Or(c.Logger, slog.Default())
	if c.runtime == nil {
		if c.runtime, err = c.newRuntime(ctx); err != nil {
			return total, fmt.Errorf("start the sandbox: %w", err)
		}
		defer func() { err = errors.Join(err, c.runtime.Close(ctx)) }()
	}
	stored := rows.Store{Store: readOnly{c.Store}}
	v := verify.Verifier{Store: stored, Catalog: catalog.New(stored, c.runtime, c.Limits.internal(), nil)}
	namespaces, err := namespacesToVerify(ctx, v.Catalog, o.Namespace)
	for i := 0; i < len(namespaces) && err == nil; i++ {
		name := namespaces[i].Name
		if namespaces[i].Deleting {
			continue
		}
		if err := v.Catalog.Verify(ctx, name, func(message string) { found(Flaw{Namespace: name, Message: message}) }); err != nil {
			return total, err
		}
		var n verify.Verified
		n, err = v.Check(ctx, name, !o.NoReplay, func(f verify.Flaw) { found(Flaw{name, f.WorkflowID, f.RunID, f.Message}) })
		total = Verified{total.Workflows + n.Workflows, total.Runs + n.Runs, total.Replayed + n.Replayed, total.Events + n.Events}
	}
	return total, err
}

func namespacesToVerify(ctx context.Context, c *catalog.Catalog, name string) ([]catalog.Namespace, error) {
	if name == "" {
		return c.Namespaces(ctx)
	}
	n, err := c.Namespace(ctx, name)
	return []catalog.Namespace{n}, err
}

type readOnly struct{ store.Store }

func (readOnly) Commit(context.Context, []store.Change) ([]store.Result, error) {
	return nil, errors.New("the store is open only to be read")
}
