package load_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"github.com/reprise-engine/reprise/cmd/dev/load"
	"github.com/reprise-engine/reprise/sdk/client"
)

func TestAttemptsThatHoldMemoryWhileTheyWait(t *testing.T) {
	h := newHost(t)
	stub := h.stub(time.Duration(size(500, 1000)) * time.Millisecond)
	runs := h.start(h.namespace("busy", stub), count(30, 150), "call", load.Input{MiB: 20, URL: stub.URL})
	h.must(load.ExpectAll(h.ctx, runs, 20))
}

func TestQueriesAtOnceOnALargeRun(t *testing.T) {
	h, mib, queries := newHost(t), size(50, 100), count(30, 80)
	run := h.start(h.namespace("busy"), 1, "state", load.Input{MiB: mib})[0]
	impatient, err := client.New(client.Config{Server: h.Address, Namespace: "busy", RetryFor: -1})
	h.must(err)
	var refused atomic.Int64
	h.must(load.Each(h.ctx, queries, queries, func(ctx context.Context, _ int) error {
		var sum int
		err := impatient.Workflow(run.ID).Query(ctx, "sum", nil, &sum)
		if refusal, ok := errors.AsType[*client.Error](err); ok && refusal.Status == http.StatusServiceUnavailable {
			refused.Add(1)
			return nil
		}
		if err == nil && sum != mib {
			err = fmt.Errorf("a query gave %d", sum)
		}
		return err
	}))
	t.Logf("%d of %d were refused", refused.Load(), queries)
	if refused.Load() == int64(queries) {
		t.Error("none was answered")
	}
	h.must(run.Signal(h.ctx, "add", 0))
	h.must(load.Expect(h.ctx, run, mib))
}

func TestASignalToEachOfManyLargeRuns(t *testing.T) {
	h := newHost(t)
	runs := h.start(h.namespace("busy"), count(40, 200), "state", load.Input{MiB: 20})
	for _, n := range []int{1, 0} {
		h.must(load.Each(h.ctx, len(runs), len(runs), func(ctx context.Context, i int) error { return runs[i].Signal(ctx, "add", n) }))
	}
	h.must(load.ExpectAll(h.ctx, runs, 21))
}

func TestReadersThatDoNotRead(t *testing.T) {
	const chunks, chunkBytes = 120, 100_000
	h, readers := newHost(t), count(30, 50)
	run := h.start(h.namespace("busy"), 1, "emit", load.Input{Count: chunks, Bytes: chunkBytes})[0]
	h.must(load.Expect(h.ctx, run, chunks))
	url := fmt.Sprintf("http://%s/api/workflows/%s/streams/out?namespace=busy", h.Address, run.ID)
	h.must(load.Each(h.ctx, readers, readers, func(context.Context, int) error {
		request, err := http.NewRequestWithContext(h.ctx, http.MethodGet, url, nil)
		if err != nil {
			return err
		}
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			return err
		}
		t.Cleanup(func() { _ = response.Body.Close() })
		if response.StatusCode != http.StatusOK {
			return fmt.Errorf("a reader was kept out: %s", response.Status)
		}
		return nil
	}))
	var read int64
	for chunk, err := range run.Follow(h.ctx, "out", 0) {
		h.must(err)
		if read++; chunk.Offset != read || len(chunk.Payload) != chunkBytes+len(`""`) {
			t.Fatalf("chunk %d has the offset %d, and %d bytes", read, chunk.Offset, len(chunk.Payload))
		}
	}
	if read != chunks {
		t.Errorf("the reader that does read got %d chunks", read)
	}
}

func TestManyDeploysWithOneRunEach(t *testing.T) {
	h := newHost(t)
	c := h.namespace("busy")
	wasm, err := load.Guest()
	h.must(err)
	for n := range count(8, 48) {
		_, err := c.Deploy(h.ctx, load.Edition(wasm, n), client.DeployOptions{})
		h.must(err)
		h.must(load.RunEdition(h.ctx, c, n))
	}
}

func TestManyModulesInUse(t *testing.T) {
	const thatFit = 17
	h := newHostOf(t, 1024)
	wasm, err := load.SmallGuest()
	h.must(err)
	clients := make([]*client.Client, count(thatFit, thatFit))
	for n := range clients {
		clients[n], err = load.Namespace(h.ctx, h.Address, fmt.Sprint("team-", n), load.Edition(wasm, n))
		h.must(err)
	}
	// A load reads the module from the store's plugin, and its machine code from the disk.
	bytesReadInARound := func() int {
		pid := strconv.Itoa(h.Cmd.Process.Pid)
		before := h.figure(pid, "io", "rchar:")
		for n, c := range clients {
			h.must(load.RunEdition(h.ctx, c, n))
		}
		return h.figure(pid, "io", "rchar:") - before
	}
	bytesReadInARound()
	if read := bytesReadInARound(); len(clients) == thatFit && read >= len(wasm) {
		t.Errorf("the host read %d bytes, so it loaded a module again", read)
	}
}
