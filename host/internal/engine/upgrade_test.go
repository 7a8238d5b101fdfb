package engine_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/reprise-engine/reprise/host/internal/catalog"
	"github.com/reprise-engine/reprise/host/internal/engine"
	"github.com/reprise-engine/reprise/host/internal/expect"
	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/problem"
	"github.com/reprise-engine/reprise/wasm/history"
	"github.com/reprise-engine/reprise/wasm/replay"
)

// edition returns a module whose type job does as the lines say, and answers a query with the number.
func (h *host) edition(number int, lines string) []byte {
	const head = "describe|complete||{'workflows':['job'],'activities':[]}\n\nstart job|now\nsignal end|complete||1\n"
	return expect.Scripted(h.t, fmt.Sprintf("%squery seen|answer||%d\n%s\n", head, number, lines))
}

func (h *host) deploy(wasm []byte) (hash string) {
	return expect.Must(h.Catalog.Deploy(h.t.Context(), "default", wasm, catalog.Settings{}, false, 1))(h.t).Hash
}

func (h *host) upgrade(asked engine.Upgrade) *replay.Finding {
	defer synctest.Wait()
	return expect.Must(h.Upgrade(h.t.Context(), w, asked))(h.t).Finding
}

func TestChangedArgumentsNeedToBeAllowed(t *testing.T) {
	onHost(t, func(t *testing.T, h *host) {
		const call = "start job|activity|{'name':'call','remote':true}|"
		h.deploy(h.edition(1, call+"['a']"))
		h.start(w, "job")
		second := h.deploy(h.edition(2, call+"['b']"))
		expect.Equal(t, "kind", h.upgrade(engine.Upgrade{Module: second}).Kind, "arguments")
		expect.Equal(t, "finding", h.upgrade(engine.Upgrade{Module: second, AllowChangedArgs: true}), nil)
		expect.Refused(t, expect.ErrOf(h.Upgrade(t.Context(), w, engine.Upgrade{Module: "f00d"})), problem.ModuleNotFound, "f00d")
		cold := h.other()
		expect.Equal(t, "edition", cold.seen(w), "2")
		expect.NoError(t, cold.signal(w, "end"))
		expect.Equal(t, "status", h.run(w).Status, machine.Completed)
		events := expect.Must(h.History(t.Context(), w.Address, "", 2, 100, 0))(t).Events
		expect.Equal(t, "the arguments in history", string(events[0].Payload.Data), `["a"]`)
		expect.Equal(t, "the event after that call", events[1].Type, history.WorkflowUpgraded)
	})
}

func TestRunThatWouldGoOverALimitAgainIsNotMoved(t *testing.T) {
	onHost(t, func(t *testing.T, h *host) {
		h.Limits.PayloadBytes = 10
		const huge = "validate huge|answer||null\nupdate huge|finish_update|{'update':#}|$\nsignal huge|complete||$"
		h.deploy(h.edition(1, huge))
		h.start(w, "job")
		_, _, err := h.Rehearse(t.Context(), w, "huge", noArgument)
		expect.Refused(t, err, problem.RunBlocked, "--max-payload-bytes")
		expect.NoError(t, h.signal(w, "huge"))
		expect.Equal(t, "status", h.run(w).Status, machine.Blocked)
		second := h.deploy(h.edition(2, huge))
		for _, dryRun := range []bool{false, true} {
			finding := h.upgrade(engine.Upgrade{Module: second, DryRun: dryRun})
			expect.Equal(t, "whether it names the limit", strings.Contains(finding.Code, "--max-payload-bytes"), true)
			expect.Equal(t, "events", expect.Must(h.Export(t.Context(), w))(t).LastSeq, 4)
		}
	})
}

func TestUpgradeWaitsUntilTheBlockOfARunThatDoesNotReplayIsStored(t *testing.T) {
	onHost(t, func(t *testing.T, h *host) {
		fitting := h.deploy(h.edition(1, ""))
		h.start(w, "job")
		unfitting := h.deploy(h.edition(2, "start job|activity|{'name':'call','remote':true}|[]"))
		expect.NoError(t, h.Do(t.Context(), w.Address, engine.Needs{}, func(t *engine.Turn) error {
			t.Machine.Upgrade(unfitting, "unchecked", machine.Reaction{}, nil)
			return nil
		}))
		// The signal has the code replayed, so the turn blocks the run before it takes the upgrade.
		cold := h.other()
		release := cold.stall()
		upgraded := begin(func() error { return expect.ErrOf(cold.Upgrade(t.Context(), w, engine.Upgrade{Module: fitting})) })
		signalled := cold.beginSignal(w, "end")
		release()
		expect.NoError(t, <-upgraded)
		expect.NoError(t, <-signalled)
		expect.Equal(t, "status", h.run(w).Status, machine.Completed)
	})
}
