// Command saveset has a reprise binary store a run of every kind, and keeps what
// it stored in a folder. This package's test opens such a set with the current
// code, and finishes its runs. See docs/contributing.md.
//
//	saveset -reprise BINARY [-store URL] FOLDER
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
)

func main() {
	reprise := flag.String("reprise", "", "the binary that stores the set")
	store := flag.String("store", "", "the URL of an empty database on a server, in place of SQLite in the folder")
	flag.Parse()
	if *reprise == "" || flag.NArg() != 1 {
		fmt.Fprintln(os.Stderr, "usage: saveset -reprise BINARY [-store URL] FOLDER")
		os.Exit(2)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := save(ctx, *reprise, *store, flag.Arg(0))
	if stop(); err != nil {
		fmt.Fprintln(os.Stderr, "saveset:", err)
		os.Exit(1)
	}
}
