package retention_test

import (
	"context"
	"sync"
	"testing"

	"github.com/reprise-engine/reprise/host/internal/expect"
	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/plugins/store"
	"github.com/reprise-engine/reprise/wasm/abi"
)

// beforeListing calls do before a workflow's runs are listed.
type beforeListing struct {
	store.Store
	do func()
}

func (s beforeListing) Runs(ctx context.Context, q store.RunQuery) ([]store.Run, error) {
	if q.WorkflowID != "" && q.OldestFirst {
		s.do()
	}
	return s.Store.Runs(ctx, q)
}

func TestDeleteLeavesARunThatStartsMeanwhile(t *testing.T) {
	onHost(t, func(t *testing.T, h *host) {
		h.deploy(1)
		h.start("closed", "end")
		for _, id := range []string{"closed", "new"} {
			rowsAfterStart := h.store.Count(ns)
			deleting := h.through(beforeListing{h.store, sync.OnceFunc(func() {
				expect.Must(h.Engine.Start(t.Context(), to(id), machine.Start{Type: "job", Arguments: noArgument, Policy: abi.ReuseClosed}))(t)
				h.signal(id, "call")
				rowsAfterStart = h.store.Count(ns)
			})})
			_, err := deleting.Retention.Delete(t.Context(), to(id).Address, "")
			expect.Equal(t, "rows after the delete of "+id, h.store.Count(ns), rowsAfterStart)
			expect.Refused(t, err, problem.RunInUse, "changed meanwhile")
		}
	})
}
