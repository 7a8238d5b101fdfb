// Recordcorpus records the entries that the replay corpus lacks, on a server that
// it starts. It never changes a file that exists. `make corpus` runs it. It needs wat2wasm.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"time"

	"github.com/reprise-engine/reprise/cmd/dev/harness"
	"github.com/reprise-engine/reprise/sdk/client"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := recordMissing(ctx, filepath.Join(harness.Checkout(), "wasm/replay/testdata/corpus"))
	if stop(); err != nil {
		fmt.Fprintln(os.Stderr, "recordcorpus:", err)
		os.Exit(1)
	}
}

func recordMissing(ctx context.Context, corpus string) error {
	missing := slices.DeleteFunc(slices.Clone(entries), func(e entry) bool {
		_, err := os.Stat(filepath.Join(corpus, e.folder, e.workflow+".json"))
		return err == nil
	})
	if len(missing) == 0 {
		fmt.Println("The corpus has every entry.")
		return nil
	}
	return harness.With(ctx, func(address string) error {
		c, err := client.New(client.Config{Server: address})
		if err != nil {
			return err
		}
		ctx, stop := context.WithCancel(ctx)
		workerEnded := make(chan error)
		go func() { workerEnded <- newWorker(address).Run(ctx) }()
		for _, e := range missing {
			ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
			r := &recording{ctx: ctx, client: c, entry: e, corpus: corpus, run: c.Workflow(e.workflow)}
			r.record()
			cancel()
			if r.err != nil {
				err = errors.Join(err, fmt.Errorf("record %s: %w", e.workflow, r.err))
			}
		}
		stop()
		return errors.Join(err, <-workerEnded)
	})
}
