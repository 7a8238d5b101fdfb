// Workflows that put a host under load.
package main

import (
	"context"
	"crypto/sha256"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/reprise-engine/reprise/sdk/activity"
	"github.com/reprise-engine/reprise/sdk/activity/activityhttp"
	"github.com/reprise-engine/reprise/sdk/workflow"
)

// edition is what load.Edition replaces.
var edition = "edition 00000000"

// input has the fields of load.Input.
type input struct {
	Count, MiB, Bytes, Rounds, Millis int
	URL                               string
}

var (
	name = workflow.Activity("name", func(context.Context, input) (string, error) { return edition, nil })
	call = workflow.Activity("call", holdAndCall)
	emit = workflow.Activity("emit", emitChunks)
	nap  = workflow.Register("nap", func(_ context.Context, in input) (int, error) {
		time.Sleep(time.Duration(in.Millis) * time.Millisecond)
		return 1, nil
	})
)

func init() {
	// With one attempt, a run fails if the host's shortage is counted against it.
	once := workflow.MaxAttempts(1)
	workflow.Register("edition", func(ctx context.Context, in input) (string, error) { return name.Run(ctx, in, once) })
	workflow.Register("call", func(ctx context.Context, in input) (int, error) { return call.Run(ctx, in, once) })
	workflow.Register("emit", func(ctx context.Context, in input) (int, error) { return emit.Run(ctx, in, once) })
	workflow.Register("state", state)
	workflow.Register("parent", parent)
	workflow.Register("stuck", stuck)
}

func main() {}

// fill returns memory of which every page has been written.
func fill(mib int) (blocks [][]byte) {
	for range mib {
		block := make([]byte, 1<<20)
		for i := 0; i < len(block); i += 4096 {
			block[i] = 1
		}
		blocks = append(blocks, block)
	}
	return blocks
}

// intact counts the blocks that still begin as fill left them.
func intact(blocks [][]byte) (mib int) {
	for _, block := range blocks {
		mib += int(block[0])
	}
	return mib
}

func holdAndCall(ctx context.Context, in input) (int, error) {
	held := fill(in.MiB)
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, in.URL, nil)
	if err != nil {
		return 0, err
	}
	response, err := activityhttp.Client().Do(request)
	if err != nil {
		return 0, err
	}
	return intact(held), response.Body.Close()
}

func emitChunks(ctx context.Context, in input) (int, error) {
	for range in.Count {
		if err := activity.Emit(ctx, "out", strings.Repeat("x", in.Bytes)); err != nil {
			return 0, err
		}
	}
	return in.Count, nil
}

// state holds memory, and adds signals to its size until one is zero.
func state(_ context.Context, in input) (int, error) {
	held, sum := fill(in.MiB), 0
	workflow.OnQuery("sum", func(struct{}) (int, error) { return intact(held) + sum, nil })
	for n := range workflow.Signal[int]("add") {
		if n == 0 {
			break
		}
		sum += n
	}
	return intact(held) + sum, nil
}

// parent computes on the result of each child.
func parent(ctx context.Context, in input) (total int, _ error) {
	var children sync.WaitGroup
	block := make([]byte, 64<<10)
	for range in.Count {
		children.Go(func() {
			n, _ := nap.Run(ctx, input{Millis: in.Millis}) // A failure shows in the total.
			total += n
			for range in.Rounds {
				sum := sha256.Sum256(block)
				copy(block, sum[:])
			}
		})
	}
	children.Wait()
	return total, nil
}

func stuck(_ context.Context, in input) (int, error) {
	time.Sleep(time.Duration(in.Millis) * time.Millisecond)
	for { //nolint:staticcheck // This is the fault.
	}
}
