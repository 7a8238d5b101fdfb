// Recordcorpus records the entries that the replay corpus lacks, on a server that
// it starts. It never changes a file that exists. `make corpus` runs it.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"time"
)

func main() {
	reprise := flag.String("reprise", "bin/reprise", "the reprise `binary`")
	corpus := flag.String("corpus", "wasm/replay/testdata/corpus", "the corpus's `folder`")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := recordMissing(ctx, *reprise, *corpus)
	if stop(); err != nil {
		fmt.Fprintln(os.Stderr, "recordcorpus:", err)
		os.Exit(1)
	}
}

func recordMissing(ctx context.Context, reprise, corpus string) error {
	missing := slices.DeleteFunc(slices.Clone(entries), func(e entry) bool {
		_, err := os.Stat(filepath.Join(corpus, e.folder, e.workflow+".json"))
		return err == nil
	})
	if len(missing) == 0 {
		fmt.Println("The corpus has every entry.")
		return nil
	}
	return withServer(ctx, reprise, func(s *server) (err error) {
		for _, e := range missing {
			ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
			r := &recording{ctx: ctx, server: s, entry: e, corpus: corpus, run: s.client.Workflow(e.workflow)}
			if r.record(); r.err != nil {
				err = errors.Join(err, fmt.Errorf("record %s: %w", e.workflow, r.err))
			}
			cancel()
		}
		return err
	})
}
