package host

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"

	"github.com/reprise-engine/reprise/host/internal/problem"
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
// It writes nothing, and hosts may be running. Of c it uses Store, the keys, Limits, CacheDir and Logger.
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
	c.Store, c.NewSecretKey = readOnly{c.Store}, nil
	s := c.newStorage(true)
	if err := s.checkRowKey(ctx); err != nil {
		return total, err
	}
	v := verify.Verifier{Store: s.rows, Catalog: s.catalog}
	namespaces, err := namespacesToVerify(ctx, s, o.Namespace)
	for i := 0; i < len(namespaces) && err == nil; i++ {
		name := namespaces[i]
		foundShared := func(message string) { found(Flaw{Namespace: name, Message: message}) }
		if err := cmp.Or(v.CheckShared(ctx, name, foundShared), v.Catalog.Verify(ctx, name, foundShared)); err != nil {
			return total, err
		}
		var n verify.Verified
		n, err = v.Check(ctx, name, !o.NoReplay, func(f verify.Flaw) { found(Flaw{name, f.WorkflowID, f.RunID, f.Message}) })
		total = Verified{total.Workflows + n.Workflows, total.Runs + n.Runs, total.Replayed + n.Replayed, total.Events + n.Events}
	}
	return total, err
}

func namespacesToVerify(ctx context.Context, s storage, name string) ([]string, error) {
	if name != "" {
		_, err := s.catalog.Namespace(ctx, name)
		return []string{name}, rows.UnlessDamaged(err)
	}
	names, err := s.rows.Namespaces(ctx)
	// One that is being deleted is half gone.
	return slices.DeleteFunc(names, func(name string) bool { return problem.IsRefusal(s.catalog.RequireNamespace(ctx, name)) }), err
}

type readOnly struct{ store.Store }

func (readOnly) Commit(context.Context, []store.Change) ([]store.Result, error) {
	return nil, errors.New("the store is open only to be read")
}
