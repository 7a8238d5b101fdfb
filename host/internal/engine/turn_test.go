package engine_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/reprise-engine/reprise/host/internal/engine"
	"github.com/reprise-engine/reprise/host/internal/expect"
	"github.com/reprise-engine/reprise/host/internal/machine"
	"github.com/reprise-engine/reprise/host/internal/mail"
	"github.com/reprise-engine/reprise/host/internal/notify"
	"github.com/reprise-engine/reprise/plugins/store"
	"github.com/reprise-engine/reprise/wasm/abi"
)

// messages lists all of a workflow's, each with its state.
func (h *host) messages(to engine.Target) string {
	var all []string
	expect.NoError(h.t, mail.Reader{Store: h.Store, Address: to.Address}.Each(h.t.Context(), func(m *mail.Message) error {
		all = append(all, fmt.Sprintf("%s %s", m.State, m.Value()))
		return nil
	}))
	return strings.Join(all, ", ")
}

func TestBlockedTurnLeavesMessagesAsTheyWere(t *testing.T) {
	for _, cacheBytes := range []int64{1, 1 << 30} {
		onHost(t, func(t *testing.T, h *host) {
			ctx, in := t.Context(), abi.Envelope{Stream: "in"}
			h.Limits.CacheBytes = cacheBytes
			h.start(w, "job")
			expect.Must(h.Send(ctx, w, in, listOf(1), nil))(t)
			expect.NoError(t, h.signal(w, "crash"))
			expect.Equal(t, "status", h.run(w).Status, machine.Blocked)
			expect.Must(h.Send(ctx, w, in, listOf(2), nil))(t)
			expect.Equal(t, "messages", h.messages(w), "pending 1, pending 2")
			expect.Equal(t, "deliveries", expect.Must(h.Store.CountTasks(ctx, store.TaskQuery{Namespace: "default"}))(t), 0)
		})
	}
}

func TestEndlessContinueAsNewIsBlocked(t *testing.T) {
	onHost(t, func(t *testing.T, h *host) {
		runID := h.start(w, "endless")
		result := expect.Must(h.Result(t.Context(), w.Address, runID, 0))(t)
		expect.Equal(t, "status", result.Status, machine.Blocked)
		const reason = "the workflow continued as new 100 times without waiting for anything"
		expect.Equal(t, "reason", result.Blocked.Reason, reason)
	})
}

func TestFollowerMissesNoChunkOfEitherHost(t *testing.T) {
	onHost(t, func(t *testing.T, h *host) {
		h.start(w, "job")
		hosts, offset := []*host{h, h.other()}, int64(0)
		for _, turns := range [][]int{{0}, {0}, {1, 0}, {0, 0, 0}, {0, 1}} {
			for _, i := range turns {
				expect.NoError(t, hosts[i].signal(w, "publish"))
			}
			for end := offset + int64(2*len(turns)); offset < end; {
				chunks, _, err := h.Chunks(t.Context(), w.Address, "out", offset, time.Minute)
				expect.Equal(t, "chunks and error", []any{len(chunks) > 0, err}, []any{true, nil})
				for _, chunk := range chunks {
					offset++
					expect.Equal(t, "chunk", []any{chunk.Position, string(chunk.Value())}, []any{offset, "1"})
				}
			}
		}
	})
}

func TestWaitEndsAtOnceForThisHostsChangeAndWithinASecondForAnUnheardOne(t *testing.T) {
	for i, want := range []time.Duration{0, notify.Recheck} {
		onHost(t, func(t *testing.T, h *host) {
			runID, began := h.start(w, "job"), time.Now()
			ended := begin(func() error { return expect.ErrOf(h.Result(t.Context(), w.Address, runID, time.Minute)) })
			expect.NoError(t, []*host{h, h.other()}[i].signal(w, "end"))
			expect.NoError(t, <-ended)
			expect.Equal(t, "the wait", time.Since(began), want)
		})
	}
}
